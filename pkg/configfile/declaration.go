// Package configfile turns what a chart declares about a config file into the file's text.
//
// Package layer collects the settings and unifies them in CUE, package optionschema has the options that a release knows, and
// oslo, policy and mariadb each check and write one format.
package configfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/windlass-operator/windlass/pkg/configfile/policy"
)

// The formats.
const (
	Oslo    = "oslo"
	Policy  = "policy"
	MariaDB = "mariadb"
	// Text is a file that the chart's config.cue writes whole, as files.FILE.text.
	Text = "text"
)

// Declaration says what one config file is made from.
type Declaration struct {
	// Format is Oslo, Policy, MariaDB or Text.
	Format string `json:"format"`
	// Chart and File lead to the defaults and owned values: files.FILE in charts/CHART/config.cue.
	Chart string `json:"chart"`
	File  string `json:"file"`
	// Schema names a release's options and rules: helm_builder/options/SCHEMA.cue.
	Schema string `json:"schema"`
	// Input is given to config.cue, with each {secretKeyRef: {name, key}} or {configMapKeyRef: {name, key}}
	// replaced by its value.
	Input map[string]any `json:"input"`
	// User holds the options that the spec gives in plain text.
	User UserLayer `json:"user"`
	// Secrets holds the options that the spec takes from Secrets.
	Secrets SecretLayer `json:"secrets"`
	// Further has more options and Secrets, such as those of one back end. All layers must agree.
	Further []Layers `json:"further"`
	// Role has the chart's changes to a policy.
	Role policy.Role `json:"role"`
	// OwnImage says that the spec names an image, which may have more than the shipped one.
	OwnImage bool `json:"ownImage"`
	// Mounts is set by the config hook, and not by the chart.
	Mounts *Mounts `json:"mounts"`
}

// Mounts has the paths at which the containers that read a file have volumes.
type Mounts struct {
	// Readable has the paths of any container.
	Readable []string `json:"readable"`
	// Writable has, for each container with a read-only root file system, the paths at which it can write.
	Writable map[string][]string `json:"writable"`
}

// Layers is a block of options and a list of Secrets that belong together.
type Layers struct {
	User    UserLayer   `json:"user"`
	Secrets SecretLayer `json:"secrets"`
}

// UserLayer is a block of options in the spec, by section. A policy has rules in place of sections.
type UserLayer struct {
	Path    string         `json:"path"`
	Options map[string]any `json:"options"`
	// Section, if set, is the section that all Options belong to.
	Section string `json:"section"`
}

// SecretLayer is a list of Secrets in the spec.
type SecretLayer struct {
	Path  string         `json:"path"`
	Items []SecretSource `json:"items"`
}

// SecretSource is a Secret that sets options.
type SecretSource struct {
	SecretName string       `json:"secretName"`
	Items      []SecretItem `json:"items"`
}

// SecretItem sets the option at Path, which is /SECTION/OPTION, to the value of Key.
type SecretItem struct {
	Key  string `json:"key"`
	Path string `json:"path"`
}

// SecretRef names one value of a Secret, or of a ConfigMap if Public is set.
type SecretRef struct {
	Name, Key string
	Public    bool
}

// Kind returns the kind of the object that has the value.
func (r SecretRef) Kind() string {
	if r.Public {
		return "ConfigMap"
	}
	return "Secret"
}

// Parse reads a declaration. An error means a bug in the chart.
func Parse(declaration string) (*Declaration, error) {
	var d Declaration
	keepDigits := func(decoder *json.Decoder) *json.Decoder {
		decoder.UseNumber()
		return decoder
	}
	if err := cmp.Or(yaml.UnmarshalStrict([]byte(declaration), &d, keepDigits), d.check()); err != nil {
		return nil, fmt.Errorf("config declaration: %w", err)
	}
	return &d, nil
}

func (d *Declaration) check() error {
	layered, hasSchema := d.Format != Policy, d.Format == Oslo || d.Format == Policy
	switch {
	case !slices.Contains([]string{Oslo, Policy, MariaDB, Text}, d.Format):
		return fmt.Errorf("format %q is not one of oslo, policy, mariadb and text", d.Format)
	case layered && (d.Chart == "" || d.File == ""):
		return fmt.Errorf("format %s needs chart and file", d.Format)
	case !layered && (d.Chart != "" || len(d.Input) > 0 || len(d.Secrets.Items) > 0):
		return fmt.Errorf("format %s takes no chart, input or secrets", d.Format)
	case d.Format == Text && (len(d.User.Options) > 0 || len(d.Secrets.Items) > 0):
		return fmt.Errorf("format %s takes no user or secrets", d.Format)
	case d.Format != Oslo && len(d.Further) > 0:
		return fmt.Errorf("format %s takes no further layers", d.Format)
	case hasSchema && d.Schema == "":
		return fmt.Errorf("format %s needs a schema", d.Format)
	case !hasSchema && d.Schema != "":
		return fmt.Errorf("format %s takes no schema", d.Format)
	case slices.ContainsFunc(d.layers(), Layers.lackPath):
		return errors.New("user and secrets need the path of their field in the resource")
	case slices.ContainsFunc(d.References(), func(r SecretRef) bool { return r.Name == "" || r.Key == "" }):
		return errors.New("a reference to a Secret needs a name and a key")
	}
	return nil
}

func (d *Declaration) layers() []Layers { return append([]Layers{{d.User, d.Secrets}}, d.Further...) }

// HasUserOptions reports whether the spec sets any option of the file.
func (d *Declaration) HasUserOptions() bool {
	return slices.ContainsFunc(d.layers(), func(l Layers) bool { return len(l.User.Options)+len(l.Secrets.Items) > 0 })
}

func (l Layers) lackPath() bool {
	return len(l.User.Options) > 0 && l.User.Path == "" || len(l.Secrets.Items) > 0 && l.Secrets.Path == ""
}

// References lists every value of a Secret or ConfigMap that the file needs, sorted and once each.
func (d *Declaration) References() []SecretRef {
	var refs []SecretRef
	replaceReferences(d.Input, nil, func(_ []string, ref SecretRef) string {
		refs = append(refs, ref)
		return ""
	})
	for _, l := range d.layers() {
		for _, source := range l.Secrets.Items {
			for _, item := range source.Items {
				refs = append(refs, SecretRef{Name: source.SecretName, Key: item.Key})
			}
		}
	}
	slices.SortFunc(refs, func(a, b SecretRef) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Key, b.Key), cmp.Compare(a.Kind(), b.Kind()))
	})
	return slices.Compact(refs)
}
