package nodes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/internal/client/nodepod"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// podOf returns the node's pod of a component.
func (r *drainReconcile) podOf(ctx context.Context, component string) (*corev1.Pod, error) {
	pods, err := r.Pods(ctx)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Labels[object.ComponentLabel] == component })
	if at < 0 {
		return nil, fmt.Errorf("the node has no pod of the component %s", component)
	}
	return &pods[at], nil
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
