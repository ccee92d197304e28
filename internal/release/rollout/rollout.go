// Package rollout reports whether workloads, Jobs and nested resources have rolled out, and the root cause if they have not.
package rollout

import (
	"context"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/windlass-operator/windlass/hooks/waves"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// Cluster is the namespace of a resource.
type Cluster interface {
	store.Reader
	// Events returns the Events about one object.
	Events(ctx context.Context, about types.UID) ([]corev1.Event, error)
}

// Inspector checks the workloads and Jobs of one resource against its pods.
type Inspector struct {
	store   Cluster
	pods    []corev1.Pod
	recheck func(after time.Duration)
}

// NewInspector takes the resource's pods. Read the workloads first, or a workload could look rolled out while one of its old pods
// is missing. recheck schedules another reconcile.
func NewInspector(from Cluster, pods []corev1.Pod, recheck func(after time.Duration)) *Inspector {
	return &Inspector{store: from, pods: pods, recheck: recheck}
}

// Pod returns one of the resource's pods, or nil.
func (i *Inspector) Pod(name string) *corev1.Pod {
	if at := slices.IndexFunc(i.pods, func(pod corev1.Pod) bool { return pod.Name == name }); at >= 0 {
		return &i.pods[at]
	}
	return nil
}

// workload has the fields that Deployments, StatefulSets and DaemonSets report their progress in.
type workload struct {
	Spec struct {
		Replicas *int32               `json:"replicas"`
		Selector metav1.LabelSelector `json:"selector"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration int64                        `json:"observedGeneration"`
		Replicas           int32                        `json:"replicas"`
		UpdatedReplicas    int32                        `json:"updatedReplicas"`
		AvailableReplicas  int32                        `json:"availableReplicas"`
		Conditions         []appsv1.DeploymentCondition `json:"conditions"`

		DesiredNumberScheduled int32 `json:"desiredNumberScheduled"`
		CurrentNumberScheduled int32 `json:"currentNumberScheduled"`
		UpdatedNumberScheduled int32 `json:"updatedNumberScheduled"`
		NumberAvailable        int32 `json:"numberAvailable"`
	} `json:"status"`
}

// Progress counts a workload's pods.
type Progress struct {
	Wanted, Existing, Updated, Available int32
}

// Complete reports whether all wanted pods are updated and available, and no other one is counted.
func (p Progress) Complete() bool { return p == Progress{p.Wanted, p.Wanted, p.Wanted, p.Wanted} }

// ProgressOf reads the counts of a live workload.
func ProgressOf(live *object.Object) Progress {
	w, err := object.As[workload](live)
	if err != nil {
		return Progress{}
	}
	s := w.Status
	if live.GetKind() == "DaemonSet" {
		return Progress{s.DesiredNumberScheduled, s.CurrentNumberScheduled, s.UpdatedNumberScheduled, s.NumberAvailable}
	}
	return Progress{ptr.Deref(w.Spec.Replicas, 1), s.Replicas, s.UpdatedReplicas, s.AvailableReplicas}
}

// Workload is done once a workload has rolled out: all its pods are new and available, and the old pods are gone.
func (i *Inspector) Workload(ctx context.Context, live *object.Object) (outcome.Outcome, error) {
	key := object.KeyOf(live)
	w, err := object.As[workload](live)
	if err != nil {
		return outcome.Done(), err
	}
	if w.Status.ObservedGeneration < live.GetGeneration() {
		return outcome.Progressing("%s is starting to roll out", key), nil
	}
	pods := slices.DeleteFunc(i.podsOf(live), finished)
	if p := ProgressOf(live); !p.Complete() {
		for _, condition := range w.Status.Conditions {
			if condition.Type == appsv1.DeploymentReplicaFailure && condition.Status == corev1.ConditionTrue {
				if condition.Reason == failedCreate {
					condition.Message = cannotCreate(condition.Message)
				}
				return outcome.Waiting("%s: %s", key, condition.Message), nil
			}
		}
		cause, err := i.whyStuck(ctx, pods)
		// Only a Deployment has the condition above.
		if cause == "" && err == nil && len(pods) < int(p.Wanted) && key.Kind != "Deployment" {
			cause, err = i.whyNotCreated(ctx, live, pods)
		}
		if cause != "" || err != nil {
			return outcome.Waiting("%s: %s", key, cause), err
		}
		return outcome.Progressing("%s: %d of %d pods are updated, %d available", key, p.Updated, p.Wanted, p.Available), nil
	}
	for _, pod := range pods {
		if pod.DeletionTimestamp != nil {
			return outcome.Progressing("%s: old pod %s is terminating", key, pod.Name), nil
		}
	}
	return outcome.Done(), nil
}

// PodTemplate returns the pod template of a workload, without copying it.
func PodTemplate(workload *object.Object) any {
	template, _, _ := unstructured.NestedFieldNoCopy(workload.Object, "spec", "template")
	return template
}

// Nested returns the health of a nested resource.
func Nested(live *object.Object) waves.Health {
	key, s := object.KeyOf(live), status.Of(live)
	ready := s.Condition(status.Ready)
	revision := object.Annotation(live, annotation.PasswordRevision)
	oldPassword := revision != "" && revision != s.PasswordRevision
	switch {
	case (s.ObservedGeneration < live.GetGeneration() || oldPassword) && status.IsPaused(live):
		return waves.Health{Outcome: outcome.Waiting("%s is paused", key)}
	case s.ObservedGeneration < live.GetGeneration():
		return waves.Health{Outcome: outcome.Progressing("%s has not been reconciled yet", key)}
	case s.Is(status.Ready) && oldPassword:
		return waves.Health{Outcome: outcome.Progressing("%s has not set its new password yet", key)}
	case s.Is(status.Ready):
		return waves.Health{}
	}
	if path := object.Annotation(live, annotation.SpecPath); path != "" && outcome.Reason(ready.Reason) == outcome.ConfigurationInvalid {
		// Users edit the parent, so name the parent's field.
		ready.Message = strings.ReplaceAll("\n"+ready.Message, "\nspec.", "\n"+path+".")[1:]
	}
	o := outcome.Waiting("%s: %s", key, ready.Message)
	if reason := outcome.Reason(ready.Reason); reason == outcome.InProgress || reason == outcome.ConfigurationInvalid {
		o.Reason = reason
	}
	return waves.Health{Outcome: o, Serving: s.Is(status.Available) && !oldPassword}
}

// Leftover names a pod that still runs although its Job is over, or its workload is in none of the sets.
func (i *Inspector) Leftover(sets ...object.Set) outcome.Outcome {
	claimed := map[string]bool{}
	for _, set := range sets {
		for _, o := range set {
			for _, pod := range i.podsOf(o) {
				claimed[pod.Name] = true
			}
		}
	}
	for _, pod := range i.pods {
		owner := metav1.GetControllerOf(&pod)
		ofCronJob := owner != nil && owner.Kind == "Job" && pod.Labels[annotation.RunLabel] == ""
		if !claimed[pod.Name] && !finished(pod) && !ofCronJob {
			return outcome.Progressing("old pod %s is still running", pod.Name)
		}
	}
	return outcome.Done()
}

func (i *Inspector) podsOf(o *object.Object) []corev1.Pod {
	if !object.IsWorkload(o) {
		return nil
	}
	w, err := object.As[workload](o)
	if err != nil {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(&w.Spec.Selector)
	if err != nil {
		return nil
	}
	return i.matching(selector)
}

func (i *Inspector) matching(selector labels.Selector) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(i.pods), func(pod corev1.Pod) bool { return !selector.Matches(labels.Set(pod.Labels)) })
}

func finished(pod corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}
