package nodes

import (
	"context"
	"fmt"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/controller"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
	"github.com/windlass-operator/windlass/internal/controller/nodes/fencing"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// Sets is the controller.Logic of NodeSet.
type Sets struct {
	*Shared
	Kind *catalog.Kind
}

// Sources implements controller.Watcher.
func (l Sets) Sources() []source.Source {
	sources := append(l.watchNodesAndBudgets(nodespec.SetKind), l.watch(metadataOf(nodespec.SetKind), nodespec.SetKind, predicate.GenerationChangedPredicate{}))
	sources = append(sources, source.Func(l.watchHosts))
	for _, kind := range l.Pipeline.Catalog.Kinds {
		if kind.PerNode {
			sources = append(sources, l.watch(metadataOf(kind.GVK()), nodespec.SetKind))
		}
	}
	return sources
}

// setReconcile is one reconcile of a NodeSet. The steps fill in the fields in order.
type setReconcile struct {
	Sets
	*controller.Reconciliation

	set    *nodespec.Set
	own    *Inventory
	others []otherSet
	// all has every Node of the cluster, by name.
	all     map[string]nodespec.Node
	budgets []disruption.Budget
	// emptyHosts is nil until a spare node is needed.
	emptyHosts    map[string]bool
	spareWarnings []string
	// fenced has the nodes that are lost or fenced.
	fenced map[string]fencing.Status
	plans  []*nodePlan
}

// otherSet is another NodeSet of the namespace.
type otherSet struct {
	*Inventory
	requires string
}

// nodePlan is the state of one node of the set, and the step decided for it.
type nodePlan struct {
	nodespec.Node
	// gone says that the Node has been deleted, so its labels are unknown.
	gone  bool
	state disruption.NodeState
	step  disruption.Step
	// writeProblem says why the node's resource could not be written.
	writeProblem outcome.Outcome
}

// Converge implements controller.Logic.
func (l Sets) Converge(ctx context.Context, base *controller.Reconciliation) (outcome.Outcome, error) {
	r := &setReconcile{Sets: l, Reconciliation: base}
	r.Report.Available = false
	unlock, locked := l.lock(ctx, r.Resource.GetNamespace())
	if !locked {
		r.poll(r.Reconciliation, shortPoll)
		return outcome.Progressing("it waits for the reconcile of another NodeSet in the namespace"), nil
	}
	defer unlock()
	return controller.Run(ctx,
		r.readSpec,
		r.readInventories,
		controller.Always(r.recordGuests),
		controller.Always(r.readNodes),
		controller.Always(r.fenceNodes),
		controller.Always(r.planNodes),
		controller.Always(r.writeResources),
		r.summarize,
	)
}

// Finalize implements controller.Logic. Kubernetes deletes the owned resources. No guest moves, and the hosts stay registered.
func (l Sets) Finalize(_ context.Context, base *controller.Reconciliation) (outcome.Outcome, error) {
	l.watchedHosts.Delete(client.ObjectKeyFromObject(base.Resource))
	if _, fences := l.memories.LoadAndDelete(client.ObjectKeyFromObject(base.Resource)); fences {
		setFencingMetrics(base.Resource.GetNamespace(), nil)
	}
	return outcome.Done(), nil
}

func (r *setReconcile) readSpec(context.Context) (outcome.Outcome, error) {
	if _, findings := r.Kind.Check(r.Resource.Object); findings.Failed() {
		return r.ReportFindings(findings), nil
	}
	set, kind, err := r.Pipeline.ReadNodeSet(r.Resource)
	if err != nil {
		return outcome.Done(), err
	}
	if kind == nil {
		return r.ReportFindings(finding.List{finding.Errorf(finding.Dotted("spec.kind"), "%q is not a per-node kind", set.Kind)}), nil
	}
	r.set = set
	return outcome.Done(), nil
}

// readInventories reads all NodeSets of the namespace, because a node is unavailable when its resource of another kind is.
func (r *setReconcile) readInventories(ctx context.Context) (outcome.Outcome, error) {
	sets, err := list(ctx, r.Store, nodespec.SetKind)
	if err != nil {
		return outcome.Done(), err
	}
	slices.SortStableFunc(sets, func(a, b object.Object) int { return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time) })
	var queries sync.WaitGroup
	defer queries.Wait()
	setOfKind := map[string]string{}
	for i := range sets {
		set, kind, err := r.Pipeline.ReadNodeSet(&sets[i])
		if err != nil || kind == nil || setOfKind[kind.Name] != "" {
			continue
		}
		setOfKind[kind.Name] = sets[i].GetName()
		inventory, err := ReadInventory(ctx, r.Store, kind)
		if err == nil {
			err = r.queryService(ctx, &queries, inventory, set)
		}
		if err != nil {
			return outcome.Done(), err
		}
		if kind.Name == r.set.Kind {
			r.own = inventory
		} else {
			r.others = append(r.others, otherSet{inventory, set.Requires})
		}
	}
	if owner := setOfKind[r.set.Kind]; owner != r.Resource.GetName() {
		return r.ReportFindings(finding.List{finding.Errorf(finding.Dotted("spec.kind"), "NodeSet %s has this kind already", owner)}), nil
	}
	return outcome.Done(), nil
}

func (r *setReconcile) readNodes(ctx context.Context) (err error) {
	if r.all, err = r.nodes(ctx); err == nil {
		r.budgets, err = ReadBudgets(ctx, r.Store)
	}
	return err
}

func (r *setReconcile) planNodes(context.Context) error {
	all, budgets := r.all, r.budgets
	nodes, selected := r.own.Nodes(r.set, all)
	var nodeStates []disruption.NodeState
	for _, node := range nodes {
		_, exists := all[node.Name]
		// A deleted Node cannot get the skip annotation, so treat it as skipped.
		node.Skipped = node.Skipped || !exists || r.isEvacuated(node.Name)
		s := r.nodeState(node, disruption.BudgetOf(budgets, node))
		s.Selected = selected[node.Name]
		// A resource that a user created is adopted if its node is selected, and left alone otherwise.
		if resource := r.own.Resources[node.Name]; s.Selected || resource == nil || metav1.GetControllerOf(resource) != nil {
			nodeStates, r.plans = append(nodeStates, s), append(r.plans, &nodePlan{Node: node, gone: !exists, state: s})
		}
	}
	// A node that has only resources of other kinds also counts against its budget.
	for _, node := range all {
		_, planned := selected[node.Name]
		if !planned && slices.ContainsFunc(r.others, func(other otherSet) bool { return other.Resources[node.Name] != nil }) {
			nodeStates = append(nodeStates, r.nodeState(node, disruption.BudgetOf(budgets, node)))
		}
	}
	steps := disruption.Decide(nodeStates)
	for _, plan := range r.plans {
		plan.step = steps[plan.Name]
	}
	return nil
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
		if other.requires == r.set.Kind && (m.Exists || m.HasLedger) {
			s.NeededBy = other.Kind.Name
		}
	}
	return s
}

func (s *nodePlan) message(format string, args ...any) string {
	return "node " + s.Name + ": " + fmt.Sprintf(format, args...)
}
