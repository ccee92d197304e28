// Package cli is the command line. Each command parses its flags, calls another package and prints the result.
package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/windlass-operator/windlass/internal/catalog"
	"github.com/windlass-operator/windlass/internal/pipeline"
)

// Main runs a command line and returns its exit code: 0, 1 for a failure, 2 for wrong usage.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:           "windlass",
		Short:         "Install, upgrade and heal OpenStack on Kubernetes",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newRun())
	root.SetArgs(args[1:])
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		_, _ = fmt.Fprintln(stderr, "windlass:", err)
		return 1
	}
	return 0
}

// pipelineFlags are the flags that shape what is rendered. A command shows what an operator does if both have the same.
type pipelineFlags struct {
	watches string
	options pipeline.Options
}

func addPipelineFlags(flags *pflag.FlagSet) *pipelineFlags {
	f := &pipelineFlags{options: pipeline.DefaultOptions()}
	flags.StringVar(&f.watches, "watches", "", "watches file to use, with its charts, in place of the built-in one")
	flags.StringVar(&f.options.Registry, "image-registry", f.options.Registry, "prefix of the shipped images")
	flags.StringVar(&f.options.ClusterDomain, "cluster-domain", f.options.ClusterDomain, "DNS domain of the cluster")
	flags.BoolVar(&f.options.NamespaceTerm, "namespace-term", false, "place pods only on nodes labelled namespace.yaook.cloud=NAMESPACE")
	return f
}

func (f *pipelineFlags) pipeline() (*pipeline.Pipeline, error) {
	c, err := catalog.Open(f.watches)
	if err != nil {
		return nil, err
	}
	return pipeline.New(c, f.options), nil
}
