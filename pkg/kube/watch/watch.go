// Package watch triggers a reconcile of a resource when an object that its last reconcile depended on changes.
//
// The operator's own objects share one watch per kind, filtered by label. Any other object, such as a user's Secret, is watched
// by name. Only metadata is received, so the operator caches no unrelated objects.
package watch

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/tools/cache"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// All as a target's name selects every object of the kind, whoever created the object.
const All = "*"

// Target is what to watch: one object, or with no name the subscriber's own objects of a kind.
type Target struct {
	GVK  schema.GroupVersionKind
	Name string
	// HasParent says that the named object has a parent's labels, so that it needs no watch of its own on the API server.
	HasParent bool
	// Selector limits All to the objects that match.
	Selector string
}

// Subscriber is a resource. A cluster-scoped resource has no namespace, and its objects may be in any namespace.
type Subscriber struct {
	Namespace string
	Parent    object.Parent
}

// source is one watch on the API server, or with hasParent one object in the watch on all objects with a parent.
type source struct {
	kind            schema.GroupKind
	resource        schema.GroupVersionResource
	namespace, name string
	hasParent       bool
	selector        string
}

const parentIndexName = "parent"

// maxLabelSets covers the resources of a few thousand nodes.
const maxLabelSets = 8192

type activeWatch struct {
	source
	informer cache.SharedIndexInformer
	stop     context.CancelFunc
	// subscribers has the objects of the watch's kind that each subscriber's last reconcile has read.
	subscribers map[*subscription]versions
	// base is the watch whose informer a source with hasParent uses, and parts counts such users of this watch.
	base  *activeWatch
	parts int
}

type subscription struct {
	Subscriber
	enqueue func()
	watches []*activeWatch
	// eventsDuringReconcile has the watches that had an event during the running reconcile. It is nil between reconciles.
	eventsDuringReconcile map[*activeWatch]bool
}

// Hub runs the watches of all controllers. A watch stops when its last subscriber leaves.
type Hub struct {
	ctx    context.Context //nolint:containedctx // Watches outlive the reconcile that starts them.
	client metadata.Interface
	mapper meta.RESTMapper
	// clusterWide lets one watch serve all namespaces.
	clusterWide bool
	copies      copies
	labelSets   *lru.Cache
	// mappings has the last RESTMapping of each kind that has been watched. Asking the mapper for each read would be slow.
	mappings sync.Map

	mutex         sync.Mutex
	watches       map[source]*activeWatch
	subscriptions map[Subscriber]*subscription
}

// NewHub returns a hub whose watches end with ctx.
func NewHub(ctx context.Context, client metadata.Interface, mapper meta.RESTMapper, clusterWide bool) *Hub {
	return &Hub{
		ctx: ctx, client: client, mapper: mapper, clusterWide: clusterWide, copies: copies{slots: lru.New(maxCopies)},
		labelSets: lru.New(maxLabelSets), watches: map[source]*activeWatch{}, subscriptions: map[Subscriber]*subscription{},
	}
}

// Begin starts a reconcile, which must read through the returned Reader. Events are deferred until Subscribe or End.
func (h *Hub) Begin(subscriber Subscriber, c client.Client) *Reader {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if sub := h.subscriptions[subscriber]; sub != nil {
		sub.eventsDuringReconcile = map[*activeWatch]bool{}
	}
	return &Reader{Client: c, hub: h, subscriber: subscriber, seen: map[schema.GroupKind]map[client.ObjectKey]versionRead{}}
}

// End ends a reconcile. If Subscribe was not called, the resource keeps its watches, and any event enqueues the resource.
func (h *Hub) End(reader *Reader) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if sub := h.subscriptions[reader.subscriber]; sub != nil && sub.eventsDuringReconcile != nil {
		if len(sub.eventsDuringReconcile) > 0 {
			sub.enqueue()
		}
		for _, w := range sub.watches {
			w.subscribers[sub] = nil
		}
		sub.eventsDuringReconcile = nil
	}
}

// Subscribe replaces what a resource watches. enqueue is called when a target differs from what the reconcile has read.
func (h *Hub) Subscribe(reader *Reader, targets map[Target]bool, enqueue func()) {
	subscriber, seen, byKind := reader.subscriber, map[source]versions{}, reader.versionsByKind()
	for target := range targets {
		if mapping, err := h.mapper.RESTMapping(target.GVK.GroupKind(), target.GVK.Version); err == nil {
			h.mappings.Store(target.GVK, mapping)
			seen[h.sourceOf(subscriber, target, mapping)] = byKind[target.GVK.GroupKind()]
		}
	}

	h.mutex.Lock()
	defer h.mutex.Unlock()
	sub := cmp.Or(h.subscriptions[subscriber], &subscription{Subscriber: subscriber})
	before := *sub
	sub.enqueue, sub.watches, sub.eventsDuringReconcile = enqueue, make([]*activeWatch, 0, len(seen)), nil
	for s, read := range seen {
		w := h.ensure(s)
		sub.watches = append(sub.watches, w)
		_, watched := w.subscribers[sub]
		if w.subscribers[sub] = read; !watched || before.eventsDuringReconcile[w] {
			w.enqueueIfStale(sub)
		}
	}
	for _, w := range before.watches {
		if _, wanted := seen[w.source]; !wanted {
			delete(w.subscribers, sub)
			h.stopIfUnused(w)
		}
	}
	if h.subscriptions[subscriber] = sub; len(seen) == 0 {
		delete(h.subscriptions, subscriber)
	} else if reader.wrote {
		// A write may have been undone already, which no comparison of versions would show.
		enqueue()
	}
}

