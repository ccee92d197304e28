package service

import (
	"cmp"

	"github.com/windlass-operator/windlass/hooks/waves"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/release/rollout"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// awaitRestartPermit blocks the workloads of a per-node resource whose pods would restart, until the NodeSet permits exactly this
// change. So a budget also limits restarts that no spec change causes, such as for a changed Secret or a new operator.
func (r *reconciliation) awaitRestartPermit(in waves.Input) {
	if !r.Kind.PerNode {
		return
	}
	r.Report.Node.PendingRestart = ""
	if r.ledger.Installed == "" || object.ParentOf(r.Resource) == (object.Parent{}) {
		return
	}
	var templates []any
	var changed []object.Key
	var blocker string
	for _, o := range in.Desired.Sorted() {
		if !object.IsWorkload(o) {
			continue
		}
		key := object.KeyOf(o)
		templates, blocker = append(templates, rollout.PodTemplate(o)), cmp.Or(blocker, in.WaitReasons[key])
		if live := in.Applied[key]; live != nil && object.Digest(rollout.PodTemplate(live)) != object.Digest(rollout.PodTemplate(o)) {
			changed = append(changed, key)
		}
	}
	// Request no permit for a change that cannot be applied completely.
	if len(changed) > 0 && blocker == "" {
		r.Report.Node.PendingRestart = object.Digest(templates)
		if object.Annotation(r.Resource, annotation.RestartPermit) == r.Report.Node.PendingRestart {
			r.Report.Available = false
			return
		}
	}
	for _, key := range changed {
		in.WaitReasons[key] = cmp.Or(blocker, "its pods wait for the node's turn to restart")
	}
}

// markOutdatedNodeSets stops the restarts of each NodeSet in a manifest whose next spec waits for its wave. After an upgrade of the
// operator, the nodes would otherwise restart once for the new per-node chart, and again for that spec.
func markOutdatedNodeSets(manifest, desired object.Set) {
	for _, set := range manifest.Filter(nodespec.IsSet) {
		key := object.KeyOf(set)
		if next := desired[key]; next != nil && object.Digest(next.Object["spec"]) != object.Digest(set.Object["spec"]) {
			marked := set.DeepCopy()
			object.Annotate(marked, annotation.Outdated, "true")
			manifest[key] = waves.SetHash(marked)
		}
	}
}
