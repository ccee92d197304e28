// Package nodes reconciles NodeSets and disruption budgets, and drains, fences and removes the resources of the per-node
// kinds. The packages disruption and fencing make the decisions.
package nodes

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/windlass-operator/windlass/internal/chart/gateway"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/internal/controller"
	"github.com/windlass-operator/windlass/internal/controller/identity"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

const (
	// OpenStack sends no events, so it is polled.
	shortPoll = 5 * time.Second
	longPoll  = 20 * time.Second

	// Together, these timeouts leave a NodeSet part of its two minutes to write its resources and its status.
	// lockTimeout is the longer one, so that a NodeSet outwaits another that is waiting for OpenStack.
	reportTimeout    = 45 * time.Second
	guestsAskTimeout = 15 * time.Second
	lockTimeout      = 50 * time.Second
)

// service is the OpenStack service in which the hosts of a per-node kind are registered.
type service struct {
	title, bundle string
	hosts         func(*openstack.Cloud) openstack.Hosts
}

// HypervisorKind is the per-node kind whose nodes have guests.
const HypervisorKind = "NovaComputeNode"

// services is keyed by per-node kind. A kind without an entry is up when its pods are, and has nothing to drain or remove.
var services = map[string]service{
	HypervisorKind:    {"Nova", openstack.ComputeBundle, (*openstack.Cloud).Compute},
	"NeutronOVNAgent": {"Neutron", openstack.NetworkBundle, (*openstack.Cloud).Network},
}

// HasGuests reports whether a per-node kind has guests to drain.
func HasGuests(kind string) bool {
	s, known := services[kind]
	if known {
		_, known = s.hosts(nil).(openstack.Hypervisors)
	}
	return known
}

// Drains reports whether a node's resource, which may be nil, has guests or routers to move away.
func Drains(kind string, resource *object.Object) bool {
	return HasGuests(kind) || len(gateway.Of(resource).GatewayBridges()) > 0
}

// Shared is what the controllers of this package share.
type Shared struct {
	Pipeline  *pipeline.Pipeline
	Keystones *identity.Keystones
	// NodeCache has the Nodes, as TrimNode leaves them, and the metadata of the nodes' resources.
	NodeCache cache.Cache
	// Gateways asks a node about its routers.
	Gateways    GatewayProbe
	Confinement ConfinementProbe
	BMCs        BMCDialer
	// FakeHosts, if set, replaces Nova and Neutron in tests.
	FakeHosts func(kind string) openstack.Hosts

	// locks has a semaphore for each namespace, because the NodeSets of a namespace share its budgets.
	locks sync.Map
	// watchedHosts has an entry for each NodeSet whose last reconcile has asked OpenStack.
	watchedHosts sync.Map
	// memories has a *setMemory for each NodeSet.
	memories sync.Map
	// answers has the latest *hostsAnswer for each answerKey.
	answers sync.Map
	// sorted is the result of ListNodes, or nil after the change of a Node.
	sorted      []nodespec.Node
	sortedMutex sync.Mutex
}

// lock gives up after lockTimeout, or when ctx ends.
func (s *Shared) lock(ctx context.Context, namespace string) (unlock func(), locked bool) {
	stored, _ := s.locks.LoadOrStore(namespace, make(chan struct{}, 1))
	semaphore := stored.(chan struct{})
	select {
	case semaphore <- struct{}{}:
		return func() { <-semaphore }, true
	case <-ctx.Done():
	case <-time.After(lockTimeout):
	}
	return nil, false
}

// openService returns the OpenStack service of a per-node kind, given a spec of that kind, or nil if the kind has none.
func (s *Shared) openService(ctx context.Context, base *controller.Reconciliation, kind string, spec map[string]any) (openstack.Hosts, outcome.Outcome, error) {
	service, known := services[kind]
	if !known {
		return nil, outcome.Done(), nil
	}
	if s.FakeHosts != nil {
		return s.FakeHosts(kind), outcome.Done(), nil
	}
	cloud, result, err := s.Keystones.OpenCloud(ctx, base, keystoneOf(spec), service.bundle)
	if cloud == nil {
		return nil, result, err
	}
	return service.hosts(cloud), result, err
}

func keystoneOf(spec map[string]any) identity.Reference {
	ref, _, _ := unstructured.NestedStringMap(spec, "keystoneRef")
	return identity.Reference{Kind: ref["kind"], Name: ref["name"]}
}

// poll requeues the resource, at the latest after the period of the Keystone checks.
func (s *Shared) poll(base *controller.Reconciliation, after time.Duration) {
	base.Alarm.Set(time.Now().Add(min(after, s.Keystones.Period)))
}

func list(ctx context.Context, from store.Reader, gvk schema.GroupVersionKind) ([]object.Object, error) {
	found := &unstructured.UnstructuredList{}
	found.SetGroupVersionKind(gvk.GroupVersion().WithKind(gvk.Kind + "List"))
	if err := from.List(ctx, nil, found); err != nil && !store.IsKindNotServed(err) {
		return nil, err
	}
	return found.Items, nil
}

// ReadBudgets returns the disruption budgets of a namespace.
func ReadBudgets(ctx context.Context, from store.Reader) ([]disruption.Budget, error) {
	items, err := list(ctx, from, nodespec.BudgetKind)
	budgets := make([]disruption.Budget, len(items))
	for i := range items {
		if budgets[i], err = disruption.ReadBudget(&items[i]); err != nil {
			break
		}
	}
	return budgets, err
}
