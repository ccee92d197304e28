package nodes

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// approvalLabel, followed by the set's name, marks a resource that only preventDeletion blocks.
const approvalLabel = "maintenance.yaook.cloud/maintenance-required-"

// The nodes get their specs a few at a time, which spares Keystone and the image registry, and keeps the operator's caches useful.
// A node that is slow or broken gives up its turn after turnLength.
const (
	specsAtOnce = 32
	turnLength  = time.Minute
)

// freeTurns returns how many more nodes may get a spec now.
func (r *setReconcile) freeTurns() int {
	free := specsAtOnce
	for _, plan := range r.memory.active {
		if ends := plan.specWritten.Add(turnLength); r.Now.Before(ends) && !plan.state.NeedsRestart && !plan.resource.rolledOut {
			free--
		}
	}
	return free
}

// dueForWrite names the nodes whose resources a partial reconcile tries to write again.
func (r *setReconcile) dueForWrite() map[string]bool {
	var waiting []string
	for name, plan := range r.memory.active {
		if plan.awaitsWrite {
			waiting = append(waiting, name)
		}
	}
	slices.Sort(waiting)
	// The nodes that have just changed may have ended their turns.
	due := map[string]bool{}
	for _, name := range waiting[:min(len(waiting), max(0, min(r.freeTurns()+len(r.isRead), specsAtOnce)))] {
		due[name] = true
	}
	return due
}

// writeResources writes each resource that differs from its plan. A write fails if the resource has changed since it was read.
func (r *setReconcile) writeResources(ctx context.Context) error {
	for _, plan := range r.plans {
		plan.resource = r.summarizeResource(plan.Name)
	}
	r.turns = r.freeTurns()
	for _, plan := range r.plans {
		if !plan.step.Keep {
			continue
		}
		switch err := r.write(ctx, plan); {
		case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err):
			// Go on with the other nodes; the conflicting change triggers another reconcile.
			plan.writeProblem = outcome.Progressing("it has just changed")
		case apierrors.IsInvalid(err):
			plan.writeProblem = outcome.Blocked(outcome.ApplyFailed, "%v", err)
		case err != nil:
			return err
		}
	}
	return nil
}

func (r *setReconcile) write(ctx context.Context, plan *nodePlan) error {
	live, merged := r.own.Resources[plan.Name], r.set.Merge(plan.Node)
	next := merged.Resource(r.own.Kind.Kind, r.Resource.GetNamespace())
	if merged.Conflicts != nil {
		plan.writeProblem = outcome.Blocked(outcome.ConfigurationInvalid, "%s", strings.Join(merged.Conflicts.Strings(), "\n"))
	}
	if _, needs := r.own.Kind.Spec.Field(nodespec.AddressesField); needs && len(plan.Addresses) == 0 && !plan.gone {
		plan.writeProblem = outcome.Waiting("its Node has no InternalIP")
	}
	if live == nil {
		if err := r.checkCreatable(ctx, plan); err != nil || !plan.writeProblem.IsDone() || !r.takeTurn(plan) {
			return err
		}
	} else {
		spec, schema := next.Object["spec"], r.own.Kind.Spec
		if plan.writeProblem.IsDone() {
			plan.writeProblem = r.keepLastGateway(plan, live, next)
		}
		next = live.DeepCopy()
		if plan.writeProblem.IsDone() && !plan.gone && object.Digest(schema.Defaulted(spec)) != object.Digest(schema.Defaulted(live.Object["spec"])) {
			// The pending restart belongs to the old spec, so do not permit it.
			if next.Object["spec"], plan.step.RestartPermit = spec, false; !r.takeTurn(plan) {
				return nil
			}
		}
	}
	r.setMetadata(next, plan)
	if live != nil && equality.Semantic.DeepEqual(live.Object, next.Object) {
		return nil
	}
	// No NodeSet may decide on this node's old state, even if the write seems to fail.
	r.markChanged(r.Resource.GetNamespace(), plan.Name)
	if err := r.Store.Save(ctx, next); err != nil {
		return err
	}
	r.own.Resources[plan.Name] = next
	plan.resource = r.summarizeResource(plan.Name)
	if plan.step.RestartPermit {
		r.RecordEvent(ctx, "Restarting", "%s", plan.message("its pods restart"))
	}
	if goal := plan.step.Goal; goal != plan.state.Goal {
		r.RecordEvent(ctx, "DrainOrdered", "%s", plan.message("the order is now %q", goal))
		// The guests may fit only on a spare node, which a full reconcile enables.
		if r.hasSpares() {
			r.scheduleFull(0)
		}
	}
	return nil
}

