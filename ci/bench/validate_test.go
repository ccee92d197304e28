//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/windlass-operator/windlass/test/testkit"
)

// validate runs `windlass validate` several times, and returns the sorted durations and the peak memory.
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
	one, memoryOfOne := validate(t, example(), 21)
	reportTimes("validate of the example", one, 50, 150*time.Millisecond)
	for _, copies := range []int{10, 100} {
		// Each copy has a config of its own, so that no result is reused.
		var input strings.Builder
		for i := range copies {
			input.WriteString("---\n" + strings.NewReplacer("namespace: openstack", fmt.Sprint("namespace: n", i), "7200", fmt.Sprint(7200+i)).Replace(example()))
		}
		times, memory := validate(t, input.String(), 3)
		slower, larger := float64(times[1])/float64(one[10]), float64(memory)/float64(memoryOfOne)
		report(fmt.Sprintf("validate of %d times that", copies), fmt.Sprintf("at most %d times", copies), max(slower, larger) <= float64(copies),
			"%.1f times the time, %.1f times the memory", slower, larger)
	}
}

// seconds runs a program 11 times, and returns the durations.
func seconds(t *testing.T, program string, args ...string) (times samples) {
	t.Helper()
	for range 11 {
		started := time.Now()
		if output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		times = append(times, time.Since(started).Seconds())
	}
	return times
}

func TestReview(t *testing.T) {
	args := []string{"validate"}
	for _, name := range testkit.SeparateExamples(t, "../..") {
		args = append(args, "-f", name)
	}
	validateCloud := func(b build) samples {
		return seconds(t, b.path("bin/windlass"), "validate", "-f", b.path("examples/cloud"))
	}
	cloud, before := validateCloud(current), validateCloud(baseline)
	compare("validate of examples/cloud", "twice as fast", 2*cloud.median() <= before.median(), "%s s", cloud.show("%.2f"), before.show("%.2f"))
	whole := seconds(t, "../../bin/windlass", args...)
	report("validate of all services", "under 1 s", whole.median() < 1, "%s s", whole.show("%.2f"))

	var resource struct{ Spec any }
	must(t, yaml.Unmarshal([]byte(example()), &resource))
	file := filepath.Join(t.TempDir(), "values.yaml")
	must(t, os.WriteFile(file, mustValue(yaml.Marshal(resource.Spec)), 0o600))
	ours := seconds(t, "../../bin/windlass", "render", "-f", "../../examples/keystone.yaml")
	helm := seconds(t, "helm", "template", "keystone", "../../charts/keystone", "-f", file)
	report("render of Keystone", "within 2 times helm template", ours.median() <= 2*helm.median(), "%s s; helm %s s", ours.show("%.3f"), helm.show("%.3f"))
}
