//go:build bench

package bench

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// validate runs the real program a number of times, and returns the times in order and the most memory.
func validate(t *testing.T, input string, runs int) (times []time.Duration, memory int64) {
	t.Helper()
	for range runs {
		command := exec.CommandContext(t.Context(), "../../bin/windlass", "validate", "-f", "-")
		command.Stdin = strings.NewReader(input)
		started := time.Now()
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		times = append(times, time.Since(started))
		memory = max(memory, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	slices.Sort(times)
	return times, memory
}

func TestValidate(t *testing.T) {
	one, memoryOfOne := validate(t, example(t), 21)
	reportTimes("validate of the example", one, 50, 150*time.Millisecond)
	for _, copies := range []int{10, 100} {
		// Each copy has a config of its own, so that no result is reused.
		var input strings.Builder
		for i := range copies {
			input.WriteString("---\n" + strings.NewReplacer("namespace: openstack", fmt.Sprint("namespace: n", i), "7200", fmt.Sprint(7200+i)).Replace(example(t)))
		}
		times, memory := validate(t, input.String(), 3)
		slower, larger := float64(times[1])/float64(one[10]), float64(memory)/float64(memoryOfOne)
		figures = append(figures, figure{
			fmt.Sprintf("validate of %d times that", copies), fmt.Sprintf("%.1f times the time, %.1f times the memory", slower, larger),
			fmt.Sprintf("at most %d times", copies), max(slower, larger) <= float64(copies),
		})
	}
}
