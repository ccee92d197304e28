// Package cli is the command line. Each command parses its flags, calls another package and prints the result.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/pkg/api/version"
)

// The exit codes.
const (
	exitOK = iota
	exitFailure
	exitUsage
	exitChanges
	// exitInterrupted is the code that shells give to a program that Ctrl-C has ended.
	exitInterrupted = 130
)

// errReported is a failure that the command has already printed.
var errReported = errors.New("reported")

// errChanges ends a plan that has changes, if a flag asks for that.
var errChanges = errors.New("there are changes")

// exitError passes on the exit code of another program, which has printed its own message.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// usageError is a mistake in the command line itself.
type usageError struct{ error }

func usageErrorf(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs a command line and returns its exit code: 0, 1 for a failure, 2 for wrong usage, 3 for errChanges,
// 130 for errInterrupted.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.SetArgs(asPlugin(root, args))
	// Cobra has no type for its own errors, but all of them come before a command runs.
	var ran bool
	walk(root, func(command *cobra.Command) {
		if run := command.RunE; run != nil {
			command.RunE = func(command *cobra.Command, args []string) error {
				ran = true
				return runUntilSignal(command, args, run)
			}
		}
	})

	command, err := root.ExecuteContextC(ctx)
	switch code, isExit := errors.AsType[exitError](err); {
	case isExit:
		return int(code)
	case err == nil:
		return exitOK
	case errors.Is(err, errReported):
		return exitFailure
	case errors.Is(err, errInterrupted):
		return exitInterrupted
	case errors.Is(err, errChanges):
		return exitChanges
	case !ran || errors.As(err, &usageError{}):
		_, _ = fmt.Fprintf(stderr, "windlass: %s\nSee '%s --help'.\n", strings.TrimSpace(err.Error()), command.CommandPath())
		return exitUsage
	}
	_, _ = fmt.Fprintln(stderr, "windlass:", err)
	return exitFailure
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "windlass",
		Short:         "Install, upgrade and heal OpenStack on Kubernetes",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newRun(), newInstaller(), newValidate(), newRender(), newPostRender(), newPlan())
	root.AddCommand(newImages(), newVersion(), newStatus(), newOpenrc(), newNodes(), newRotate(), newPurge())
	root.AddCommand(newDoctor(), newLogs(), newReport(), newOpenstack())
	addGroup(root, "new", "Write the files of something new", "say what to write: new service NAME", newNewService())
	addGroup(root, "backup", "Take, list and restore database backups", "give now, list or restore",
		newBackupNow(), newBackupList(), newBackupRestore())
	return root
}

// addGroup adds a command that only has subcommands. Without a subcommand, it fails with the hint.
func addGroup(root *cobra.Command, name, short, hint string, subcommands ...*cobra.Command) {
	group := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	group.RunE = func(*cobra.Command, []string) error { return usageErrorf("%s", hint) }
	group.AddCommand(subcommands...)
	root.AddCommand(group)
}

// newVersion prints the same as --version.
func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			printLine(command.OutOrStdout(), "%s version %s", command.Root().DisplayName(), command.Root().Version)
			return nil
		},
	}
}

// asPlugin adapts the commands to the name of the executable, and returns the arguments to run. kubectl
// runs kubectl-windlass for `kubectl windlass`, and kubectl_complete-windlass to complete it.
func asPlugin(root *cobra.Command, args []string) []string {
	switch strings.TrimSuffix(filepath.Base(args[0]), ".exe") {
	case "kubectl_complete-windlass":
		return append([]string{cobra.ShellCompRequestCmd}, args[1:]...)
	case "kubectl-windlass":
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl windlass"}
		root.CompletionOptions.DisableDefaultCmd = true
		walk(root, func(command *cobra.Command) {
			command.Example = strings.ReplaceAll(command.Example, " windlass ", " kubectl windlass ")
		})
	}
	return args[1:]
}

func walk(command *cobra.Command, visit func(*cobra.Command)) {
	visit(command)
	for _, child := range command.Commands() {
		walk(child, visit)
	}
}

// pipelineFlags are the flags that shape what is rendered. A preview matches the operator if both get the same flags.
type pipelineFlags struct {
	watches string
	options pipeline.Options
}

func addPipelineFlags(flags *pflag.FlagSet) *pipelineFlags {
	f := &pipelineFlags{options: pipeline.DefaultOptions()}
	flags.StringVar(&f.watches, "watches", "", "watches file with further charts beside it, or a .tgz of the folder with watches.yaml")
	flags.StringVar(&f.options.Registry, "image-registry", f.options.Registry, "prefix of the shipped images")
	flags.StringToStringVar(&f.options.Images, "replace-image", nil, "replacement for a shipped image in all resources, as NAME:TAG=REFERENCE; may be repeated")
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
