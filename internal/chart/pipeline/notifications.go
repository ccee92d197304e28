package pipeline

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// NotificationsConfigMap names the ConfigMap in which a chart that reads notifications says where to send them.
func NotificationsConfigMap(chart string) string { return chart + "-notifications" }

// addNotificationsDestination sets the value windlass.notifications, if the reader that annotation.Notifies names is in the namespace.
func addNotificationsDestination(ctx context.Context, kind *catalog.Kind, from store.Reader, values map[string]any) error {
	reader := kind.Chart.Metadata.Annotations[annotation.Notifies]
	if reader == "" || from == nil {
		return nil
	}
	var published corev1.ConfigMap
	if _, err := from.Get(ctx, NotificationsConfigMap(reader), &published); err != nil {
		return fmt.Errorf("read where %s takes notifications: %w", reader, err)
	}
	// A ConfigMap without a parent is the user's own, and has this name by chance.
	if len(published.Data) == 0 || object.ParentOf(&published) == (object.Parent{}) {
		return nil
	}
	added, _ := values["windlass"].(map[string]any)
	added["notifications"] = map[string]any{
		"server": published.Data["server"], "virtualHost": published.Data["virtualHost"], "topic": published.Data["topic"],
	}
	return nil
}
