package nodes

import (
	"context"
	"maps"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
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
	err := s.Cache.List(ctx, &found, client.UnsafeDisableDeepCopy)
	nodes := make(map[string]nodespec.Node, len(found.Items))
	for i := range found.Items {
		nodes[found.Items[i].Name] = nodespec.NodeOf(&found.Items[i])
	}
	return nodes, err
}

// watchNodesAndBudgets enqueues the resources of a kind when a Node or budget changes. Kubelet heartbeats are ignored.
func (s *Shared) watchNodesAndBudgets(enqueued schema.GroupVersionKind) []source.Source {
	changed := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !reflect.DeepEqual(nodespec.NodeOf(e.ObjectOld.(*corev1.Node)), nodespec.NodeOf(e.ObjectNew.(*corev1.Node)))
	}}
	return []source.Source{
		s.watch(&corev1.Node{}, enqueued, changed),
		s.watch(metadataOf(nodespec.BudgetKind), enqueued, predicate.GenerationChangedPredicate{}),
	}
}

// watch enqueues the resources of a kind in the changed object's namespace, or in all namespaces for a cluster-scoped object.
func (s *Shared) watch(watched client.Object, enqueued schema.GroupVersionKind, when ...predicate.Predicate) source.Source {
	return source.Kind(s.Cache, watched, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, o client.Object) (requests []reconcile.Request) {
		resources := metadataListOf(enqueued)
		// List fails only while the operator shuts down.
		_ = s.Cache.List(ctx, resources, client.InNamespace(o.GetNamespace()))
		for i := range resources.Items {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(&resources.Items[i])})
		}
		return requests
	}), when...)
}

func metadataOf(gvk schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind}}
}

func metadataListOf(gvk schema.GroupVersionKind) *metav1.PartialObjectMetadataList {
	return &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind + "List"}}
}