func (h *Hub) sourceOf(subscriber Subscriber, target Target, mapping *meta.RESTMapping) source {
	s := source{kind: target.GVK.GroupKind(), resource: mapping.Resource, namespace: subscriber.Namespace, name: target.Name}
	s.hasParent, s.selector = target.HasParent, target.Selector
	if mapping.Scope.Name() == meta.RESTScopeNameRoot || (target.Name == "" && h.clusterWide) {
		s.namespace = metav1.NamespaceAll
	}
	return s
}

// syncedWatch returns nil for a target that is not watched yet.
func (h *Hub) syncedWatch(subscriber Subscriber, target Target) *activeWatch {
	mapping, known := h.mappings.Load(target.GVK)
	if !known {
		return nil
	}
	h.mutex.Lock()
	w := h.watches[h.sourceOf(subscriber, target, mapping.(*meta.RESTMapping))]
	h.mutex.Unlock()
	if w == nil || !w.informer.HasSynced() {
		return nil
	}
	return w
}

// watchedVersion returns the version that the watches show of an object, or "" if they show that it does not exist.
func (h *Hub) watchedVersion(subscriber Subscriber, gvk schema.GroupVersionKind, key client.ObjectKey) (version string, watched bool) {
	if key.Namespace != subscriber.Namespace {
		return "", false
	}
	var labelled client.Object
	if w := h.syncedWatch(subscriber, Target{GVK: gvk}); w != nil {
		if labelled = w.find(key); labelled != nil {
			version = labelled.GetResourceVersion()
		}
	}
	w := h.syncedWatch(subscriber, Target{GVK: gvk, Name: key.Name})
	if w == nil {
		return version, labelled != nil
	}
	byName := ""
	if objects := w.objectsFor(subscriber); len(objects) > 0 {
		byName = objects[0].GetResourceVersion()
	}
	// Either watch may have triggered the reconcile, so the two must agree.
	return byName, labelled == nil || byName == version
}

func (h *Hub) ensure(s source) *activeWatch {
	switch {
	case h.watches[s] != nil:
	case s.hasParent:
		all := source{kind: s.kind, resource: s.resource, namespace: s.namespace}
		if h.clusterWide {
			all.namespace = metav1.NamespaceAll
		}
		base := h.ensure(all)
		base.parts++
		h.watches[s] = &activeWatch{source: s, informer: base.informer, base: base, subscribers: map[*subscription]versions{}}
	default:
		h.watches[s] = h.start(s)
	}
	return h.watches[s]
}

func (h *Hub) stopIfUnused(w *activeWatch) {
	if len(w.subscribers)+w.parts > 0 {
		return
	}
	delete(h.watches, w.source)
	if w.base == nil {
		w.stop()
		return
	}
	w.base.parts--
	h.stopIfUnused(w.base)
}

func (h *Hub) start(s source) *activeWatch {
	ctx, stop := context.WithCancel(h.ctx)
	informer := metadatainformer.NewFilteredMetadataInformer(h.client, s.resource, s.namespace, 0, parentIndex(),
		func(options *metav1.ListOptions) {
			switch s.name {
			case "":
				options.LabelSelector = object.ParentPluralLabel
			case All:
				options.LabelSelector = s.selector
			default:
				options.FieldSelector = fields.OneTermEqualSelector("metadata.name", s.name).String()
			}
		}).Informer()
	w := &activeWatch{source: s, informer: informer, stop: stop, subscribers: map[*subscription]versions{}}
	changed := func(o any) {
		if tombstone, ok := o.(cache.DeletedFinalStateUnknown); ok {
			o = tombstone.Obj
		}
		if known, ok := o.(client.Object); ok && s.name == "" {
			h.notifyOf(w, known)
		} else {
			h.notifyAll(w)
		}
	}
	// Both calls fail only for an informer that has been started or stopped.
	_ = informer.SetTransform(h.trimMetadata)
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(o any, listed bool) {
			if !listed {
				changed(o)
			}
		},
		UpdateFunc: func(before, after any) { changed(before); changed(after) },
		DeleteFunc: changed,
	})
	go informer.RunWithContext(ctx)
	go func() {
		if cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
			h.notifyAll(w)
		}
	}()
	return w
}

// notifyAll passes an event to all subscribers of a watch and of its parts.
func (h *Hub) notifyAll(w *activeWatch) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	w.enqueueAllIfStale()
	if w.parts == 0 {
		return
	}
	for _, part := range h.watches {
		if part.base == w {
			part.enqueueAllIfStale()
		}
	}
}

// notifyOf passes an event of the watch on all objects with a parent to that parent, and to those who have read the object.
func (h *Hub) notifyOf(w *activeWatch, o client.Object) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	parent := object.ParentOf(o)
	for _, subscriber := range slices.Compact([]Subscriber{{o.GetNamespace(), parent}, {Parent: parent}}) {
		sub := h.subscriptions[subscriber]
		if _, subscribed := w.subscribers[sub]; subscribed {
			w.enqueueIfStale(sub)
		}
	}
	if part := h.watches[source{kind: w.kind, resource: w.resource, namespace: o.GetNamespace(), name: o.GetName(), hasParent: true}]; part != nil {
		part.enqueueAllIfStale()
	}
}
