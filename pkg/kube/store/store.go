// Package store reads and writes the objects of one namespace, in a cluster or in memory.
package store

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// Reader reads the objects of one namespace, and cluster-scoped objects.
type Reader interface {
	// Get reports whether the object exists. The result is false if the cluster does not serve the kind.
	Get(ctx context.Context, name string, into client.Object) (bool, error)
	// List finds the objects with all of the labels.
	List(ctx context.Context, labels map[string]string, into client.ObjectList) error
}

// Store is a Reader that can also write.
type Store interface {
	Reader
	// Save creates an object, or updates an object from Get. The update fails if the object has changed since.
	Save(ctx context.Context, o client.Object) error
}

const pageSize = 200

// Cluster is a namespace of a real cluster. With an uncached client it sees every write that came before.
type Cluster struct {
	Client    client.Client
	Namespace string
	// OnGet, if set, is called for each object that was requested. found is nil if the object is missing.
	OnGet func(gvk schema.GroupVersionKind, name string, found client.Object)
	// OnSave, if set, is called for each object that was saved.
	OnSave func(gvk schema.GroupVersionKind, saved client.Object)
	// OnList, if set, may shrink each listed object before the next page is read.
	OnList func(listed client.Object)
}

// Get implements Reader.
func (c *Cluster) Get(ctx context.Context, name string, into client.Object) (bool, error) {
	gvk, err := apiutil.GVKForObject(into, scheme.Scheme)
	if err != nil {
		return false, err
	}
	err = c.Client.Get(ctx, client.ObjectKey{Namespace: c.Namespace, Name: name}, into)
	switch {
	case IsKindNotServed(err):
		return false, nil
	case apierrors.IsNotFound(err):
		into = nil
	case err != nil:
		return false, fmt.Errorf("read %s %s: %w", gvk.Kind, name, err)
	}
	if c.OnGet != nil {
		c.OnGet(gvk, name, into)
	}
	return into != nil, nil
}

// List implements Reader.
func (c *Cluster) List(ctx context.Context, set map[string]string, into client.ObjectList) error {
	return c.list(ctx, into, client.MatchingLabels(set))
}

// Select is List for any selector.
func (c *Cluster) Select(ctx context.Context, selector labels.Selector, into client.ObjectList) error {
	return c.list(ctx, into, client.MatchingLabelsSelector{Selector: selector})
}

// Events returns the Events about one object.
func (c *Cluster) Events(ctx context.Context, about types.UID) ([]corev1.Event, error) {
	var events corev1.EventList
	err := c.list(ctx, &events, client.MatchingFields{"involvedObject.uid": string(about)})
	return events.Items, err
}

func (c *Cluster) list(ctx context.Context, into client.ObjectList, selector client.ListOption) error {
	var items []runtime.Object
	for next := ""; ; {
		page := into.DeepCopyObject().(client.ObjectList)
		if err := c.Client.List(ctx, page, client.InNamespace(c.Namespace), selector, client.Limit(pageSize), client.Continue(next)); err != nil {
			return err
		}
		err := meta.EachListItem(page, func(item runtime.Object) error {
			// managedFields take half of an object's memory. An update that omits them leaves them unchanged.
			item.(client.Object).SetManagedFields(nil)
			if c.OnList != nil {
				c.OnList(item.(client.Object))
			}
			items = append(items, item)
			return nil
		})
		if err != nil {
			return err
		}
		if next = page.GetContinue(); next == "" {
			return meta.SetList(into, items)
		}
	}
}

// Save implements Store.
func (c *Cluster) Save(ctx context.Context, o client.Object) error {
	gvk, err := apiutil.GVKForObject(o, scheme.Scheme)
	if err != nil {
		return err
	}
	o.SetNamespace(c.Namespace)
	if o.GetResourceVersion() == "" {
		err = c.Client.Create(ctx, o)
	} else {
		err = c.Client.Update(ctx, o)
	}
	if err != nil {
		return fmt.Errorf("write %s %s: %w", gvk.Kind, o.GetName(), err)
	}
	if c.OnSave != nil {
		c.OnSave(gvk, o)
	}
	return nil
}

// IsKindNotServed reports whether err says that the cluster does not serve a kind, or no longer does.
func IsKindNotServed(err error) bool {
	return meta.IsNoMatchError(err) || (apierrors.IsNotFound(err) && apierrors.IsUnexpectedServerError(err))
}
