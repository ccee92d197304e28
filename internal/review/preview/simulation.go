package preview

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/internal/controller/nodes"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// simulation is the Environment of plan --from: a cluster in memory, on which every rollout succeeds. Unlike inputOnly it
// has credentials and volumes, so that a plan can show a rotation or refuse a shrinking volume.
type simulation struct {
	states     map[id]*resourceState
	namespaces map[string]*store.WriteBuffer
	volumes    map[string]*claimStore
	// nodes has the per-node resources of the older files.
	nodes map[id]olderNode
}

func (s *simulation) store(namespace string) store.Reader {
	if s.namespaces[namespace] == nil {
		s.volumes[namespace] = &claimStore{items: map[string]corev1.PersistentVolumeClaim{}}
		s.namespaces[namespace] = store.NewWriteBuffer(s.volumes[namespace])
	}
	return s.namespaces[namespace]
}

func (s *simulation) state(_ context.Context, _ *catalog.Kind, resource *object.Object) (*resourceState, error) {
	if s.states[idOf(resource)] == nil {
		s.states[idOf(resource)] = newState()
	}
	return s.states[idOf(resource)], nil
}

// findings drops the warnings about the cluster, such as what its StorageClasses allow, which a simulation cannot know.
func (*simulation) findings(_ context.Context, _ *catalog.Kind, _ *object.Object, result *pipeline.Result) (finding.List, error) {
	if result.Snapshot == nil {
		return result.Findings, nil
	}
	unreliable := result.Snapshot.Findings.Warnings().Strings()
	return slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return slices.Contains(unreliable, f.String()) }), nil
}

// install applies the older files of a plan. A resource may wait for what a later one creates, so each that waits is applied again.
func (s *simulation) install(ctx context.Context, p Previewer, in Input) (*Report, error) {
	report, err := s.apply(ctx, p, in)
	if err != nil || report.Failed() {
		return report, err
	}
	in.documents = nil
	for _, r := range report.Resources {
		waitsInCloud := func(other *Resource) bool { return other.cloud == r && other.anyWaits() }
		if r.cloud == nil && (r.anyWaits() || slices.ContainsFunc(report.Resources, waitsInCloud)) {
			in.documents = append(in.documents, r.Document)
		}
	}
	_, err = s.apply(ctx, p, in)
	return report, err
}

func (r *Resource) anyWaits() bool {
	return r.waits || slices.ContainsFunc(r.Nested, (*Resource).anyWaits)
}

func (s *simulation) apply(ctx context.Context, p Previewer, in Input) (*Report, error) {
	report, err := p.Run(ctx, in)
	if err != nil || report.Failed() {
		return report, err
	}
	for name, n := range report.namespaces {
		if err := n.store.Commit(ctx, s.namespaces[name]); err != nil {
			return nil, err
		}
	}
	for _, r := range report.Resources {
		if err := s.commit(ctx, r); err != nil {
			return nil, err
		}
	}
	return report, nil
}

// commit stores what the operator and Kubernetes would have made for a resource.
func (s *simulation) commit(ctx context.Context, r *Resource) error {
	namespace := r.Object.GetNamespace()
	s.states[idOf(r.Object)].olderValues = s.states[idOf(r.Object)].values
	for _, draft := range r.drafts {
		if err := draft.Commit(ctx, s.namespaces[namespace]); err != nil {
			return err
		}
	}
	// A Cloud reads the counts from the ledgers of the resources that it takes over.
	if !object.IsNested(r.Object) {
		stored, err := ledger.Load(ctx, s.namespaces[namespace], object.AsParent(r.Object))
		if err == nil {
			stored.Ledger = s.states[idOf(r.Object)].ledger.Ledger
			err = stored.Save(ctx, s.namespaces[namespace])
		}
		if err != nil {
			return err
		}
	}
	for _, o := range s.states[idOf(r.Object)].applied {
		if o.GetKind() != "StatefulSet" {
			continue
		}
		set, err := object.As[appsv1.StatefulSet](o)
		if err == nil {
			err = s.namespaces[namespace].Save(ctx, set)
		}
		if err != nil {
			return err
		}
		for _, claim := range set.Spec.VolumeClaimTemplates {
			claim.Name += "-" + set.Name + "-0"
			s.volumes[namespace].items[claim.Name] = claim
		}
	}
	for _, nested := range r.Nested {
		if err := s.commit(ctx, nested); err != nil {
			return err
		}
	}
	return nil
}

// addLedgers adds the ledgers of the per-node resources that the older files created.
func (s *simulation) addLedgers(inventory *nodes.Inventory, namespace string) {
	for at, node := range s.nodes {
		if at.namespace == namespace && at.kind == inventory.Kind.Name {
			inventory.Ledgers[at.name] = s.states[id{namespace, at.kind, node.sample}].ledger.Ledger
		}
	}
}

// applied returns a resource with the spec that the older files gave the node or its equal, or nil.
func (s *simulation) applied(kind *catalog.Kind, namespace, name string) *object.Object {
	state := s.states[id{namespace, kind.Name, s.nodes[id{namespace, kind.Name, name}].sample}]
	if state == nil {
		return nil
	}
	resource := &object.Object{Object: map[string]any{"spec": state.olderValues}}
	resource.SetGroupVersionKind(kind.GVK())
	return resource
}

// claimStore is a store with the claims that StatefulSets would create, and with every CRD.
type claimStore struct {
	items map[string]corev1.PersistentVolumeClaim
}

func (*claimStore) Get(_ context.Context, _ string, into client.Object) (bool, error) {
	return into.GetObjectKind().GroupVersionKind().Kind == "CustomResourceDefinition", nil
}

func (c *claimStore) List(_ context.Context, _ map[string]string, into client.ObjectList) error {
	if list, ok := into.(*corev1.PersistentVolumeClaimList); ok {
		list.Items = nil
		for _, name := range sortedKeys(c.items) {
			list.Items = append(list.Items, c.items[name])
		}
	}
	return nil
}
