package rollout

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/windlass-operator/windlass/internal/client/nodepod"
	"github.com/windlass-operator/windlass/pkg/api/nodehealth"
)

// whyStuck explains why one of the pods will not start without help. The result is empty if the pods are only slow.
func (i *Inspector) whyStuck(ctx context.Context, pods []corev1.Pod) (string, error) {
	for _, pod := range pods {
		if pod.DeletionTimestamp != nil {
			continue
		}
		for _, condition := range pod.Status.Conditions {
			if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
				return i.whyUnscheduled(ctx, &pod, condition.Message)
			}
		}
		if fault := i.askNodePod(ctx, &pod); fault != "" {
			return fmt.Sprintf("pod %s: %s", pod.Name, fault), nil
		}
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if cause := whyNotRunning(container); cause != "" {
				return fmt.Sprintf("pod %s: %s", pod.Name, cause), nil
			}
		}
	}
	return "", nil
}

// askNodePod returns the fault that a pod of a hypervisor or network node reports, such as a missing device.
func (i *Inspector) askNodePod(ctx context.Context, pod *corev1.Pod) string {
	if nodepod.Port(pod) == 0 {
		return ""
	}
	// No event tells that the cause has changed.
	i.recheck(unexplainedPoll)
	if answer, err := nodepod.Ask(ctx, pod, nodehealth.ReadyPath); err == nil && answer.Code == nodehealth.Faulty {
		return answer.Text
	}
	return ""
}

func whyNotRunning(container corev1.ContainerStatus) string {
	if last := container.LastTerminationState.Terminated; last != nil && !container.Ready && container.RestartCount > 0 {
		return fmt.Sprintf("container %s keeps ending with %s", container.Name, describeExit(last))
	}
	waiting := container.State.Waiting
	if waiting == nil {
		return ""
	}
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName":
		return fmt.Sprintf("image %s cannot be pulled", container.Image)
	case "CreateContainerConfigError", "CreateContainerError", "RunContainerError":
		return fmt.Sprintf("container %s cannot start: %s", container.Name, waiting.Message)
	}
	return ""
}

func (i *Inspector) whyUnscheduled(ctx context.Context, pod *corev1.Pod, schedulerMessage string) (string, error) {
	if cause, err := i.missingLabels(ctx, pod); cause != "" || err != nil {
		return cause, err
	}
	// The rest of the scheduler's message is about preemption.
	schedulerMessage, _, _ = strings.Cut(schedulerMessage, " preemption:")
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		name := volume.PersistentVolumeClaim.ClaimName
		var claim corev1.PersistentVolumeClaim
		found, err := i.store.Get(ctx, name, &claim)
		switch {
		case err != nil:
			return "", err
		case !found:
			return fmt.Sprintf("claim %s does not exist", name), nil
		case claim.Status.Phase == corev1.ClaimBound:
		case claim.Spec.StorageClassName == nil:
			return fmt.Sprintf("claim %s is not bound: it names no StorageClass, and the cluster has no default one", name), nil
		default:
			return fmt.Sprintf("claim %s of StorageClass %s is not bound: %s", name, *claim.Spec.StorageClassName, schedulerMessage), nil
		}
	}
	return fmt.Sprintf("pod %s cannot be scheduled: %s", pod.Name, schedulerMessage), nil
}

