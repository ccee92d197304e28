package pipeline

import (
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

// pinData notes where the data is, and once there is some, refuses a spec that looks for it elsewhere.
func pinData(l *ledger.Ledger, out *hooks.Output) (findings finding.List) {
	for _, o := range out.Objects.Sorted() {
		at, field := object.Annotation(o, dataAtAnnotation), object.Annotation(o, dataFieldAnnotation)
		switch was := l.DataAt[field]; {
		case at == "":
		case was != "" && was != at && l.Installed+l.Committed != "":
			findings = append(findings, finding.Errorf(finding.Dotted(field), "the data is in %s, and would not follow to %s", was, at).
				Fix("Set it back, or restore the data there and name its release in the annotation %s.", transition.RestoredAnnotation))
		case l.DataAt == nil:
			l.DataAt = map[string]string{field: at}
		default:
			l.DataAt[field] = at
		}
	}
	return findings
}
