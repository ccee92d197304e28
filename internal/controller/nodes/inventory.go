package nodes

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// Inventory has the resources and ledgers of a per-node kind in a namespace, by node name.
type Inventory struct {
	Kind      *catalog.Kind
	Resources map[string]*object.Object
	// Ledgers outlive the resources. A node with a ledger has not left the cloud.
	Ledgers map[string]*ledger.Ledger

	// reports is nil if the kind has no OpenStack service. serviceError says why the service could not be queried.
	reports      map[string]openstack.HostReport
	serviceError string
	answer       *hostsAnswer
	// guests is set only for the hypervisors of the reconciled NodeSet, if Nova has answered.
	guests *guestsAnswer
	// evacuator is set only for a kind with guests, if Nova has answered.
	evacuator openstack.Evacuator
}

// ReadInventory reads from Kubernetes only; queryServices adds what OpenStack reports.
func ReadInventory(ctx context.Context, from store.Reader, kind *catalog.Kind) (*Inventory, error) {
	inv := &Inventory{Kind: kind, Resources: map[string]*object.Object{}}
	items, err := list(ctx, from, kind.GVK())
	if err != nil {
		return nil, err
	}
	for i := range items {
		inv.Resources[items[i].GetName()] = &items[i]
	}
	// A leaving node loses its ledger before its resource. Reading the ledgers last keeps it from looking like a node whose
	// resource must be recreated.
	inv.Ledgers, err = ledger.Siblings(ctx, from, object.Parent{Group: kind.Group, Plural: kind.Plural})
	return inv, err
}

// Nodes lists the nodes that a set selects, and those that still have a resource or ledger.
func (inv *Inventory) Nodes(set *nodespec.Set, all map[string]nodespec.Node) (nodes []nodespec.Node, selected map[string]bool) {
	selected = map[string]bool{}
	for name := range inv.Ledgers {
		selected[name] = false
	}
	for name := range inv.Resources {
		selected[name] = false
	}
	for name, node := range all {
		if set.Selects(node) {
			selected[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(selected)) {
		node, _ := inv.node(set, all, name)
		nodes = append(nodes, node)
	}
	return nodes, selected
}

// node gives a node that the set no longer selects the scheduling keys that it had, so that it leaves within its budget.
func (inv *Inventory) node(set *nodespec.Set, all map[string]nodespec.Node, name string) (node nodespec.Node, selected bool) {
	node, exists := all[name]
	node.Name, selected = name, exists && set.Selects(node)
	if resource := inv.Resources[name]; resource != nil && !selected {
		keys, _ := labels.ConvertSelectorToLabelsMap(object.Annotation(resource, annotation.NodeKeys)) // Invalid means no keys.
		node.Labels = labels.Merge(keys, node.Labels)
	}
	return node, selected
}

// recordGuests keeps the record that Guard falls back on up to date.
func (r *setReconcile) recordGuests(ctx context.Context) error {
	if r.own.guests == nil {
		return nil
	}
	return r.own.guests.record(ctx, r.Store)
}

// fenceOf returns the zero record for a node without a ledger.
func (inv *Inventory) fenceOf(name string) ledger.Fence {
	if stored := inv.Ledgers[name]; stored != nil {
		return stored.Fence
	}
	return ledger.Fence{}
}

func (inv *Inventory) member(name string) disruption.Member {
	m := disruption.Member{HasLedger: inv.Ledgers[name] != nil, DisabledForDrain: inv.reports[name].DisabledForDrain}
	// A node with an unreadable ledger may well be serving, so it must count against its budget.
	m.Installed = m.HasLedger && (inv.Ledgers[name].Installed != "" || inv.Ledgers[name].Unreadable)
	// An evacuation that waits must not hold up the restarts that may be its fix.
	m.Evacuating = inv.fenceOf(name).Stage == ledger.Evacuating && inv.fenceOf(name).Problem == ""
	resource := inv.Resources[name]
	if resource == nil {
		return m
	}
	s := status.Of(resource)
	m.Exists, m.Terminating = true, resource.GetDeletionTimestamp() != nil
	m.Goal, m.Drain = disruption.OrderOf(resource).Goal, disruption.DrainState(s.Node.Drain)
	m.Health, _ = inv.healthOf(resource, s)
	if pending := s.Node.PendingRestart; pending != "" {
		m.HasRestartPermit = pending == object.Annotation(resource, annotation.RestartPermit)
		m.NeedsRestart = !m.HasRestartPermit && s.ObservedGeneration == resource.GetGeneration() && !status.IsPaused(resource) && s.Phase != status.InvalidConfiguration
	}
	return m
}

// health also returns why a resource whose pods are available is not up.
func (inv *Inventory) health(name string) (disruption.Health, string) {
	return inv.healthOf(inv.Resources[name], status.Of(inv.Resources[name]))
}

func (inv *Inventory) healthOf(resource *object.Object, s status.Status) (disruption.Health, string) {
	report, title := inv.reports[resource.GetName()], services[inv.Kind.Name].title
	switch {
	case !s.Is(status.Available) || resource.GetDeletionTimestamp() != nil:
		return disruption.Down, ""
	case inv.serviceError != "":
		return disruption.Unknown, inv.serviceError
	case inv.reports == nil:
		return disruption.Up, ""
	case !report.Up:
		return disruption.Down, fmt.Sprintf("%s does not report it up", title)
	// A service stays up for a minute after its last heartbeat, which may be the old pod's.
	case !report.LastHeartbeat.IsZero() && report.LastHeartbeat.Before(s.Condition(status.Available).LastTransitionTime.Time):
		return disruption.Down, fmt.Sprintf("%s has not heard from its new pods yet", title)
	}
	return disruption.Up, ""
}

// reportedDownBy names the OpenStack service that knows a node and calls it down although its pods are available, or returns "".
func (inv *Inventory) reportedDownBy(name string) string {
	resource := inv.Resources[name]
	if report, known := inv.reports[name]; !known || report.Up || resource == nil || availableSince(resource).IsZero() {
		return ""
	}
	return services[inv.Kind.Name].title
}

// availableSince is zero for a resource that is not Available.
func availableSince(resource *object.Object) time.Time {
	if s := status.Of(resource); s.Is(status.Available) {
		return s.Condition(status.Available).LastTransitionTime.Time
	}
	return time.Time{}
}
