package pipeline

import (
	"slices"
	"strings"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/internal/finding"
	"github.com/windlass-operator/windlass/internal/ledger"
	"github.com/windlass-operator/windlass/internal/object"
)

// What a chart writes on an object: where the service's data is, in words, and the field of the spec that decides it.
const (
	dataAtAnnotation    = "windlass.dev/data-at"
	dataFieldAnnotation = "windlass.dev/data-field"
)

// checkDataStays refuses a spec that looks for the data elsewhere, once there is some.
func checkDataStays(l *ledger.Ledger, out *hooks.Output) (findings finding.List) {
	for _, o := range out.Objects.Sorted() {
		at, field := object.Annotation(o, dataAtAnnotation), object.Annotation(o, dataFieldAnnotation)
		if was := l.DataAt[field]; at != "" && was != "" && was != at && l.Installed+l.Committed != "" {
			findings = append(findings, finding.Errorf(finding.Dotted(field), "the data is in %s, and would not follow to %s", was, at).
				Fix("Set it back, or restore the data there and name its release in the annotation %s.", transition.RestoredAnnotation))
		}
	}
	return findings
}

// pinData notes where the data is. It is only for a spec that is accepted.
func pinData(l *ledger.Ledger, out *hooks.Output) {
	for _, o := range out.Objects.Sorted() {
		if at := object.Annotation(o, dataAtAnnotation); at != "" {
			if l.DataAt == nil {
				l.DataAt = map[string]string{}
			}
			l.DataAt[object.Annotation(o, dataFieldAnnotation)] = at
		}
	}
}

// servesAnnotation on a workload lists FIELD=WORDS: data that only it reaches, and the field that asks for that.
const servesAnnotation = "windlass.dev/serves"

// checkDataServed warns of data that a spec leaves behind. It may be meant, and only the service knows if any is left.
func checkDataServed(applied object.Set, out *hooks.Output) (findings finding.List) {
	var served []string
	for _, o := range out.Objects {
		served = append(served, object.List(o, servesAnnotation)...)
	}
	for _, o := range applied.Sorted() {
		for _, entry := range object.List(o, servesAnnotation) {
			if field, data, _ := strings.Cut(entry, "="); !slices.Contains(served, entry) {
				findings = append(findings, finding.Warnf(finding.Dotted(field), "nothing will reach %s any more", data).
					Fix("Set it back if there are any."))
			}
		}
	}
	return findings
}
