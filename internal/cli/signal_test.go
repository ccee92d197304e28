package cli

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/test/testkit"
)

func TestASignalEndsACommandThatWaitsForItsInput(t *testing.T) {
	for _, command := range []string{"validate", "render", "plan --from " + exampleFile, "images"} {
		ctx, signal := context.WithCancel(t.Context())
		stdin, typed := io.Pipe()
		go func() {
			_, _ = typed.Write([]byte("\n")) // The write ends when the command has read it.
			signal()
		}()
		testkit.Equal(t, "the exit code of "+command, Main(ctx, strings.Fields("windlass "+command+" -f -"), stdin, io.Discard, io.Discard), 130)
	}
}
