package service

import (
	"context"
	"slices"

	"github.com/windlass-operator/windlass/hooks/routes"
	"github.com/windlass-operator/windlass/hooks/waves"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/release/rollout"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// repairDrift runs before validation, so it also works while the spec is invalid or a wave is waiting. A failed repair does not
// end the reconcile, because the new spec may fix the cause.
func (r *reconciliation) repairDrift(ctx context.Context) error {
	for _, o := range r.Release.Applied {
		r.WatchOwn(o.GroupVersionKind())
	}
	r.unrepaired = r.RepairDrift(ctx)
	return nil
}

func (r *reconciliation) checkHealth(ctx context.Context) error {
	r.health = map[object.Key]waves.Health{}
	r.Report.Available = r.ledger.Installed != "" && (r.Kind.IsCloud() || slices.ContainsFunc(r.Release.Applied.Sorted(), object.IsWorkload))
	for key := range r.Release.Applied {
		var health waves.Health
		var err error
		switch live := r.Release.Live[key]; {
		case !r.unrepaired[key].IsDone():
			health.Outcome = r.unrepaired[key]
		case live.GetDeletionTimestamp() != nil:
			health.Outcome = outcome.Progressing("%s is being deleted, and will be made again", key)
		case object.IsWorkload(live):
			health.Outcome, err = r.inspector.Workload(ctx, live)
			r.Report.Available = r.Report.Available && rollout.ProgressOf(live).Available > 0
		case object.IsCronJob(live) && waves.Stopped(live):
			health.Outcome = rollout.Suspended(live)
		case nodespec.IsSet(live):
			// A NodeSet is unavailable while it rolls out, but its parent keeps serving.
			health = rollout.Nested(live)
		case r.Pipeline.Catalog.Find(live.GroupVersionKind().GroupKind()) != nil:
			health = rollout.Nested(live)
			// A new nested resource, such as the next login, has no clients yet.
			nested := status.Of(live)
			r.Report.Available = r.Report.Available && (nested.Is(status.Available) || nested.Phase == "" || object.Annotation(live, annotation.Dispensable) != "")
		}
		if err != nil {
			return err
		}
		r.health[key] = health
		// A node has one pod per workload, and an available old pod must not count as the new pod.
		r.Report.Available = r.Report.Available && (health.Outcome.IsDone() || !r.Kind.PerNode || object.Annotation(r.Release.Applied[key], annotation.Dispensable) != "")
	}
	return nil
}

// addRouteWarnings adds a warning for each route that no controller serves. No wave waits for a route: the service works
// inside the cluster without one.
func (r *reconciliation) addRouteWarnings(ctx context.Context) error {
	for _, live := range r.Release.Live.Sorted() {
		warnings, err := routes.Warnings(ctx, r.Store, live)
		if err != nil {
			return err
		}
		r.Report.Warnings = append(r.Report.Warnings, warnings...)
		if routes.LacksClass(live) {
			r.WatchAll(routes.IngressClassKind)
		}
	}
	return nil
}
