package preview

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// readingOrder ranks a resource after those whose ConfigMaps it reads: its Keystone, and the reader of its notifications.
func (p Previewer) readingOrder(r *Resource) (rank int) {
	if stringField(r.Object, "spec.keystoneRef.name") == "" {
		return 0
	}
	// The limit ends the loop if users' charts notify each other.
	for kind := p.kindOf(r.Object); kind != nil && rank < len(p.Pipeline.Catalog.Kinds); kind = p.notifiedBy(kind) {
		rank++
	}
	return rank
}

// notifiedBy returns the kind that reads the notifications of a kind, or nil.
func (p Previewer) notifiedBy(sender *catalog.Kind) *catalog.Kind {
	if sender.Chart == nil || sender.Chart.Metadata.Annotations[annotation.Notifies] == "" {
		return nil
	}
	kinds := p.Pipeline.Catalog.Kinds
	at := slices.IndexFunc(kinds, func(kind *catalog.Kind) bool {
		return kind.Chart != nil && kind.Chart.Metadata.Name == sender.Chart.Metadata.Annotations[annotation.Notifies]
	})
	if at < 0 {
		return nil
	}
	return kinds[at]
}

// emptyRemovedConfigMaps stops the notifications to a reader that a plan removes from its Cloud, or that no longer publishes its
// ConfigMap.
func (p Previewer) emptyRemovedConfigMaps(ctx context.Context, n *namespaceState, r *Resource) error {
	for _, kind := range p.Pipeline.Catalog.Kinds {
		if kind.Chart == nil {
			continue
		}
		empty := &corev1.ConfigMap{}
		empty.Name = pipeline.NotificationsConfigMap(kind.Chart.Metadata.Name)
		removes := func(o ObjectChange) bool {
			return o.Change == Removed && (o.Kind == kind.Name || o.Kind == "ConfigMap" && o.Name == empty.Name)
		}
		if slices.ContainsFunc(r.plan.Objects, removes) {
			n.dataChanged = true
			if err := n.store.Save(ctx, empty); err != nil {
				return err
			}
		}
	}
	return nil
}

// saveConfigMaps lets the other resources of the namespace read the ConfigMaps among the rendered objects.
func (n *namespaceState) saveConfigMaps(ctx context.Context, rendered object.Set) error {
	for _, o := range rendered.Sorted() {
		if o.GetKind() != "ConfigMap" {
			continue
		}
		next, err := object.As[corev1.ConfigMap](o)
		if err != nil {
			return err
		}
		var present corev1.ConfigMap
		if _, err := n.store.Get(ctx, o.GetName(), &present); err != nil {
			return err
		}
		if maps.Equal(present.Data, next.Data) {
			continue
		}
		n.dataChanged = true
		if err := n.store.Save(ctx, next); err != nil {
			return err
		}
	}
	return nil
}
