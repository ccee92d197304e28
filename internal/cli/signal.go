package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"
)

// errInterrupted ends a command that has not finished after a signal.
var errInterrupted = errors.New("interrupted")

// gracePeriod returns how long a command may take to clean up after a signal, or to say what goes on without it.
func gracePeriod(command *cobra.Command) time.Duration {
	switch command.Name() {
	case "validate", "render", "post-render", "plan", "images":
		return 0
	case "run", "installer":
		// The manager has its own timeout, after which it gives up the lease.
		return time.Hour
	}
	return 2 * time.Second
}

// runUntilSignal does not wait for a command that is computing or reading its input, and so does not notice its context.
func runUntilSignal(command *cobra.Command, args []string, run func(*cobra.Command, []string) error) error {
	ended := make(chan error, 1)
	go func() { ended <- run(command, args) }()
	select {
	case err := <-ended:
		return err
	case <-command.Context().Done():
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(gracePeriod(command)):
		return errInterrupted
	}
}
