package cli

import (
	"runtime/debug"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/windlass-operator/windlass/internal/review/preview"
)

// manifestFlags name manifest files, and say how to render them.
type manifestFlags struct {
	*pipelineFlags
	paths     []string
	namespace string
	// oneOfEqualNodes sets preview.Previewer.OneOfEqualNodes.
	oneOfEqualNodes bool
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
	debug.SetGCPercent(300)
	p, err := f.pipeline()
	return preview.Previewer{Pipeline: p, OneOfEqualNodes: f.oneOfEqualNodes}, in, err
}

func (f *manifestFlags) preview(command *cobra.Command) (*preview.Report, error) {
	previewer, in, err := f.open(command)
	if err != nil {
		return nil, err
	}
	return previewer.Run(command.Context(), in)
}

// withValidReport returns a RunE that prints the errors and warnings, and calls run only if there is no error.
func (f *manifestFlags) withValidReport(run func(*preview.Report) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, _ []string) error {
		report, err := f.preview(command)
		if err != nil {
			return err
		}
		if printProblems(command, report.Problems); report.Failed() {
			return errReported
		}
		return run(report)
	}
}

func printProblems(command *cobra.Command, problems []preview.Problem) {
	for _, problem := range problems {
		printLine(command.ErrOrStderr(), "%s", problem)
	}
}
