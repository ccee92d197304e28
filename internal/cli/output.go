package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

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

func writeJSON(to io.Writer, value any) error {
	encoder := json.NewEncoder(to)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
