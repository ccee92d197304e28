package preview

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/internal/chart/gateway"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/controller/nodes"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/confirm"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// NodeAction is what happens on a node.
type NodeAction string

// The actions. Only Drain and Leave move guests.
const (
	Join    NodeAction = "join"
	Restart NodeAction = "restart"
	Drain   NodeAction = "drain"
	Leave   NodeAction = "leave"
	// Gain and Lose concern a bridge, an uplink or the role of a gateway.
	Gain NodeAction = "gain"
	Lose NodeAction = "lose"
)

// NodeChange is what happens to the resource of one per-node kind on one node.
type NodeChange struct {
	Action NodeAction `json:"action"`
	Kind   string     `json:"kind"`
	Node   string     `json:"node"`
	// Part is what the node gains or loses.
	Part string `json:"part,omitempty"`
}

// nodeView has the nodes that a preview uses in addition to the cluster's.
type nodeView struct {
	// given has the Nodes of the input, which take the place of the cluster's.
	given map[string]corev1.Node
	// synthetic has, by per-node kind, the made-up nodes that are used when no real node is known.
	synthetic map[string]map[string]nodespec.Node
	// needOlderState names the nodes that a plan simulates under the older files although they have equals.
	needOlderState map[string]bool
}

func newNodeView() *nodeView {
	return &nodeView{given: map[string]corev1.Node{}, synthetic: map[string]map[string]nodespec.Node{}, needOlderState: map[string]bool{}}
}

// withNodes adds the Nodes of the input to a store.
type withNodes struct {
	*store.WriteBuffer
	view *nodeView
}

func (w withNodes) List(ctx context.Context, labels map[string]string, into client.ObjectList) error {
	ofNodes := into.GetObjectKind().GroupVersionKind().Kind == "NodeList"
	err := w.WriteBuffer.List(ctx, labels, into)
	switch list := into.(type) {
	case *corev1.NodeList:
		list.Items = w.view.overlay(list.Items)
	case *metav1.PartialObjectMetadataList:
		if ofNodes {
			list.Items = slices.DeleteFunc(list.Items, func(node metav1.PartialObjectMetadata) bool { return w.view.given[node.Name].Name != "" })
			for _, node := range w.view.overlay(nil) {
				list.Items = append(list.Items, metav1.PartialObjectMetadata{ObjectMeta: node.ObjectMeta})
			}
		}
	}
	return err
}

// overlay returns the live nodes and the input's Nodes, sorted by name. A replaced node keeps its live status.
func (v *nodeView) overlay(live []corev1.Node) []corev1.Node {
	byName := maps.Clone(v.given)
	for _, node := range live {
		if given, replaced := byName[node.Name]; replaced {
			node.ObjectMeta, node.Spec = given.ObjectMeta, given.Spec
		}
		byName[node.Name] = node
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b corev1.Node) int { return cmp.Compare(a.Name, b.Name) })
}

// previewNodes previews the per-node resources of a NodeSet. The NodeSet's parent already reports their errors.
func (p Previewer) previewNodes(ctx context.Context, r *Resource, from store.Reader) error {
	set, kind, err := p.Pipeline.ReadNodeSet(r.Object)
	if err != nil || kind == nil {
		return err
	}
	all, err := p.listNodes(ctx, from, set)
	if err != nil {
		return err
	}
	inventory, err := nodes.ReadInventory(ctx, from, kind)
	if err != nil {
		return err
	}
	if sim, simulated := p.Environment.(*simulation); simulated {
		sim.addLedgers(inventory, r.Object.GetNamespace())
	}
	budgets, err := nodes.ReadBudgets(ctx, from)
	if err != nil {
		return err
	}
	candidates, wanted := inventory.Nodes(set, all)
	samples := &nodeSamples{Previewer: p, set: set, namespace: r.Object.GetNamespace(), byClass: map[string][]*Resource{}}
	for _, node := range candidates {
		var actions []NodeAction
		var next *object.Object
		live := inventory.Resources[node.Name]
		before := gateway.Of(live)
		if sim, simulated := p.Environment.(*simulation); simulated {
			before = gateway.Of(sim.applied(kind, r.Object.GetNamespace(), node.Name))
		}
		budget := disruption.BudgetOf(budgets, node)
		if wanted[node.Name] {
			resource := &Resource{Object: set.Merge(node).Resource(kind.Kind, r.Object.GetNamespace()), perNode: true}
			next = resource.Object
			if derived, isReplaced := samples.replace(node); isReplaced {
				resource = derived
			} else if err := p.previewNodeResource(ctx, r, resource, live, from); err != nil {
				return fmt.Errorf("%s: %w", object.KeyOf(resource.Object), err)
			} else {
				samples.add(node, resource)
			}
			actions = r.addNode(resource)
		}
		drained := live != nil && disruption.OrderOf(live).Goal == disruption.Maintenance
		if nodes.Drains(kind.Name, live) && (!wanted[node.Name] || budget.DrainRequested(node) && !drained) {
			actions = append(actions, Drain)
		}
		if !wanted[node.Name] {
			actions = append(actions, Leave)
		}
		r.plan.recordNode(kind.Name, node, budget, actions)
		r.plan.recordBridges(node, before, gateway.Of(next))
	}
	return nil
}