// takeTurn reports whether a node may get its spec now. A node with a drain order need not wait.
func (r *setReconcile) takeTurn(plan *nodePlan) bool {
	if r.turns <= 0 && plan.step.Goal == "" {
		plan.writeProblem, plan.awaitsWrite = outcome.Progressing("it gets its spec after other nodes"), true
		return false
	}
	r.turns, plan.specWritten = r.turns-1, r.Now
	return true
}

// checkCreatable sets writeProblem if the node's resource cannot be created yet.
func (r *setReconcile) checkCreatable(ctx context.Context, plan *nodePlan) error {
	if limit := r.own.Kind.MaxNameLength; len(plan.Name) > limit {
		plan.writeProblem = outcome.Blocked(outcome.ApplyFailed, "its name has more than %d characters, so it cannot have a %s", limit, r.set.Kind)
	}
	if !plan.state.HasLedger || plan.Skipped {
		return nil
	}
	// An old and a new process must not share the node's sockets and disks.
	pod, err := firstPod(ctx, r.Store, object.Parent{Group: r.own.Kind.Group, Plural: r.own.Kind.Plural, Name: plan.Name})
	if pod != "" {
		plan.writeProblem = outcome.Progressing("old pod %s is terminating", pod)
		r.scheduleFull(shortPoll)
	}
	return err
}

func firstPod(ctx context.Context, from store.Reader, parent object.Parent) (string, error) {
	pods := metadataListOf(corev1.SchemeGroupVersion.WithKind("Pod"))
	if err := from.List(ctx, parent.Labels(), pods); err != nil || len(pods.Items) == 0 {
		return "", err
	}
	return pods.Items[0].Name, nil
}

// setMetadata writes the planned step into the resource's labels and annotations.
func (r *setReconcile) setMetadata(resource *object.Object, plan *nodePlan) {
	resourceLabels := labels.Merge(resource.GetLabels(), labels.Set{object.ComponentLabel: "node"})
	maps.Copy(resourceLabels, r.Parent().Labels())
	if delete(resourceLabels, approvalLabel+r.Resource.GetName()); plan.step.NeedsApproval {
		resourceLabels[approvalLabel+r.Resource.GetName()] = "True"
	}
	resource.SetLabels(resourceLabels)
	resource.SetOwnerReferences(object.OwnedBy(r.Resource))
	object.Annotate(resource, annotation.Confirmed, r.set.Confirmed)
	// While OpenStack does not answer, its last report stays.
	if r.own.serviceError == "" {
		object.Annotate(resource, annotation.ReportedDown, r.own.reportedDownBy(plan.Name))
	}
	r.annotateFencing(resource)
	if plan.state.Selected {
		object.Annotate(resource, annotation.NodeKeys, r.set.KeysOf(plan.Node).String())
	}

	order := disruption.Order{Goal: plan.step.Goal}
	if order.Goal != disruption.Cancel {
		order.Parallel, order.Cold = r.set.MaxParallelMigrations, plan.state.Budget.DisruptiveMaintenance
	}
	object.Annotate(resource, annotation.DrainOrder, order.String())
	if plan.step.RestartPermit {
		object.Annotate(resource, annotation.RestartPermit, status.Of(resource).Node.PendingRestart)
	} else if !plan.state.HasRestartPermit {
		object.Annotate(resource, annotation.RestartPermit, "")
	}
}
