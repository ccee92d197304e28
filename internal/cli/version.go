package cli

import "github.com/spf13/cobra"

// newVersion prints what --version does.
func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			say(command.OutOrStdout(), "%s version %s", command.Root().DisplayName(), command.Root().Version)
			return nil
		},
	}
}
