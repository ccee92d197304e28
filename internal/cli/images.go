package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/windlass-operator/windlass/internal/review/preview"
	"github.com/windlass-operator/windlass/pkg/api/version"
)

func newImages() *cobra.Command {
	command := &cobra.Command{
		Use:   "images -f PATH",
		Short: "List the images that manifests need, with no cluster",
		Long: "Print each image that the manifests' pods would run, one a line: those of nested resources, Jobs, backups and\n" +
			"restores too, and with the specs' own replacements. Before an upgrade, give the manifests with the new targetRelease.",
		Example: "  windlass images -f keystone.yaml\n" +
			"  windlass images -f manifests/ --operator --image-registry registry.example.org/windlass",
		Args: cobra.NoArgs,
	}
	files := addOfflineFlags(command)
	files.oneOfEqualNodes = true
	operator := command.Flags().Bool("operator", false, "add the image of this version of the operator")

	command.RunE = files.withValidReport(func(report *preview.Report) error {
		images := report.Images()
		if len(images) == 0 {
			printLine(command.ErrOrStderr(), "No resource in the input makes a pod.")
		}
		if *operator {
			images = append(images, files.options.Registry+"/windlass:"+version.ImageTag())
		}
		for _, image := range slices.Compact(slices.Sorted(slices.Values(images))) {
			printLine(command.OutOrStdout(), "%s", image)
		}
		return nil
	})
	return command
}
