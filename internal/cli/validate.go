package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/windlass-operator/windlass/pkg/api/finding"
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
	files.oneOfEqualNodes = true
	strict := command.Flags().Bool("strict", false, "fail on warnings too")
	output := addOutputFlag(command, "text", "json")

	command.RunE = func(command *cobra.Command, _ []string) error {
		report, err := files.preview(command)
		if err != nil {
			return err
		}
		errs, warnings := report.Count(finding.Error), report.Count(finding.Warning)
		if output.value == "json" {
			err = writeJSON(command.OutOrStdout(), report.Problems)
		} else {
			printProblems(command, report.Problems)
			printLine(command.OutOrStdout(), "Checked %s: %s, %s.",
				pluralize(len(report.Resources), "resource"), pluralize(errs, "fault"), pluralize(warnings, "warning"))
		}
		if err == nil && (errs > 0 || (*strict && warnings > 0)) {
			return errReported
		}
		return err
	}
	return command
}

func pluralize(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
