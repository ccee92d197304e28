package nodes

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// readNodes reads all nodes or those that have changed, and plans them.
func (r *setReconcile) readNodes(ctx context.Context) error {
	changed := r.memory.takeChanged()
	if r.Now.Before(r.memory.nextFull) && r.memory.inputs != "" && !r.hasOtherKinds() && len(changed) <= mostChanged {
		r.Reader.UsesCopies = true
		if err := r.readChanged(ctx, changed); err != nil || !r.needsFull {
			return err
		}
		r.Reader.UsesCopies = false
	}
	return r.readAll(ctx)
}

// mostChanged is the number of changed nodes above which lists are cheaper than reads by name.
const mostChanged = 500

func (r *setReconcile) hasOtherKinds() bool {
	return len(r.sets) != len(r.memory.kinds) || slices.ContainsFunc(r.sets, func(set setOfKind) bool { return r.memory.kinds[set.Kind.Name] == nil })
}

// inputs returns the digest of what all nodes' plans depend on.
func (r *setReconcile) inputs() string {
	parts := []any{r.budgets, r.set.Confirmed, object.Annotation(r.Resource, annotation.Outdated), r.Resource.GetUID(), r.Resource.GetGeneration()}
	for _, budget := range r.budgets {
		parts = append(parts, budget.Name)
	}
	for _, set := range r.sets {
		parts = append(parts, set.Kind.Name, set.spec.Requires, set.serviceError, set.answer == nil)
	}
	return object.Digest(parts...)
}

func (r *setReconcile) readAll(ctx context.Context) (err error) {
	r.isFull, r.memory.nextFull, r.memory.kinds = true, r.Now.Add(r.Keystones.Period), map[string]*kindMemory{}
	from := *r.Store
	from.OnList = shareEqualFields()
	for _, set := range r.sets {
		read, err := ReadInventory(ctx, &from, set.Kind)
		if err != nil {
			return err
		}
		*set.Inventory = *read
		known := &kindMemory{ledgers: set.Ledgers, resources: map[string]bool{}}
		for name, stored := range set.Ledgers {
			set.Ledgers[name] = &ledger.Ledger{Installed: stored.Installed, Fence: stored.Fence, Unreadable: stored.Unreadable}
		}
		for name := range set.Resources {
			known.resources[name] = true
		}
		r.memory.kinds[set.Kind.Name] = known
	}
	if err := r.queryServices(ctx, 0); err != nil {
		return err
	}
	for _, set := range r.sets {
		r.memory.kinds[set.Kind.Name].answer = set.answer
	}
	r.all, err = r.nodes(ctx)
	return err
}

// shareEqualFields returns a function that has each resource share the fields of its spec with the resource before, where they are
// equal. Most nodes differ only in their addresses.
func shareEqualFields() func(client.Object) {
	var last map[string]any
	return func(o client.Object) {
		resource, isResource := o.(*object.Object)
		if !isResource {
			return
		}
		spec, _ := resource.Object["spec"].(map[string]any)
		for name, value := range spec {
			if reflect.DeepEqual(value, last[name]) {
				spec[name] = last[name]
			}
		}
		last = spec
	}
}

// readChanged sets needsFull if the memory does not suffice.
func (r *setReconcile) readChanged(ctx context.Context, changed map[string]bool) error {
	maxAge := r.memory.pause()
	for name := range changed {
		// The drain may have enabled or disabled the host.
		if plan := r.memory.plans[name]; plan != nil && plan.state.Goal != "" {
			maxAge = 0
		}
	}
	r.all = map[string]nodespec.Node{}
	for _, set := range r.sets {
		set.Ledgers = r.memory.kinds[set.Kind.Name].ledgers
	}
	if err := r.read(ctx, changed); err != nil || r.needsFull {
		return err
	}
	if err := r.queryServices(ctx, maxAge); err != nil {
		return err
	}
	if r.needsFull = r.inputs() != r.memory.inputs; r.needsFull {
		return nil
	}
	further := r.dueForWrite()
	for _, set := range r.sets {
		known := r.memory.kinds[set.Kind.Name]
		if set.answer == known.answer {
			continue
		}
		set.answer.changedHosts(known.answer, further)
		for name, plan := range r.memory.active {
			if plan.awaitsReport {
				further[name] = true
			}
		}
		known.answer = set.answer
	}
	if r.needsFull = len(further) > mostChanged; r.needsFull {
		return nil
	}
	return r.read(ctx, further)
}

// read adds nodes to a partial reconcile.
func (r *setReconcile) read(ctx context.Context, names map[string]bool) error {
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if r.isRead[name] {
			continue
		}
		r.isRead[name] = true
		var node corev1.Node
		if err := r.NodeCache.Get(ctx, client.ObjectKey{Name: name}, &node, client.UnsafeDisableDeepCopy); err == nil {
			r.all[name] = nodespec.NodeOf(&node)
		} else if !apierrors.IsNotFound(err) {
			return err
		}
		for _, set := range r.sets {
			if err := r.readResource(ctx, set.Inventory, name); err != nil {
				return err
			}
		}
		r.needsFull = r.needsFull || r.concernsFencing(name)
	}
	return nil
}

func (r *setReconcile) readResource(ctx context.Context, inv *Inventory, node string) error {
	key, known := client.ObjectKey{Namespace: r.Resource.GetNamespace(), Name: node}, r.memory.kinds[inv.Kind.Name]
	cached, resource := metadataOf(inv.Kind.GVK()), &object.Object{}
	resource.SetGroupVersionKind(inv.Kind.GVK())
	if err := r.NodeCache.Get(ctx, key, cached); client.IgnoreNotFound(err) != nil {
		return err
	}
	if err := r.Reader.GetAtLeast(ctx, key, resource, cached.ResourceVersion); err != nil {
		// Only the ledger tells a node that has left from a node whose resource was deleted.
		r.needsFull = r.needsFull || known.resources[node] || known.ledgers[node] != nil
		return client.IgnoreNotFound(err)
	}
	inv.Resources[node], known.resources[node] = resource, true
	// The status has the ledger's release.
	if installed, _, _ := unstructured.NestedString(resource.Object, "status", "installedRelease"); installed != "" {
		if known.ledgers[node] == nil {
			known.ledgers[node] = &ledger.Ledger{}
		}
		known.ledgers[node].Installed = installed
	}
	return nil
}

// concernsFencing reports whether a node that has just been read is, or was, lost or fenced, or whether someone asks for that.
func (r *setReconcile) concernsFencing(name string) bool {
	node, exists := r.all[name]
	if plan := r.memory.plans[name]; plan != nil && (plan.Unreachable || !exists) {
		return true
	}
	return slices.ContainsFunc(r.sets, func(set setOfKind) bool {
		resource, stage := set.Resources[name], set.fenceOf(name).Stage
		return resource != nil && (node.Unreachable || stage != "" ||
			object.Annotation(resource, annotation.Fencing)+object.Annotation(resource, annotation.Fence)+object.Annotation(resource, annotation.Unfence) != "")
	})
}

// scheduleFull has a full reconcile follow, at the latest after the period of the Keystone checks.
func (r *setReconcile) scheduleFull(after time.Duration) {
	if at := time.Now().Add(after); at.Before(r.memory.nextFull) {
		r.memory.nextFull = at
	}
	r.Alarm.Set(r.memory.nextFull)
}