// listNodes makes up nodes from the NodeSet's selectors if there is no cluster and the input has no Node.
func (p Previewer) listNodes(ctx context.Context, from store.Reader, set *nodespec.Set) (map[string]nodespec.Node, error) {
	var list corev1.NodeList
	if err := from.List(ctx, nil, &list); err != nil {
		return nil, fmt.Errorf("list the nodes: %w", err)
	}
	all := map[string]nodespec.Node{}
	for i := range list.Items {
		all[list.Items[i].Name] = nodespec.NodeOf(&list.Items[i])
	}
	if _, live := p.Environment.(*Cluster); live || len(all) > 0 {
		return all, nil
	}
	maps.Copy(all, p.nodes.synthetic[set.Kind])
	for _, node := range set.PlaceholderNodes() {
		all[node.Name] = node
	}
	p.nodes.synthetic[set.Kind] = all
	return all, nil
}

func (p Previewer) previewNodeResource(ctx context.Context, set, resource *Resource, live *object.Object, from store.Reader) error {
	if live != nil {
		spec := resource.Object.Object["spec"]
		resource.Object = live.DeepCopy()
		resource.Object.Object["spec"] = spec
	}
	object.Annotate(resource.Object, annotation.Confirmed, object.Annotation(set.Object, annotation.Confirmed))
	return p.preview(ctx, resource, from)
}

// addNode adds a node's resource, which may be nil, to its NodeSet. It returns what the resource's plan does to the node.
func (r *Resource) addNode(resource *Resource) []NodeAction {
	if resource == nil {
		return nil
	}
	r.Nested = append(r.Nested, resource)
	for _, f := range resource.Findings.Errors() {
		r.plan.Waits = append(r.plan.Waits, fmt.Sprintf("%s: %s", object.KeyOf(resource.Object), f))
	}
	switch {
	case resource.plan.Transition == transition.Install:
		return []NodeAction{Join}
	case len(resource.plan.Restarts) > 0:
		return []NodeAction{Restart}
	}
	return nil
}

// deletionWaits says what the deletion of a resource waits for, if guests may depend on the resource.
func deletionWaits(resource *object.Object, s *resourceState) []string {
	if !slices.ContainsFunc(s.applied.Sorted(), nodes.NeededByGuests) {
		return nil
	}
	return s.ledger.Confirmations.Check(resource, []confirm.Change{nodes.Deletion(resource, "the deletion is refused while guests run")}).Strings()
}

func (p *Plan) recordBridges(node nodespec.Node, before, after gateway.Node) {
	record := func(action NodeAction, parts, unchanged []string) {
		for _, part := range parts {
			if !slices.Contains(unchanged, part) {
				p.Nodes = append(p.Nodes, NodeChange{Action: action, Kind: gateway.Kind, Node: node.Name, Part: part})
			}
		}
	}
	record(Lose, before.Parts(), after.Parts())
	record(Gain, after.Parts(), before.Parts())
}

func (p *Plan) recordNode(kind string, node nodespec.Node, budget disruption.Budget, actions []NodeAction) {
	for _, action := range actions {
		p.Nodes = append(p.Nodes, NodeChange{Action: action, Kind: kind, Node: node.Name})
		switch {
		case action == Join || node.Skipped:
		case budget.ConfigError != "":
			p.Waits = appendNew(p.Waits, fmt.Sprintf("%s: %s", node, budget.ConfigError))
		case budget.AllowedUnavailable(1) == 0:
			p.Waits = appendNew(p.Waits, budget.String()+" allows no node to be unavailable")
		case budget.PreventDeletion && action != Drain:
			p.Waits = appendNew(p.Waits, budget.String()+" has preventDeletion, so each of its nodes waits for a person")
		}
	}
}
