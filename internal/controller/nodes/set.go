package nodes

import (
	"context"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/controller"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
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
	// Kubelet heartbeats are ignored.
	nodeChanged := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !reflect.DeepEqual(nodespec.NodeOf(e.ObjectOld.(*corev1.Node)), nodespec.NodeOf(e.ObjectNew.(*corev1.Node)))
	}}
	sources := []source.Source{
		l.watchNode(&corev1.Node{}, nodeChanged),
		l.watch(metadataOf(nodespec.BudgetKind), nodespec.SetKind, predicate.GenerationChangedPredicate{}),
		l.watch(metadataOf(nodespec.SetKind), nodespec.SetKind, predicate.GenerationChangedPredicate{}),
		source.Func(l.watchHosts),
	}
	for _, kind := range l.Pipeline.Catalog.Kinds {
		if kind.PerNode {
			sources = append(sources, l.watchNode(metadataOf(kind.GVK())))
		}
	}
	return sources
}

// setReconcile is one reconcile of a NodeSet. The steps fill in the fields in order.
type setReconcile struct {
	Sets
	*controller.Reconciliation
	memory *setMemory

	set *nodespec.Set
	// sets has the namespace's NodeSet of each kind, which is this set's own or among the others.
	sets, others []setOfKind
	own          *Inventory
	budgets      []disruption.Budget
	// A reconcile that is not full has only the nodes of isRead in all, in the inventories' resources, and in plans.
	isFull, needsFull bool
	isRead            map[string]bool
	// all has the Nodes of the cluster, by name.
	all map[string]nodespec.Node
	// emptyHosts is nil until a spare node is needed.
	emptyHosts map[string]bool
	// plans has the set's own nodes, sorted by name.
	plans []*nodePlan
	// turns is the number of nodes that may still get a spec.
	turns int
	// dependsOnAllNodes says that a write waits for a change of any node, so the next reconcile must be full.
	dependsOnAllNodes bool
}

// setOfKind is a NodeSet of the namespace, with the resources of its kind.
type setOfKind struct {
	*Inventory
	spec *nodespec.Set
}

// Converge implements controller.Logic.
func (l Sets) Converge(ctx context.Context, base *controller.Reconciliation) (outcome.Outcome, error) {
	r := &setReconcile{Sets: l, Reconciliation: base, memory: l.memoryOf(client.ObjectKeyFromObject(base.Resource)), isRead: map[string]bool{}}
	r.Report.Available = false
	unlock, locked := l.lock(ctx, r.Resource.GetNamespace())
	if !locked {
		r.poll(r.Reconciliation, shortPoll)
		return outcome.Progressing("it waits for the reconcile of another NodeSet in the namespace"), nil
	}
	defer unlock()
	// A reconcile that ends early leaves the memory incomplete.
	inputs := ""
	defer func() { r.memory.inputs, r.Pause = inputs, r.memory.pause()/10 }()
	return controller.Run(ctx,
		r.readSpec,
		r.readSets,
		controller.Always(r.readNodes),
		controller.Always(r.recordGuests),
		controller.Always(r.fenceNodes),
		controller.Always(r.planNodes),
		controller.Always(r.writeResources),
		func(context.Context) (outcome.Outcome, error) {
			if !r.dependsOnAllNodes {
				inputs = r.inputs()
			}
			return r.summarize(), nil
		},
	)
}

// Finalize implements controller.Logic. Kubernetes deletes the owned resources. No guest moves, and the hosts stay registered.
func (l Sets) Finalize(_ context.Context, base *controller.Reconciliation) (outcome.Outcome, error) {
	l.watchedHosts.Delete(client.ObjectKeyFromObject(base.Resource))
	stored, _ := l.memories.LoadAndDelete(client.ObjectKeyFromObject(base.Resource))
	if memory, known := stored.(*setMemory); known {
		memory.forgetFencing(base.Resource.GetNamespace())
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

// readSets reads all NodeSets of the namespace, because a node is unavailable when its resource of another kind is.
func (r *setReconcile) readSets(ctx context.Context) (outcome.Outcome, error) {
	sets, err := list(ctx, r.Store, nodespec.SetKind)
	if err != nil {
		return outcome.Done(), err
	}
	slices.SortStableFunc(sets, func(a, b object.Object) int { return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time) })
	owners := map[string]string{}
	for i := range sets {
		spec, kind, err := r.Pipeline.ReadNodeSet(&sets[i])
		if err != nil || kind == nil || owners[kind.Name] != "" {
			continue
		}
		owners[kind.Name] = sets[i].GetName()
		set := setOfKind{&Inventory{Kind: kind, Resources: map[string]*object.Object{}}, spec}
		if r.sets = append(r.sets, set); kind.Name == r.set.Kind {
			r.own = set.Inventory
		} else {
			r.others = append(r.others, set)
		}
	}
	if owner := owners[r.set.Kind]; owner != r.Resource.GetName() {
		return r.ReportFindings(finding.List{finding.Errorf(finding.Dotted("spec.kind"), "NodeSet %s has this kind already", owner)}), nil
	}
	r.budgets, err = ReadBudgets(ctx, r.Store)
	return outcome.Done(), err
}
