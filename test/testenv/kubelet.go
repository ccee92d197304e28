package testenv

import (
	"context"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// PodBehavior is how a pod behaves under the stand-in kubelet. With the zero value a Job's pod succeeds, any other pod becomes ready,
// and a deleted pod is removed at once.
type PodBehavior struct {
	// Unschedulable and NoImage keep the pod pending.
	Unschedulable, NoImage bool
	// Stalls keeps the pod running, neither ready nor finished.
	Stalls bool
	// FailsWith is the log of a Job's pod that fails.
	FailsWith string
	// TerminationMessage is the termination message of a Job's pod that succeeds.
	TerminationMessage string
	// StaysTerminating keeps the pod terminating when it is deleted.
	StaysTerminating bool
}

// Pod is what a test needs to know of a pod.
type Pod struct {
	Name string
	// Component is the pod's component label, and Job is the name that its Job has in the chart.
	Component, Job string
	Image          string
}

// Started is a pod that has started, with the others that were running or terminating then.
type Started struct {
	Pod
	Beside []Pod
}

// Pods is the stand-in kubelet's part for one namespace.
type Pods struct {
	kubelet   *kubelet
	namespace string
	behavior  func(Pod) PodBehavior
	started   []Started
	// seen is nil if starts are not recorded.
	seen map[types.UID]bool
}

// StopRecording ends the list of started pods, whose size grows with the square of the number of pods.
func (p *Pods) StopRecording() {
	p.kubelet.mutex.Lock()
	defer p.kubelet.mutex.Unlock()
	p.seen = nil
}

// SetBehavior sets the behaviour of every pod, present or future. nil restores the default.
func (p *Pods) SetBehavior(behavior func(Pod) PodBehavior) {
	p.kubelet.mutex.Lock()
	p.behavior = behavior
	p.kubelet.mutex.Unlock()
	pods, _ := p.kubelet.lister.Pods(p.namespace).List(labels.Everything())
	for _, pod := range pods {
		p.kubelet.sync(pod)
	}
}

// Started lists the pods that have started, in order.
func (p *Pods) Started() []Started {
	p.kubelet.mutex.Lock()
	defer p.kubelet.mutex.Unlock()
	return slices.Clone(p.started)
}

// Jobs names the Job of each pod that has started for one, in order.
func (p *Pods) Jobs() []string {
	var jobs []string
	for _, pod := range p.Started() {
		if pod.Job != "" {
			jobs = append(jobs, pod.Job)
		}
	}
	return jobs
}

const lingerFinalizer = "test.windlass.dev/linger"

type kubelet struct {
	ctx    context.Context //nolint:containedctx // The life of the cluster.
	client kubernetes.Interface
	lister listers.PodLister

	mutex      sync.Mutex
	namespaces map[string]*Pods
}

func startKubelet(ctx context.Context, config *rest.Config) (*kubelet, error) {
	clientset, err := kubernetes.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	factory := informers.NewSharedInformerFactory(clientset, 0)
	pods := factory.Core().V1().Pods()
	k := &kubelet{ctx: ctx, client: clientset, lister: pods.Lister(), namespaces: map[string]*Pods{}}
	_, err = pods.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(pod any) { k.sync(pod.(*corev1.Pod)) },
		UpdateFunc: func(_, pod any) { k.sync(pod.(*corev1.Pod)) },
	})
	factory.Start(ctx.Done())
	return k, err
}

func (k *kubelet) podsIn(namespace string) *Pods {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.namespaces[namespace] = &Pods{kubelet: k, namespace: namespace, seen: map[types.UID]bool{}}
	return k.namespaces[namespace]
}

// sync ignores failed writes: they are conflicts, and the write that won causes another sync.
func (k *kubelet) sync(pod *corev1.Pod) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	site := k.namespaces[pod.Namespace]
	if site == nil || hasEnded(pod) || len(pod.Spec.SchedulingGates) > 0 {
		return
	}
	var behavior PodBehavior
	if site.behavior != nil {
		behavior = site.behavior(describe(pod))
	}
	pod, pods := pod.DeepCopy(), k.client.CoreV1().Pods(pod.Namespace)
	if lingers := slices.Contains(pod.Finalizers, lingerFinalizer); lingers != behavior.StaysTerminating {
		pod.Finalizers = slices.DeleteFunc(pod.Finalizers, func(f string) bool { return f == lingerFinalizer })
		if behavior.StaysTerminating {
			pod.Finalizers = append(pod.Finalizers, lingerFinalizer)
		}
		_, _ = pods.Update(k.ctx, pod, metav1.UpdateOptions{})
		return
	}
	status := statusFor(pod, behavior)
	if pod.DeletionTimestamp != nil || status.Message == pod.Status.Message {
		return
	}
	if status.Phase != corev1.PodPending && site.seen != nil && !site.seen[pod.UID] {
		site.seen[pod.UID] = true
		site.started = append(site.started, Started{Pod: describe(pod), Beside: k.otherPods(pod)})
	}
	pod.Status = status
	_, _ = pods.UpdateStatus(k.ctx, pod, metav1.UpdateOptions{})
}

func (k *kubelet) otherPods(pod *corev1.Pod) []Pod {
	var beside []Pod
	others, _ := k.lister.Pods(pod.Namespace).List(labels.Everything())
	for _, other := range others {
		if other.UID != pod.UID && !hasEnded(other) {
			beside = append(beside, describe(other))
		}
	}
	return beside
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func describe(pod *corev1.Pod) Pod {
	run := pod.Labels[annotation.RunLabel]
	// The tests count the Jobs of a service. Every database has this check, which they find by its component.
	if pod.Labels[object.ComponentLabel] == "server_check" {
		run = ""
	}
	return Pod{
		Name: pod.Name, Component: pod.Labels[object.ComponentLabel],
		Job: run[:max(0, strings.LastIndex(run, "-"))], Image: pod.Spec.Containers[0].Image,
	}
}

// statusFor names the case in the status's message, which shows sync that the status is already written.
func statusFor(pod *corev1.Pod, behavior PodBehavior) corev1.PodStatus {
	main := pod.Spec.Containers[0]
	container := func(state corev1.ContainerState) []corev1.ContainerStatus {
		return []corev1.ContainerStatus{{Name: main.Name, Image: main.Image, State: state}}
	}
	switch {
	case behavior.Unschedulable:
		return corev1.PodStatus{Message: "unschedulable", Phase: corev1.PodPending, Conditions: []corev1.PodCondition{
			{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable},
		}}
	case behavior.NoImage:
		return corev1.PodStatus{Message: "no image", Phase: corev1.PodPending, ContainerStatuses: container(
			corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff"}})}
	case behavior.Stalls:
		return corev1.PodStatus{Message: "stalls", Phase: corev1.PodRunning}
	case behavior.FailsWith != "":
		return corev1.PodStatus{Message: "failed", Phase: corev1.PodFailed, ContainerStatuses: container(
			corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: 2, Message: behavior.FailsWith}})}
	case pod.Spec.RestartPolicy == corev1.RestartPolicyNever:
		return corev1.PodStatus{Message: "succeeded", Phase: corev1.PodSucceeded, ContainerStatuses: container(
			corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Message: behavior.TerminationMessage}})}
	}
	return corev1.PodStatus{Message: "ready", Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{
		{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now()},
	}}
}
