package watch

import (
	"context"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// Reader is the client of one reconcile. It records the versions that it reads, so that events for those versions trigger no
// further reconcile. A write through the Reader does trigger a reconcile.
type Reader struct {
	client.Client
	// UsesCopies lets Get answer from the copies of recent reads and writes. The reconcile must watch all that it reads, and must
	// start no Job.
	UsesCopies bool

	hub        *Hub
	subscriber Subscriber

	mutex sync.Mutex
	seen  map[schema.GroupKind]map[client.ObjectKey]versionRead
	wrote bool
}

// Watched returns the metadata of the resource's own objects of a kind from the watch, which may be behind the cluster. synced is
// false while the kind is not watched.
func (r *Reader) Watched(gvk schema.GroupVersionKind) (objects []client.Object, synced bool) {
	w := r.hub.syncedWatch(r.subscriber, Target{GVK: gvk})
	if w == nil {
		return nil, false
	}
	return w.objectsFor(r.subscriber), true
}

// Unchanged reports whether the watch has one of the resource's own objects at exactly this version, and then records the object
// as read. If the watch is behind, its next event triggers another reconcile.
func (r *Reader) Unchanged(gvk schema.GroupVersionKind, name, version string) bool {
	objects, _ := r.Watched(gvk)
	for _, o := range objects {
		if o.GetName() == name && o.GetResourceVersion() == version {
			r.recordRead(gvk.GroupKind(), o)
			return true
		}
	}
	return false
}

// Get implements client.Client.
func (r *Reader) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	gvk, err := r.GroupVersionKindFor(into)
	if err != nil {
		return err
	}
	var version string
	var watched bool
	if r.UsesCopies {
		version, watched = r.hub.watchedVersion(r.subscriber, gvk, key)
	}
	if watched {
		err = r.GetAtLeast(ctx, key, into, version)
	} else {
		err = r.fetch(ctx, copyKey{gvk.GroupKind(), key}, into, options...)
	}
	if err == nil {
		r.recordRead(gvk.GroupKind(), into)
	} else {
		r.recordVersion(gvk.GroupKind(), versionRead{key: key})
	}
	return err
}

// GetAtLeast is Get for a caller that has its own watch on the object. version is from that watch, and is empty if the watch has
// no such object. The read triggers no reconcile.
func (r *Reader) GetAtLeast(ctx context.Context, key client.ObjectKey, into client.Object, version string) error {
	gvk, err := r.GroupVersionKindFor(into)
	if err != nil {
		return err
	}
	at := copyKey{gvk.GroupKind(), key}
	switch copied, valid := r.hub.copies.get(at, parseVersion(version)); {
	case !valid || !r.UsesCopies:
	case copied == nil:
		resource, _ := meta.UnsafeGuessKindToResource(gvk)
		return apierrors.NewNotFound(resource.GroupResource(), key.Name)
	case copyInto(copied, into):
		return nil
	}
	return r.fetch(ctx, at, into)
}

// fetch reads from the API server.
func (r *Reader) fetch(ctx context.Context, key copyKey, into client.Object, options ...client.GetOption) error {
	if !r.UsesCopies {
		return r.Client.Get(ctx, key.ObjectKey, into, options...)
	}
	s := r.hub.copies.begin(key, false)
	err := r.Client.Get(ctx, key.ObjectKey, into, options...)
	if err == nil {
		r.hub.copies.endRead(key, s, into)
	} else if apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) {
		r.hub.copies.endRead(key, s, nil)
	}
	return err
}

// List implements client.Client.
func (r *Reader) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	gvk, err := r.GroupVersionKindFor(into)
	if err == nil {
		err = r.Client.List(ctx, into, options...)
	}
	if err != nil {
		return err
	}
	kind := schema.GroupKind{Group: gvk.Group, Kind: strings.TrimSuffix(gvk.Kind, "List")}
	return meta.EachListItem(into, func(item runtime.Object) error {
		r.recordRead(kind, item.(client.Object))
		return nil
	})
}

func (r *Reader) recordRead(kind schema.GroupKind, o client.Object) {
	r.recordVersion(kind, versionRead{client.ObjectKeyFromObject(o), versionNumber(o), object.ParentOf(o) == r.subscriber.Parent})
}

// recordVersion keeps the first version that was read of an object, because the reconcile may have acted on that version.
func (r *Reader) recordVersion(kind schema.GroupKind, v versionRead) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.seen[kind] == nil {
		r.seen[kind] = map[client.ObjectKey]versionRead{}
	}
	if _, known := r.seen[kind][v.key]; !known {
		r.seen[kind][v.key] = v
	}
}

func (r *Reader) versionsByKind() map[schema.GroupKind]versions {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	byKind := map[schema.GroupKind]versions{}
	for kind, seen := range r.seen {
		byKind[kind] = versionsOf(seen)
	}
	return byKind
}
