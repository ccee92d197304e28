package watch

import (
	"slices"
	"strings"
	"unique"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/pkg/kube/object"
)

func (w *activeWatch) enqueueAllIfStale() {
	for sub := range w.subscribers {
		w.enqueueIfStale(sub)
	}
}

// enqueueIfStale enqueues a subscriber unless its last reconcile has read everything that the watch has.
func (w *activeWatch) enqueueIfStale(sub *subscription) {
	switch {
	case sub.eventsDuringReconcile != nil:
		sub.eventsDuringReconcile[w] = true
	case !w.informer.HasSynced():
		// All subscribers are notified when the informer has synced.
	case !w.matchesReads(sub.Subscriber, w.subscribers[sub]):
		sub.enqueue()
	}
}

func (w *activeWatch) find(key client.ObjectKey) client.Object {
	item, _, _ := w.informer.GetStore().GetByKey(cache.NewObjectName(key.Namespace, key.Name).String()) // The store is in memory.
	o, _ := item.(client.Object)
	return o
}

func (w *activeWatch) objectsFor(subscriber Subscriber) (objects []client.Object) {
	if w.hasParent {
		if o := w.find(client.ObjectKey{Namespace: w.namespace, Name: w.name}); o != nil {
			objects = append(objects, o)
		}
		return objects
	}
	var items []any
	if store := w.informer.GetIndexer(); w.name == "" {
		items, _ = store.ByIndex(parentIndexName, indexOf(subscriber.Parent)) // The index exists.
	} else {
		items = store.List()
	}
	for _, item := range items {
		if o := item.(client.Object); w.name != "" || subscriber.Namespace == "" || o.GetNamespace() == subscriber.Namespace {
			objects = append(objects, o)
		}
	}
	return objects
}

func (w *activeWatch) matchesReads(subscriber Subscriber, seen versions) bool {
	objects := w.objectsFor(subscriber)
	if slices.ContainsFunc(objects, func(o client.Object) bool { return !seen.has(o) }) {
		return false
	}
	watched := len(objects)
	for _, v := range seen {
		if w.name == "" && v.own || (w.name == All || v.key.Name == w.name) && v.number != 0 {
			watched--
		}
	}
	// If the counts differ, an object that was read has been deleted.
	return watched == 0
}

func parentIndex() cache.Indexers {
	return cache.Indexers{parentIndexName: func(o any) ([]string, error) { return []string{indexOf(object.ParentOf(o.(client.Object)))}, nil }}
}

func indexOf(parent object.Parent) string { return parent.Group + "/" + parent.String() }

// trimMetadata keeps an object's version, the labels of its parent, and the labels that mark it with "true". Objects with equal
// labels share one map, which would otherwise take half of their memory.
func (h *Hub) trimMetadata(o any) (any, error) {
	full, isObject := o.(*metav1.PartialObjectMetadata)
	if !isObject {
		return o, nil
	}
	kept := labels.Set{}
	for name, value := range full.Labels {
		if strings.HasPrefix(name, object.LabelPrefix) && name != object.ComponentLabel || value == "true" {
			kept[unique.Make(name).Value()] = unique.Make(value).Value()
		}
	}
	key := kept.String()
	if shared, known := h.labelSets.Get(key); known {
		kept = shared.(labels.Set)
	} else {
		h.labelSets.Add(key, kept)
	}
	return &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
		Namespace: unique.Make(full.Namespace).Value(), Name: full.Name, ResourceVersion: full.ResourceVersion, Labels: kept,
	}}, nil
}