// missingLabels names the scheduling keys of a pod when no node has any.
func (i *Inspector) missingLabels(ctx context.Context, pod *corev1.Pod) (string, error) {
	affinity := pod.Spec.Affinity
	if affinity == nil || affinity.NodeAffinity == nil || affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return "", nil
	}
	terms := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	// The pod of a DaemonSet names its node, and asks for no label.
	if slices.ContainsFunc(terms, func(term corev1.NodeSelectorTerm) bool { return len(term.MatchExpressions) == 0 }) {
		return "", nil
	}
	nodes := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "NodeList"}}
	if err := i.store.List(ctx, nil, nodes); err != nil {
		return "", fmt.Errorf("list the nodes: %w", err)
	}
	var wanted []string
	for _, term := range terms {
		selector := labels.NewSelector()
		for _, e := range term.MatchExpressions {
			requirement, err := labels.NewRequirement(e.Key, selection.Operator(strings.ToLower(string(e.Operator))), e.Values)
			if err != nil {
				return "", nil //nolint:nilerr // Not a scheduling key, so the scheduler's own words will do.
			}
			selector = selector.Add(*requirement)
		}
		if slices.ContainsFunc(nodes.Items, func(node metav1.PartialObjectMetadata) bool { return selector.Matches(labels.Set(node.Labels)) }) {
			return "", nil
		}
		wanted = append(wanted, strings.ReplaceAll(selector.String(), ",", " with "))
	}
	return "no node has any of the labels " + strings.Join(wanted, ", "), nil
}

// The reasons of the Events that the controllers of StatefulSets, DaemonSets and Jobs write.
const (
	failedCreate     = "FailedCreate"
	successfulCreate = "SuccessfulCreate"
)

// Events are not watched, so a missing pod is polled: often while the cause is unknown, and later in case the cause changes.
const (
	unexplainedPoll = 10 * time.Second
	refusedPoll     = time.Minute
)

// refusalPrefix precedes the API server's reason. The prefix has a random pod name, which would change the status each time.
var refusalPrefix = regexp.MustCompile(`^(\(combined from similar events\): )?(Error creating: |(?i:create) .*? failed error: )?` +
	`((?i:pods?) "[^"]*" is (forbidden|invalid): )?`)

// whyNotCreated explains why the API server rejects a pod of owner, such as for Pod Security, an SCC, a quota or a missing
// ServiceAccount. The result is empty if the last attempt did not fail. pods are the owner's existing pods.
func (i *Inspector) whyNotCreated(ctx context.Context, owner metav1.Object, pods []corev1.Pod) (string, error) {
	events, err := i.store.Events(ctx, owner.GetUID())
	if apierrors.IsForbidden(err) {
		// A user-managed Role may not allow listing Events, which must not stop a rollout.
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("list the Events of %s: %w", owner.GetName(), err)
	}
	refusal := lastRefusal(events, pods)
	if refusal == nil {
		i.recheck(unexplainedPoll)
		return "", nil
	}
	i.recheck(refusedPoll)
	return cannotCreate(refusal.Message), nil
}

func cannotCreate(controllerMessage string) string {
	return "cannot create a pod: " + refusalPrefix.ReplaceAllString(controllerMessage, "")
}

// lastRefusal returns the newest FailedCreate Event, unless a pod has been created since. The pods count besides the
// SuccessfulCreate Events, as a controller drops Events after many failures.
func lastRefusal(events []corev1.Event, pods []corev1.Pod) *corev1.Event {
	events = slices.DeleteFunc(events, func(e corev1.Event) bool { return e.Reason != failedCreate && e.Reason != successfulCreate })
	if len(events) == 0 {
		return nil
	}
	last := slices.MaxFunc(events, func(a, b corev1.Event) int {
		// Times are in whole seconds. Within one second, the resource versions have the order.
		return cmp.Or(lastSeen(a).Compare(lastSeen(b)), cmp.Compare(len(a.ResourceVersion), len(b.ResourceVersion)),
			cmp.Compare(a.ResourceVersion, b.ResourceVersion))
	})
	if last.Reason != failedCreate || slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.CreationTimestamp.After(lastSeen(last)) }) {
		return nil
	}
	return &last
}

// lastSeen reads an Event of the core API or of events.k8s.io.
func lastSeen(e corev1.Event) time.Time {
	if e.Series != nil {
		return e.Series.LastObservedTime.Time
	}
	return cmp.Or(e.LastTimestamp.Time, e.EventTime.Time)
}
