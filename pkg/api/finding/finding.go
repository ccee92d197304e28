// Package finding describes what is wrong with a resource: where, why, and what to do about it.
package finding

import (
	"fmt"
	"slices"
	"strings"
)

// Severity distinguishes an error, which stops a change, from a warning, which does not.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	// NumberAsText marks a number that is written as text. Only a reader of the YAML source can tell whether its digits have
	// changed on the way, so this is neither an error nor a warning.
	NumberAsText Severity = "numberAsText"
)

// Finding is one error or warning. Its text never contains the value of a Secret.
type Finding struct {
	Severity Severity
	Path     Path
	// Cause is a phrase with no full stop, such as `"1h" is not a whole number`.
	Cause string
	// Remedy is a whole sentence, or empty when the cause says it all.
	Remedy string
}

// Errorf returns an error at path.
func Errorf(path Path, format string, args ...any) Finding {
	return Finding{Severity: Error, Path: path, Cause: fmt.Sprintf(format, args...)}
}

// Warnf returns a warning at path.
func Warnf(path Path, format string, args ...any) Finding {
	return Finding{Severity: Warning, Path: path, Cause: fmt.Sprintf(format, args...)}
}

// Fix returns the finding with a remedy.
func (f Finding) Fix(format string, args ...any) Finding {
	f.Remedy = fmt.Sprintf(format, args...)
	return f
}

// AsApplied returns the warning that takes the place of an error when the value at fault already runs.
func (f Finding) AsApplied() Finding {
	f.Severity, f.Remedy = Warning, strings.TrimSpace(f.Remedy+" This value is accepted only because it is already applied.")
	return f
}

// String gives the finding on one line, starting at the field path.
func (f Finding) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s. %s", f.Path, f.Cause, f.Remedy))
}

// List holds findings in the order in which they were made.
type List []Finding

// Errors returns the errors.
func (l List) Errors() List { return l.only(Error) }

// Warnings returns the warnings.
func (l List) Warnings() List { return l.only(Warning) }

// Failed reports whether the list has an error.
func (l List) Failed() bool {
	return slices.ContainsFunc(l, func(f Finding) bool { return f.Severity == Error })
}

// Ratchet returns the list with a warning in place of each error whose value is already applied.
func (l List) Ratchet(isApplied func(Finding) bool) List {
	l = slices.Clone(l)
	for i, f := range l {
		if f.Severity == Error && isApplied(f) {
			l[i] = f.AsApplied()
		}
	}
	return l
}

// Unique returns the list without the repetitions of a finding.
func (l List) Unique() List {
	seen := make(map[string]bool, len(l))
	return slices.DeleteFunc(slices.Clone(l), func(f Finding) bool {
		text := f.String()
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}

// Strings returns one line per finding.
func (l List) Strings() []string {
	var lines []string
	for _, f := range l {
		lines = append(lines, f.String())
	}
	return lines
}

// Paths returns the paths of the findings.
func (l List) Paths() PathSet {
	paths := PathSet{}
	for _, f := range l {
		paths.Add(f.Path)
	}
	return paths
}

// PathsByCause returns the paths at which each cause was found.
func (l List) PathsByCause() map[string]PathSet {
	byCause := map[string]PathSet{}
	for _, f := range l {
		if byCause[f.Cause] == nil {
			byCause[f.Cause] = PathSet{}
		}
		byCause[f.Cause].Add(f.Path)
	}
	return byCause
}

func (l List) only(severity Severity) List {
	return slices.DeleteFunc(slices.Clone(l), func(f Finding) bool { return f.Severity != severity })
}
