package pipeline

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// ratchet keeps a check that a later windlass has added from refusing what already runs, as Kubernetes' validation ratcheting
// does. An error becomes a warning if the applied spec has the same error, and the field has the same value in both specs.
// Comparing the values alone would let an edit of one field cause an error that is reported on another field.
type ratchet struct {
	spec, applied map[string]any
	// appliedErrors returns the errors that today's checks find in the applied spec, by their cause without a node's name.
	appliedErrors func() map[string]finding.PathSet
}

// isApplied reports whether the error is about a value that already runs.
func (r ratchet) isApplied(f finding.Finding) bool {
	return len(f.Path) > 0 && f.Path[0] == "spec" && r.applied != nil &&
		object.Digest(valueAt(r.spec, f.Path[1:])) == object.Digest(valueAt(r.applied, f.Path[1:])) &&
		r.appliedErrors()[nodespec.WithoutNode(f.Cause)].Has(f.Path)
}

// checkSpec validates a resource against its kind's schema and rules. isApplied ratchets the errors of the later checks.
func (p *Pipeline) checkSpec(ctx context.Context, kind *catalog.Kind, request Request) (spec map[string]any, findings finding.List, isApplied func(finding.Finding) bool) {
	spec, findings = kind.CheckSchema(request.Resource.Object)
	var applied map[string]any
	switch {
	case request.AppliedValues != nil:
		applied = withDefaults(kind, request.AppliedValues)
	case findings.Failed():
		// No version of windlass is known to have accepted this spec, and the chart may not render it.
	case request.AssumeApplied, kind.PerNode && object.ParentOf(request.Resource) != object.Parent{}:
		// A node that joins gets the spec that its parent has accepted.
		target, _ := spec["targetRelease"].(string)
		decided, _ := kind.Chart.Releases.Decide(transition.State{Target: target})
		applied = p.values(spec, request, decided)
	}
	isApplied = ratchet{spec, applied, sync.OnceValue(func() map[string]finding.PathSet {
		found := p.errorsOf(ctx, kind, request, applied)
		for i, f := range found {
			found[i].Cause = nodespec.WithoutNode(f.Cause)
		}
		return found.PathsByCause()
	})}.isApplied
	if findings = findings.Ratchet(isApplied); !findings.Failed() {
		findings = append(findings, kind.CheckRules(spec).Ratchet(isApplied)...)
	}
	return spec, findings, isApplied
}

// errorsOf returns the errors that depend on the values alone. An error that comes from a Secret, a Node or the ledger is not
// among them, because those can change while the spec does not. Values that do not render have no further errors.
func (p *Pipeline) errorsOf(ctx context.Context, kind *catalog.Kind, request Request, values map[string]any) finding.List {
	resource := request.Resource.DeepCopy()
	resource.Object["spec"] = kind.Spec.Defaulted(values)
	spec, findings := kind.CheckSchema(resource.Object)
	findings = append(findings, kind.CheckRules(spec)...)

	offline := Request{Resource: resource, Ledger: ledger.New(), Offline: true, Now: request.Now}
	trial := &Result{Values: values}
	if p.build(ctx, kind, offline, trial) == nil {
		onNodes, _ := p.checkNodeSets(ctx, offline, trial.Output.Objects)
		findings = slices.Concat(findings, trial.Snapshot.Findings, trial.Output.Findings, onNodes, checkMounts(spec, trial))
	}
	return findings.Errors()
}

// withDefaults adds the defaults of the fields that the kind has gained since the values were applied.
func withDefaults(kind *catalog.Kind, applied map[string]any) map[string]any {
	values, _ := kind.Spec.Defaulted(applied).(map[string]any)
	values["windlass"] = applied["windlass"]
	return values
}

// valueAt returns the value at a path, or nil. If the path leads into a scalar, the value is that scalar.
func valueAt(value any, path finding.Path) any {
	for _, name := range path {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[name]
		case []any:
			index, err := strconv.Atoi(strings.Trim(name, "[]"))
			if err != nil || index < 0 || index >= len(parent) {
				return nil
			}
			value = parent[index]
		}
	}
	return value
}
