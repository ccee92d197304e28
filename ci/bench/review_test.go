//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// usage is what one run of a command has taken.
type usage struct{ seconds, cpu, megabytes float64 }

func (u usage) String() string {
	return fmt.Sprintf("%.2f s, CPU %.2f s, %.0f MB", u.seconds, u.cpu, u.megabytes)
}

func (b build) run(t *testing.T, args ...string) usage {
	t.Helper()
	command, started := exec.CommandContext(t.Context(), b.path("bin/windlass"), args...), time.Now()
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %.2000s", err, output)
	}
	state := command.ProcessState
	return usage{time.Since(started).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6}
}

func writeFile(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "input.yaml")
	must(t, os.WriteFile(file, []byte(text), 0o600))
	return file
}

// TestPlan plans an edit that restarts nova-compute on 1,000 nodes.
func TestPlan(t *testing.T) {
	var nodes strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&nodes, "---\n"+nodeManifest+"\n", i)
	}
	plan := func(b build) usage {
		manifests := nodes.String()
		for _, file := range mustValue(filepath.Glob(b.path("examples/cloud/*.yaml"))) {
			manifests += "---\n" + string(mustValue(os.ReadFile(file)))
		}
		edited := strings.Replace(manifests, "hostDevices: false", "hostDevices: false\n        novaComputeConfig: {DEFAULT: {debug: true}}", 1)
		return b.run(t, "plan", "--from", writeFile(t, manifests), "-f", writeFile(t, edited))
	}
	now, before := plan(current), plan(baseline)
	compare("plan with 1,000 Nodes", "10 times as fast, under 300 MB", 10*now.cpu <= before.cpu && now.megabytes < 300, "%v", now, before)
}

// keystoneWithRules returns a manifest in which each rule gets a warning.
func keystoneWithRules(t *testing.T, count int) string {
	t.Helper()
	var text strings.Builder
	text.WriteString("apiVersion: yaook.cloud/v1\nkind: KeystoneDeployment\nmetadata: {name: keystone}\nspec:\n  targetRelease: \"2025.1\"\n" +
		"  api: {ingress: {fqdn: keystone.example.com}}\n  database: {}\n  memcached: {}\n  policy:\n")
	for i := range count {
		fmt.Fprintf(&text, "    identity:rule_%[1]d: role:a%[1]d or role:admin\n", i)
	}
	return writeFile(t, text.String())
}

func TestPolicy(t *testing.T) {
	few, many := keystoneWithRules(t, 1000), keystoneWithRules(t, 10000)
	growth := func(b build) (usage, float64) {
		large := b.run(t, "validate", "-f", many)
		return large, large.cpu / b.run(t, "validate", "-f", few).cpu
	}
	now, more := growth(current)
	before, moreBefore := growth(baseline)
	compare("validate of 10,000 policy rules", "", false, "%v", now, before)
	compare("10 times the policy rules, CPU", "at most 10 times", more <= 10, "%.1f times", more, moreBefore)

	endAfterSignal := func(b build) float64 {
		command := exec.CommandContext(t.Context(), b.path("bin/windlass"), "validate", "-f", many)
		must(t, command.Start())
		time.Sleep(200 * time.Millisecond)
		sent := time.Now()
		must(t, command.Process.Signal(syscall.SIGINT))
		_ = command.Wait() // The signal is the expected error.
		return time.Since(sent).Seconds()
	}
	after := endAfterSignal(current)
	compare("from Ctrl-C to the end of validate", "under 0.1 s", after < 0.1, "%.2f s", after, endAfterSignal(baseline))
}
