package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/windlass-operator/windlass/internal/finding"
	"github.com/windlass-operator/windlass/internal/preview"
)

func newValidate() *cobra.Command {
	command := &cobra.Command{
		Use:   "validate -f PATH",
		Short: "Check manifests, with no cluster",
		Long: "Check manifests as the operator would, with no cluster. All faults and warnings go to stderr, as\n" +
			"file:line: field.path: message. The exit code is 0 for valid, 1 for not, and 2 for wrong usage.",
		Example: "  windlass validate -f keystone.yaml\n" +
			"  windlass validate -f manifests/ --strict\n" +
			"  kustomize build . | windlass validate -f - -o json",
		Args: cobra.NoArgs,
	}
	files := addOfflineFlags(command)
	strict := command.Flags().Bool("strict", false, "fail on warnings too")
	output := addOutputFlag(command, "text", "json")

	command.RunE = func(command *cobra.Command, _ []string) error {
		report, err := files.preview(command)
		if err != nil {
			return err
		}
		faults, warnings := report.Count(finding.Error), report.Count(finding.Warning)
		if output.value == "json" {
			err = writeJSON(command.OutOrStdout(), report.Problems)
		} else {
			printProblems(command, report.Problems)
			say(command.OutOrStdout(), "Checked %s: %s, %s.",
				counted(len(report.Resources), "resource"), counted(faults, "fault"), counted(warnings, "warning"))
		}
		if err == nil && (faults > 0 || (*strict && warnings > 0)) {
			return errReported
		}
		return err
	}
	return command
}

// manifestFlags name manifest files, and say how to render them.
type manifestFlags struct {
	*pipelineFlags
	paths     []string
	namespace string
}

func addManifestFlags(command *cobra.Command) *manifestFlags {
	f := &manifestFlags{pipelineFlags: addPipelineFlags(command.Flags())}
	command.Flags().StringArrayVarP(&f.paths, "filename", "f", nil, "file, folder, or - for stdin; may be repeated")
	cobra.CheckErr(command.MarkFlagRequired("filename"))
	return f
}

func addOfflineFlags(command *cobra.Command) *manifestFlags {
	f := addManifestFlags(command)
	command.Flags().StringVarP(&f.namespace, "namespace", "n", "default", "namespace of the objects that name none")
	return f
}

func (f *manifestFlags) load(command *cobra.Command, paths []string) (preview.Input, error) {
	if f.namespace != "" && len(validation.IsDNS1123Label(f.namespace)) > 0 {
		return preview.Input{}, usageErrorf("--namespace: %q is not a valid name", f.namespace)
	}
	in, err := preview.Load(paths, command.InOrStdin(), f.namespace)
	if err != nil {
		return in, usageErrorf("%w", err)
	}
	return in, nil
}

// open reads the files and the charts.
func (f *manifestFlags) open(command *cobra.Command) (preview.Previewer, preview.Input, error) {
	in, err := f.load(command, f.paths)
	if err != nil {
		return preview.Previewer{}, in, err
	}
	// CUE makes much short-lived garbage beside a small heap, and collecting it at the usual pace doubles the work.
	debug.SetGCPercent(400)
	p, err := f.pipeline()
	return preview.Previewer{Pipeline: p}, in, err
}

func (f *manifestFlags) preview(command *cobra.Command) (*preview.Report, error) {
	previewer, in, err := f.open(command)
	if err != nil {
		return nil, err
	}
	return previewer.Run(command.Context(), in)
}

// outputFlag is -o, which takes one of a few formats.
type outputFlag struct {
	value   string
	formats []string
}

func addOutputFlag(command *cobra.Command, formats ...string) *outputFlag {
	f := &outputFlag{value: formats[0], formats: formats}
	command.Flags().VarP(f, "output", "o", "one of "+strings.Join(formats, ", "))
	cobra.CheckErr(command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return f
}

func (f *outputFlag) String() string { return f.value }
func (f *outputFlag) Type() string   { return "format" }

func (f *outputFlag) Set(value string) error {
	if !slices.Contains(f.formats, value) {
		return fmt.Errorf("give one of %s", strings.Join(f.formats, ", "))
	}
	f.value = value
	return nil
}

func printProblems(command *cobra.Command, problems []preview.Problem) {
	for _, problem := range problems {
		say(command.ErrOrStderr(), "%s", problem)
	}
}

func writeJSON(to io.Writer, value any) error {
	encoder := json.NewEncoder(to)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
