package scripts

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/windlass-operator/windlass/test/testkit"
)

// fakeRunner has the scenarios a, b and c. Scenario b fails until the file "mended" exists.
const fakeRunner = `#!/bin/bash
[[ $1 != --list ]] || exec printf '%s\n' a b c
echo -n "$1" >>../ran
[[ $1 != b || -e ../mended ]] || { echo "the cause"; exit 1; }
`

func TestE2EAllGoesOnWhereItHasStopped(t *testing.T) {
	outside := t.TempDir()
	checkout := filepath.Join(outside, "checkout")
	testkit.Must(t, os.WriteFile(filepath.Join(outside, "runner"), []byte(fakeRunner), 0o700)) //nolint:gosec // The test runs this file.
	_, err := shell(t, "../..", "mkdir "+checkout+"; cp -r --parents ci/lib images/catalog charts/operator/Chart.yaml "+checkout+
		"; cd "+checkout+"; git init -q; git add .; git commit -qm first")
	testkit.Must(t, err)
	for _, step := range []struct {
		before, ran, table string
		passes             bool
	}{
		{"true", "abc", `(?s)\na +passed .*\nb +FAILED .*\nc +passed .*\n2 of 3 scenarios have passed`, false},
		{"touch ../mended", "b", `3 of 3 scenarios have passed`, true},
		{"grep 'the cause' ../windlass/e2e/b.*.failed-*.log", "", `3 of 3`, true},
		{"git commit -q --allow-empty -m second", "abc", `3 of 3`, true},
		{"touch uncommitted", "abc", `3 of 3 scenarios have passed at \w+-dirty`, true},
		{"true", "abc", `3 of 3`, true},
	} {
		got, err := shell(t, checkout, ": >../ran; "+step.before+"; XDG_CACHE_HOME="+outside+" E2E_RUNNER=../runner ci/lib/e2e-all")
		if !regexp.MustCompile(step.table).MatchString(got) || (err == nil) != step.passes {
			t.Errorf("after %q: %v, and:\n%s", step.before, err, got)
		}
		ran, err := os.ReadFile(filepath.Join(outside, "ran"))
		testkit.Must(t, err)
		testkit.Equal(t, "the scenarios that ran after "+step.before, string(ran), step.ran)
	}
}
