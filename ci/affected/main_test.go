package main

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/windlass-operator/windlass/test/testkit"
)

func affected(t *testing.T, root fs.FS, changed ...string) (scenarios, warnings string) {
	t.Helper()
	var stdout, stderr strings.Builder
	testkit.Must(t, run(root, "namespaces", strings.NewReader(strings.Join(changed, "\x00")+"\x00"), &stdout, &stderr))
	return strings.Join(strings.Fields(stdout.String()), " "), stderr.String()
}

func repository() fstest.MapFS {
	root := fstest.MapFS{}
	for _, chart := range strings.Fields("keystone library operator mysql new-thing heat heather lonely") {
		root["charts/"+chart+"/Chart.yaml"] = &fstest.MapFile{}
	}
	for name, text := range map[string]string{
		"keystone":     "\nfunc TestKeystone(",
		"heat":         "\nfunc TestHeat(",
		"heat_upgrade": "\nfunc TestHeatUpgrade(",
		"heat_helpers": "\nfunc helper(",
		"heather":      "\nfunc TestHeather(",
		"new_thing":    "\nfunc TestNewThing(",
		"galera":       "// Covers: charts/mysql\nfunc TestGalera(",
		"ship":         "// Covers: charts/operator\nfunc TestShip(",
		"kill":         "\nfunc TestKill(",
	} {
		root["ci/e2e/"+name+"_test.go"] = &fstest.MapFile{Data: []byte(text)}
	}
	root["charts/listed/Chart.yaml"], root["charts/listed/ci/scenario.yaml"] = &fstest.MapFile{}, &fstest.MapFile{}
	return root
}

func TestMapping(t *testing.T) {
	const ofCharts = "keystone galera heat heat-upgrade heather new-thing listed"
	for changed, want := range map[string]string{
		"": "keystone",
		"docs/guides/services/heat.md internal/cli/cli.go": "keystone",
		"charts/keystone/spec.cue":                         "keystone",
		"charts/heat/templates/jobs.yaml":                  "keystone heat heat-upgrade",
		"charts/heather/spec.cue":                          "keystone heather",
		"examples/heat.yaml":                               "keystone heat heat-upgrade",
		"helm_builder/options/heat/2025.1.cue":             "keystone heat heat-upgrade",
		"images/new-thing/Dockerfile":                      "keystone new-thing",
		"charts/mysql/a charts/operator/b":                 "keystone galera ship",
		"examples/listed.yaml":                             "keystone listed",
		"charts/deleted/Chart.yaml":                        "keystone",
		"ci/e2e/kill_test.go":                              "keystone kill",
		"ci/e2e/heat_helpers_test.go":                      "keystone",
		"charts/library/templates/_api.tpl":                ofCharts,
		"helm_builder/common/oslo/oslo.cue":                ofCharts,
		"charts/new-thing/a.yaml watches.yaml":             "keystone new-thing",
		"charts/heat/a charts/library/Chart.md":            ofCharts,
	} {
		if got, warnings := affected(t, repository(), strings.Fields(changed)...); got != want || warnings != "" {
			t.Errorf("%s: got %q and the warnings %q, want %q", changed, got, warnings, want)
		}
	}
}

func TestAChartWithNoScenario(t *testing.T) {
	_, warnings := affected(t, repository(), "charts/lonely/spec.cue")
	testkit.Equal(t, "warnings", warnings, "warning: charts/lonely has changed, and no scenario covers it\n")
}

func TestAScenarioThatNeedsAnotherProvider(t *testing.T) {
	var stdout, stderr strings.Builder
	testkit.Must(t, run(os.DirFS("../.."), "kind", strings.NewReader("ci/e2e/fencing_test.go\x00"), &stdout, &stderr))
	testkit.Equal(t, "scenarios", stdout.String(), "keystone\n")
	testkit.Contains(t, stderr.String(), "scenario fencing is left out")
}

func TestAMistypedCover(t *testing.T) {
	root := repository()
	root["ci/e2e/galera_test.go"].Data = []byte("// Covers: charts/mysq\nfunc TestGalera(")
	_, err := readScenarios(root)
	testkit.Contains(t, err, "galera_test.go: Covers: open charts/mysq")
}

func TestThisRepository(t *testing.T) {
	for changed, want := range map[string]string{
		"charts/mysql/config.cue":    "galera backup",
		"charts/keystone/spec.cue":   "upgrade identity rotation",
		"charts/cinder/spec.cue":     "cinder cinder-upgrade",
		"charts/library/config.cue":  "galera rabbitmq services horizon tempest",
		"charts/memcached/spec.cue":  "keystone",
		"charts/operator/Chart.yaml": "keystone monitoring",
	} {
		got, warnings := affected(t, os.DirFS("../.."), changed)
		for name := range strings.FieldsSeq(want) {
			if !slices.Contains(strings.Fields(got), name) || warnings != "" {
				t.Errorf("%s: got %q and the warnings %q, want %s among them", changed, got, warnings, name)
			}
		}
	}
}
