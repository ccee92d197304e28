package oslo

import (
	"io/fs"
	"testing"

	"github.com/windlass-operator/windlass"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/configfile/optionschema"
	"github.com/windlass-operator/windlass/pkg/configfile/policy"
)

func TestNearMiss(t *testing.T) {
	known := []string{"lockout_duration", "rx_queue_size", "api_v2_host", "debug", "ldap", "uri"}
	for word, want := range map[string]string{
		"lockout_duraton": "lockout_duration", "lockout_durations": "lockout_duration", "lockout_duratoin": "lockout_duration",
		"lockout_durasion": "lockout_duration", "Lockout-Duration": "lockout_duration", "lockoutduration": "lockout_duration",
		"debugg": "debug", "ldpa": "ldap",
		"lockout_duration": "", "lockout_durtaoin": "", "tx_queue_size": "", "api_v3_host": "", "debug2": "", "url": "", "ldaps": "", "": "",
	} {
		if got, _ := finding.NearMiss(word, known); got != want {
			t.Errorf("%q is taken for %q, want %q", word, got, want)
		}
	}
}

// Each service gets the options and rules of all services and releases.
func TestNoRealNameIsANearMiss(t *testing.T) {
	const pattern = "helm_builder/options/*/*.cue"
	files, err := fs.Glob(windlass.Files, pattern)
	must(t, err)
	names, err := optionschema.ReadNames(windlass.Files, pattern)
	must(t, err)
	schemas, options, rules := map[string]*optionschema.Schema{}, map[string]bool{}, map[string]any{}
	for _, file := range files {
		source, err := fs.ReadFile(windlass.Files, file)
		must(t, err)
		schemas[file], err = optionschema.Parse(source)
		must(t, err)
		schemas[file].Others = func() (*optionschema.Names, error) { return names, nil }
		for key, option := range schemas[file].Options {
			for _, key := range append(option.OldNames, key) {
				options[key] = true
			}
		}
		for name := range schemas[file].Rules {
			rules[name] = "@"
		}
	}
	for file, known := range schemas {
		if _, findings := policy.Render(known, nil, nearRules(known, rules), policy.Role{}); findings.Failed() {
			t.Errorf("with %s: %s", file, findings.Errors())
		}
		r := newResolver(File{Known: known})
		for key := range options {
			if meant := r.nearMiss(optionschema.Split(key)); meant != "" {
				t.Errorf("with %s, %s is taken for %s", file, key, meant)
			}
		}
	}
}

// nearRules leaves out the rules that are not even near a known one, whose warnings take long to word.
func nearRules(known *optionschema.Schema, rules map[string]any) map[string]any {
	var knownNames []string
	for name := range known.Rules {
		knownNames = append(knownNames, name)
	}
	near := map[string]any{}
	for name, rule := range rules {
		if _, found := finding.NearMiss(name, knownNames); found {
			near[name] = rule
		}
	}
	return near
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
