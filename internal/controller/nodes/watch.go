package nodes

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
)

// TrimNode is a cache transform that keeps only the fields that nodespec.NodeOf reads.
func TrimNode(o any) (any, error) {
	node, isNode := o.(*corev1.Node)
	if !isNode {
		return o, nil
	}
	trimmed := &corev1.Node{Spec: corev1.NodeSpec{Unschedulable: node.Spec.Unschedulable}, Status: corev1.NodeStatus{Addresses: node.Status.Addresses}}
	trimmed.Name, trimmed.ResourceVersion, trimmed.Labels = node.Name, node.ResourceVersion, node.Labels
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			trimmed.Status.Conditions = []corev1.NodeCondition{{Type: condition.Type, Status: condition.Status}}
		}
	}
	trimmed.Annotations = maps.Clone(node.Annotations)
	maps.DeleteFunc(trimmed.Annotations, func(name, _ string) bool {
		return name != annotation.Drain && name != annotation.Skip && name != annotation.MigrationAddress
	})
	return trimmed, nil
}

func (s *Shared) nodes(ctx context.Context) (map[string]nodespec.Node, error) {
	var found corev1.NodeList
	err := s.NodeCache.List(ctx, &found, client.UnsafeDisableDeepCopy)
	nodes := make(map[string]nodespec.Node, len(found.Items))
	for i := range found.Items {
		nodes[found.Items[i].Name] = nodespec.NodeOf(&found.Items[i])
	}
	return nodes, err
}

// ListNodes is a pipeline.NodeLister.
func (s *Shared) ListNodes(ctx context.Context) ([]nodespec.Node, error) {
	s.sortedMutex.Lock()
	defer s.sortedMutex.Unlock()
	if s.sorted != nil {
		return s.sorted, nil
	}
	nodes, err := s.nodes(ctx)
	if err == nil {
		s.sorted = slices.SortedFunc(maps.Values(nodes), func(a, b nodespec.Node) int { return cmp.Compare(a.Name, b.Name) })
	}
	return s.sorted, err
}

// watchNode enqueues the NodeSets when an object changes that is named after a node.
func (s *Shared) watchNode(watched client.Object, when ...predicate.Predicate) source.Source {
	return source.Kind(s.NodeCache, watched, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) []reconcile.Request {
		if _, isNode := o.(*corev1.Node); isNode {
			s.sortedMutex.Lock()
			s.sorted = nil
			s.sortedMutex.Unlock()
		}
		s.markChanged(o.GetNamespace(), o.GetName())
		return s.requests(ctx, nodespec.SetKind, o.GetNamespace())
	}), when...)
}

// watch enqueues the resources of a kind in the changed object's namespace, or in all namespaces for a cluster-scoped object.
func (s *Shared) watch(watched client.Object, enqueued schema.GroupVersionKind, when ...predicate.Predicate) source.Source {
	return source.Kind(s.NodeCache, watched, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) []reconcile.Request {
		return s.requests(ctx, enqueued, o.GetNamespace())
	}), when...)
}

func (s *Shared) requests(ctx context.Context, kind schema.GroupVersionKind, namespace string) (requests []reconcile.Request) {
	resources := metadataListOf(kind)
	// List fails only while the operator shuts down.
	_ = s.NodeCache.List(ctx, resources, client.InNamespace(namespace), client.UnsafeDisableDeepCopy)
	for i := range resources.Items {
		requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&resources.Items[i])})
	}
	return requests
}

func metadataOf(gvk schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind}}
}

func metadataListOf(gvk schema.GroupVersionKind) *metav1.PartialObjectMetadataList {
	return &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind + "List"}}
}
