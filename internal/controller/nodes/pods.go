package nodes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/windlass-operator/windlass/internal/client/nodepod"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// podOf returns the node's pod of a component.
func (r *drainReconcile) podOf(ctx context.Context, component string) (*corev1.Pod, error) {
	var pods corev1.PodList
	if err := r.Store.List(ctx, labels.Merge(r.Parent().Labels(), labels.Set{object.ComponentLabel: component}), &pods); err != nil {
		return nil, err
	}
	if len(pods.Items) == 0 {
		return nil, fmt.Errorf("the node has no pod of the component %s", component)
	}
	return &pods.Items[0], nil
}

// askPod reads a JSON answer from a node's pod.
func askPod(ctx context.Context, pod *corev1.Pod, path string, into any) error {
	answer, err := nodepod.Ask(ctx, pod, path)
	if err != nil {
		return err
	}
	if answer.Code != http.StatusOK {
		return errors.New(answer.Text)
	}
	return json.Unmarshal([]byte(answer.Text), into)
}
