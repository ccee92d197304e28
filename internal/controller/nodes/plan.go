package nodes

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// nodePlan is the state of one node, and the step decided for it.
type nodePlan struct {
	nodespec.Node
	// own is false for a node that only has resources of other kinds, and so only counts against its budget.
	own bool
	// gone says that the Node has been deleted, so its labels are unknown.
	gone  bool
	state disruption.NodeState
	step  disruption.Step
	// awaitsReport says that the node's next heartbeat may make it up.
	awaitsReport bool

	// writeProblem says why the node's resource could not be written. With awaitsWrite, a later reconcile tries again.
	writeProblem outcome.Outcome
	awaitsWrite  bool
	// specWritten is when the resource last got a spec.
	specWritten time.Time
	resource    resourceSummary
}

func (s *nodePlan) message(format string, args ...any) string {
	return "node " + s.Name + ": " + fmt.Sprintf(format, args...)
}

// planNodes decides the step of each node that is not idle. A node whose step changes is read first.
func (r *setReconcile) planNodes(ctx context.Context) error {
	for {
		r.updatePlans()
		states := make([]disruption.NodeState, 0, len(r.memory.active))
		for _, plan := range r.memory.active {
			states = append(states, plan.state)
		}
		steps, unread := disruption.Decide(states, r.memory.idle), map[string]bool{}
		for name, plan := range r.memory.active {
			if !r.isFull && !r.isRead[name] && plan.own && !steps[name].WritesTheSameAs(plan.step) {
				unread[name] = true
			}
		}
		if len(unread) == 0 {
			for name, plan := range r.memory.active {
				plan.step = steps[name]
			}
			return nil
		}
		err := r.read(ctx, unread)
		if err == nil && r.needsFull {
			r.Reader.UsesCopies = false
			if err = r.readAll(ctx); err == nil {
				err = r.fenceNodes(ctx)
			}
		}
		if err != nil {
			return err
		}
	}
}

// updatePlans replaces the plans of the nodes that have been read.
func (r *setReconcile) updatePlans() {
	before, names := r.memory.plans, r.isRead
	if r.isFull {
		before, names = r.memory.clearPlans(), map[string]bool{}
		for name := range r.all {
			names[name] = true
		}
		for name := range r.own.Ledgers {
			names[name] = true
		}
		for name := range r.own.Resources {
			names[name] = true
		}
	}
	// The change of a node may call for another spare node, which only a full reconcile chooses.
	if !r.isFull && len(names) > 0 && r.hasSpares() {
		r.scheduleFull(r.memory.pause())
	}
	r.plans = nil
	for _, name := range slices.Sorted(maps.Keys(names)) {
		plan, old := r.planOf(name), before[name]
		if plan != nil && old != nil {
			plan.specWritten = old.specWritten
		}
		if r.memory.put(name, plan); plan != nil && plan.own {
			r.plans = append(r.plans, plan)
		}
	}
}

// planOf returns nil for a node that does not concern the set.
func (r *setReconcile) planOf(name string) *nodePlan {
	_, exists := r.all[name]
	node, selected := r.own.node(r.set, r.all, name)
	resource := r.own.Resources[name]
	plan := &nodePlan{Node: node, gone: !exists, own: selected || resource != nil || r.own.Ledgers[name] != nil}
	switch {
	// A resource that a user created is adopted if its node is selected, and left alone otherwise.
	case !selected && resource != nil && metav1.GetControllerOf(resource) == nil:
		return nil
	case plan.own:
		// A deleted Node cannot get the skip annotation, so treat it as skipped.
		plan.Skipped = node.Skipped || !exists || r.isEvacuated(name)
	case !exists || !slices.ContainsFunc(r.others, func(other setOfKind) bool { return other.Resources[name] != nil }):
		return nil
	}
	plan.state = r.nodeState(plan.Node, disruption.BudgetOf(r.budgets, plan.Node))
	plan.state.Selected = selected
	for _, set := range r.sets {
		if set.Resources[name] != nil {
			_, why := set.health(name)
			plan.awaitsReport = plan.awaitsReport || why != ""
		}
	}
	return plan
}

func (r *setReconcile) nodeState(node nodespec.Node, budget disruption.Budget) disruption.NodeState {
	s := disruption.NodeState{
		Name: node.Name, Budget: budget, Skipped: node.Skipped, DrainRequested: budget.DrainRequested(node) && Drains(r.set.Kind, r.own.Resources[node.Name]),
		Member: r.own.member(node.Name), MissingKind: r.set.Requires, Outdated: object.Annotation(r.Resource, annotation.Outdated) != "",
	}
	for _, other := range r.others {
		m := other.member(node.Name)
		// A node serves its guests without a kind that only watches them, such as a metering agent.
		if _, serves := services[other.Kind.Name]; serves {
			s.Others = append(s.Others, m)
		}
		if other.Kind.Name == r.set.Requires && m.Health == disruption.Up && m.Goal != disruption.Leave {
			s.MissingKind = ""
		}
		if other.spec.Requires == r.set.Kind && (m.Exists || m.HasLedger) {
			s.NeededBy = other.Kind.Name
		}
	}
	return s
}
