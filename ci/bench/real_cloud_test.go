//go:build bench

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// TestRealCloud is the only benchmark with real pods. Like the demo, it needs Docker or root.
func TestRealCloud(t *testing.T) {
	measure := func(commit ...string) float64 {
		command := exec.CommandContext(t.Context(), "../lib/bench-cloud", commit...)
		command.Stderr = os.Stderr
		output, err := command.Output()
		must(t, err)
		return mustValue(strconv.ParseFloat(strings.TrimSpace(string(output)), 64))
	}
	var now, before samples
	for range *runs {
		now, before = append(now, measure()), append(before, measure(filepath.Base(string(baseline))))
	}
	compare("examples/cloud on three nodes, from apply to Ready", "two thirds of the time", 3*now.median() <= 2*before.median(),
		"%s s", now.show("%.0f"), before.show("%.0f"))
}
