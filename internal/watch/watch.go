// Package watch wakes a resource when something that its last reconcile looked at changes.
//
// The operator's own objects share one watch a kind, filtered by label. Any other object, such as a user's Secret, is
// watched by name. Only metadata is received, so the operator holds no content and nothing that it has no use for.
package watch

import (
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

	"github.com/windlass-operator/windlass/internal/object"
)

// Target is what to watch: one object, or with no name the subscriber's own objects of a kind.
type Target struct {
	GVK  schema.GroupVersionKind
	Name string
}

// Subscriber is a resource. One with no namespace has its objects in any.
type Subscriber struct {
	Namespace string
	Parent    object.Parent
}

// source is one watch on the API server.
type source struct {
	resource        schema.GroupVersionResource
	namespace, name string
}

type running struct {
	stop        context.CancelFunc
	subscribers map[Subscriber]func()
}

// Hub runs the watches of all controllers, each for as long as it has a subscriber.
type Hub struct {
	ctx    context.Context //nolint:containedctx // Watches outlive the reconcile that starts them.
	client metadata.Interface
	mapper meta.RESTMapper
	// clusterWide lets one watch serve all namespaces.
	clusterWide bool

	mutex      sync.Mutex
	sources    map[source]*running
	subscribed map[Subscriber]map[source]bool
}

// NewHub returns a hub whose watches end with ctx.
func NewHub(ctx context.Context, client metadata.Interface, mapper meta.RESTMapper, clusterWide bool) *Hub {
	return &Hub{
		ctx: ctx, client: client, mapper: mapper, clusterWide: clusterWide,
		sources: map[source]*running{}, subscribed: map[Subscriber]map[source]bool{},
	}
}

// Subscribe replaces what a resource watches. Each new target wakes it once, since the object may have changed between
// being read and being watched.
func (h *Hub) Subscribe(who Subscriber, targets map[Target]bool, wake func()) {
	wanted := map[source]bool{}
	for target := range targets {
		// A kind that is not served has no objects to watch.
		if mapping, err := h.mapper.RESTMapping(target.GVK.GroupKind(), target.GVK.Version); err == nil {
			s := source{resource: mapping.Resource, namespace: who.Namespace, name: target.Name}
			if mapping.Scope.Name() == meta.RESTScopeNameRoot || (target.Name == "" && h.clusterWide) {
				s.namespace = metav1.NamespaceAll
			}
			wanted[s] = true
		}
	}

	h.mutex.Lock()
	defer h.mutex.Unlock()
	before := h.subscribed[who]
	for s := range wanted {
		if h.sources[s] == nil {
			h.sources[s] = h.start(s)
		} else if !before[s] {
			wake()
		}
		h.sources[s].subscribers[who] = wake
	}
	for s := range before {
		if r := h.sources[s]; !wanted[s] {
			if delete(r.subscribers, who); len(r.subscribers) == 0 {
				r.stop()
				delete(h.sources, s)
			}
		}
	}
	h.subscribed[who] = wanted
	if len(wanted) == 0 {
		delete(h.subscribed, who)
	}
}

func (h *Hub) start(s source) *running {
	ctx, stop := context.WithCancel(h.ctx)
	r := &running{stop: stop, subscribers: map[Subscriber]func(){}}
	informer := metadatainformer.NewFilteredMetadataInformer(h.client, s.resource, s.namespace, 0, cache.Indexers{},
		func(options *metav1.ListOptions) {
			if s.name == "" {
				options.LabelSelector = object.ParentPluralLabel
			} else {
				options.FieldSelector = fields.OneTermEqualSelector("metadata.name", s.name).String()
			}
		}).Informer()
	changed := func(o any) {
		if tombstone, ok := o.(cache.DeletedFinalStateUnknown); ok {
			o = tombstone.Obj
		}
		if accessor, err := meta.Accessor(o); err == nil && s.name == "" {
			h.wake(r, &Subscriber{accessor.GetNamespace(), object.ParentOf(accessor)})
		} else {
			h.wake(r, nil)
		}
	}
	// Both fail only for an informer that has been started or stopped.
	_ = informer.SetTransform(dropBulk)
	_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    changed,
		UpdateFunc: func(before, after any) { changed(before); changed(after) },
		DeleteFunc: changed,
	})
	go informer.RunWithContext(ctx)
	go func() {
		if cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
			h.wake(r, nil)
		}
	}()
	return r
}

// wake calls one subscriber, or all of them for nil.
func (h *Hub) wake(r *running, only *Subscriber) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if only != nil {
		for _, who := range slices.Compact([]Subscriber{*only, {Parent: only.Parent}}) {
			if wake := r.subscribers[who]; wake != nil {
				wake()
			}
		}
		return
	}
	for _, wake := range r.subscribers {
		wake()
	}
}

// dropBulk also drops the annotation in which kubectl keeps a copy of an applied Secret.
func dropBulk(o any) (any, error) {
	if accessor, err := meta.Accessor(o); err == nil {
		accessor.SetManagedFields(nil)
		accessor.SetAnnotations(nil)
	}
	return o, nil
}
