// Package schema reads and writes the files under helm_builder/options: the options and policy rules of one release.
package schema

import "strings"

// Type says how oslo.config reads one value.
type Type string

// The types.
const (
	String      Type = "string"
	Int         Type = "int"
	Float       Type = "float"
	Bool        Type = "bool"
	Dict        Type = "dict"
	DictOfLists Type = "dictOfLists"
)

// Shape says how many values an option takes, and how they are written.
type Shape string

// The shapes.
const (
	Single Shape = ""
	// List is written on one line, with commas.
	List Shape = "list"
	// Multi is written with one line a value.
	Multi Shape = "multi"
)

// Schema is what one release of a service knows. Options are named "section.option".
type Schema struct {
	Options map[string]Option
	Rules   map[string]Rule
	// Removed and RemovedRules have the names that only earlier releases know, each with its successor or "".
	Removed      map[string]string
	RemovedRules map[string]string
}

// New returns a schema that knows nothing.
func New() *Schema {
	return &Schema{
		Options: map[string]Option{}, Removed: map[string]string{},
		Rules: map[string]Rule{}, RemovedRules: map[string]string{},
	}
}

// Option is one oslo.config option.
type Option struct {
	Type  Type  `json:"type"`
	Shape Shape `json:"shape,omitempty"`
	// Constraint is the CUE expression that each value must fit.
	Constraint string `json:"-"`
	// Want says the constraint in words. It is empty when the type says it all.
	Want       string `json:"want,omitempty"`
	Secret     bool   `json:"secret,omitempty"`
	Deprecated bool   `json:"deprecated,omitempty"`
	// Preset marks a Multi option that has values unless the file gives some.
	Preset bool `json:"preset,omitempty"`
	// Was lists the old names that the release still reads.
	Was []string `json:"was,omitempty"`
	// Unsettled marks an option that was renamed between the two releases of a union.
	Unsettled bool `json:"unsettled,omitempty"`
}

// Rule is one oslo.policy rule.
type Rule struct {
	// Uses lists the rules that its default refers to.
	Uses       []string `json:"uses,omitempty"`
	Deprecated bool     `json:"deprecated,omitempty"`
	// Was is an old name that the release still reads.
	Was string `json:"was,omitempty"`
}

// Section returns the name under which oslo.config files a section: it ignores the case of all but DEFAULT.
func Section(name string) string {
	if name == "DEFAULT" {
		return name
	}
	return strings.ToLower(name)
}

// Split parts "section.option". The sections of a schema have no dot in their names.
func Split(key string) (section, name string) {
	section, name, _ = strings.Cut(key, ".")
	return section, name
}
