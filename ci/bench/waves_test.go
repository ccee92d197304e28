//go:build bench

package bench

import (
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testenv"
	"github.com/windlass-operator/windlass/test/testenv/widget"
)

const keystone = "keystonedeployment/keystone"

// watchFor starts a watch, and sends the time at which the watch first shows a matching object.
func watchFor[T client.Object](t *testing.T, c client.WithWatch, namespace string, list client.ObjectList, matches func(T) bool) <-chan time.Time {
	t.Helper()
	must(t, c.List(t.Context(), list, client.InNamespace(namespace)))
	options := &client.ListOptions{Namespace: namespace}
	options.Raw = options.AsListOptions()
	options.Raw.ResourceVersion = list.GetResourceVersion()
	events, err := c.Watch(t.Context(), list, options)
	must(t, err)
	seen := make(chan time.Time, 1)
	go func() {
		defer events.Stop()
		for event := range events.ResultChan() {
			if o, ok := event.Object.(T); ok && event.Type != watch.Deleted && matches(o) {
				seen <- time.Now()
				return
			}
		}
	}()
	return seen
}

func TestWaves(t *testing.T) {
	cluster, err := testenv.Start()
	t.Cleanup(func() { must(t, cluster.Stop()) })
	must(t, err)
	var afterJob, afterPods, afterDeletion []time.Duration
	for range 4 {
		site := cluster.NewSite(t)
		job := func(name string, done bool) <-chan time.Time {
			return watchFor(t, cluster.Client, site.Name, &batchv1.JobList{}, func(job *batchv1.Job) bool {
				return strings.HasPrefix(job.Name, name) && (job.Status.CompletionTime != nil) == done
			})
		}
		api := func(image string) <-chan time.Time {
			return watchFor(t, cluster.Client, site.Name, &appsv1.DeploymentList{}, func(d *appsv1.Deployment) bool {
				return d.Name == "keystone-api" && strings.HasSuffix(d.Spec.Template.Spec.Containers[0].Image, image)
			})
		}
		site.Apply(example())
		site.WaitReady(keystone)

		for _, release := range []string{"2025.2", "2026.1", "2026.2"} {
			site.Pods.SetBehavior(func(pod testenv.Pod) testenv.PodBehavior {
				return testenv.PodBehavior{StaysTerminating: pod.Component == "api"}
			})
			backups := &unstructured.UnstructuredList{}
			backups.SetGroupVersionKind(schema.GroupVersionKind{Group: "infra.yaook.cloud", Version: "v1", Kind: "MySQLBackupList"})
			checked := job("keystone-upgrade-check", true)
			backingUp := watchFor(t, cluster.Client, site.Name, backups, func(o *object.Object) bool {
				return strings.HasSuffix(o.GetName(), strings.ReplaceAll(release, ".", "-"))
			})
			expanded, rolling := job("keystone-db-upgrade-pre", true), api(release)
			contracting := job("keystone-db-upgrade-post", false)
			site.Patch(keystone, `spec: {targetRelease: "`+release+`"}`)
			site.WaitFor(keystone, status.Updating, "is terminating")
			afterJob = append(afterJob, (<-backingUp).Sub(<-checked), (<-rolling).Sub(<-expanded))

			freed := time.Now()
			site.Pods.SetBehavior(nil)
			site.WaitReady(keystone)
			afterPods = append(afterPods, (<-contracting).Sub(freed))

			back, deleted := api(release), time.Now()
			site.Delete("deployment/keystone-api")
			afterDeletion = append(afterDeletion, (<-back).Sub(deleted))
			site.Eventually("the API is up", func() bool { return site.Field("deployment/keystone-api", "status", "availableReplicas") == "2" })
			site.WaitReady(keystone)
		}
		site.KillOperator()
	}
	reportTimes("a Job finishes, the next wave is applied", afterJob, 99, time.Second)
	reportTimes("the old pods are gone, the next Job exists", afterPods, 99, time.Second)
	reportTimes("a Deployment is deleted, it is back", afterDeletion, 99, time.Second)
}

// TestWavesUnderLoad upgrades one Widget repeatedly while 100 other Widgets converge.
func TestWavesUnderLoad(t *testing.T) {
	l := newWidgetLab(t)
	var afterJob, afterDeletion []time.Duration
	for range 3 * *runs {
		site := l.NewSite(t)
		site.PollInterval = 20 * time.Millisecond
		spec := widget.Spec{Release: 1, Waves: true}
		site.Apply(spec.Manifest("busy"))
		site.WaitReady("widget/busy")
		job := func(name string, done bool) <-chan time.Time {
			return watchFor(t, l.Client, site.Name, &batchv1.JobList{}, func(job *batchv1.Job) bool {
				return strings.HasPrefix(job.Name, "busy-"+name) && (job.Status.CompletionTime != nil) == done &&
					strings.HasSuffix(job.Spec.Template.Spec.Containers[0].Image, widget.Release(spec.Release+1))
			})
		}
		loaded := make(chan struct{})
		go func() {
			defer close(loaded)
			l.converge(t, site.Name, "Widget", "Ready")
		}()
		for over := false; !over; {
			checked, expanding := job("check", true), job("expand", false)
			next := spec
			next.Release++
			site.Apply(next.Manifest("busy"))
			afterJob = append(afterJob, (<-expanding).Sub(<-checked))
			for range 5 {
				back := watchFor(t, l.Client, site.Name, &corev1.ConfigMapList{}, func(o *corev1.ConfigMap) bool { return o.Name == "busy-0" })
				deleted := time.Now()
				site.Delete("configmap/busy-0")
				afterDeletion = append(afterDeletion, (<-back).Sub(deleted))
			}
			site.WaitReady("widget/busy")
			spec = next
			select {
			case <-loaded:
				over = true
			default:
			}
		}
		site.KillOperator()
	}
	reportTimes("a Job finishes, while 100 others converge", afterJob, 99, time.Second)
	reportTimes("an object is deleted, while 100 others converge", afterDeletion, 99, time.Second)
}
