package controller

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/release"
	"github.com/windlass-operator/windlass/internal/release/rollout"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
	"github.com/windlass-operator/windlass/pkg/kube/watch"
)

// Reconciliation is the state of one reconcile of one resource. Decisions depend only on the state of the cluster.
type Reconciliation struct {
	Shared
	Resource *object.Object
	// Store accesses the resource's namespace. A change to an object that was read with Get triggers another reconcile.
	Store *store.Cluster
	Now   time.Time
	Alarm outcome.Alarm
	// Report starts with the values of the current status, and the steps update it.
	Report Report
	// Sensitive has the values to mask in text from outside.
	Sensitive []string
	// Release is nil until OpenRelease has run.
	Release *release.Release
	// Reader is Client.
	Reader *watch.Reader
	// Pause is the least time until the next reconcile of a Watcher's resource.
	Pause time.Duration

	kind       *catalog.Kind
	targets    map[watch.Target]bool
	skipStatus bool
}

func newReconciliation(shared Shared, kind *catalog.Kind, resource *object.Object, reader *watch.Reader) *Reconciliation {
	before := status.Of(resource)
	r := &Reconciliation{
		Shared: shared, kind: kind, Resource: resource, Now: time.Now(), targets: map[watch.Target]bool{},
		Report: Report{Available: before.Is(status.Available), Installed: before.InstalledRelease, Warnings: before.Warnings},
	}
	r.Report.LastBackup, r.Report.PasswordRevision, r.Report.Node = before.LastBackup, before.PasswordRevision, before.Node
	if before.ObservedGeneration == resource.GetGeneration() {
		r.Report.Tests = before.Report
	}
	r.Reader, r.Client = reader, reader
	r.Store = &store.Cluster{Client: r.Client, Namespace: resource.GetNamespace(), OnGet: r.watchRead, OnSave: r.watchSaved}
	return r
}

func (r *Reconciliation) watchRead(gvk schema.GroupVersionKind, name string, found client.Object) {
	target := watch.Target{GVK: gvk, Name: name}
	if found != nil && object.ParentOf(found) == r.Parent() {
		target.Name = ""
	} else if found != nil && r.Resource.GetNamespace() != "" {
		target.HasParent = object.ParentOf(found) != object.Parent{}
	}
	r.targets[target] = true
}

// watchSaved replaces the watch by name on an object that was missing with the cheaper watch on the resource's own objects.
func (r *Reconciliation) watchSaved(gvk schema.GroupVersionKind, saved client.Object) {
	if byName := (watch.Target{GVK: gvk, Name: saved.GetName()}); r.targets[byName] && object.ParentOf(saved) == r.Parent() {
		delete(r.targets, byName)
		r.WatchOwn(gvk)
	}
}

// RequeueNow schedules the next reconcile at once, and skips the status write of this reconcile.
func (r *Reconciliation) RequeueNow() {
	r.skipStatus = true
	r.Alarm.Set(r.Now)
}

// AllSecretsInUse implements hooks.Watch.
func (r *Reconciliation) AllSecretsInUse(label string, used func(name string) bool) bool {
	gvk := corev1.SchemeGroupVersion.WithKind("Secret")
	// If the watch is behind, the event of an unused Secret triggers another reconcile.
	r.WatchOwn(gvk)
	secrets, synced := r.Reader.Watched(gvk)
	return synced && !slices.ContainsFunc(secrets, func(o client.Object) bool { return o.GetLabels()[label] == "true" && !used(o.GetName()) })
}

// WatchOwn triggers a reconcile when one of the resource's objects of this kind changes.
func (r *Reconciliation) WatchOwn(gvk schema.GroupVersionKind) {
	r.targets[watch.Target{GVK: gvk}] = true
}

// WatchAll triggers a reconcile when any object of this kind changes. Use it only for kinds with few objects.
func (r *Reconciliation) WatchAll(gvk schema.GroupVersionKind) {
	r.targets[watch.Target{GVK: gvk, Name: watch.All}] = true
}

// ListAndWatch implements hooks.Watch.
func (r *Reconciliation) ListAndWatch(ctx context.Context, gvk schema.GroupVersionKind, selector labels.Selector, into client.ObjectList) error {
	r.targets[watch.Target{GVK: gvk, Name: watch.All, Selector: selector.String()}] = true
	return r.Store.Select(ctx, selector, into)
}

// Watch triggers a reconcile when the object changes.
func (r *Reconciliation) Watch(o *object.Object) { r.watchRead(o.GroupVersionKind(), o.GetName(), nil) }

// Parent identifies the resource as the labels of its objects do.
func (r *Reconciliation) Parent() object.Parent { return object.AsParent(r.Resource) }

// Gone reports whether the resource no longer exists.
func (r *Reconciliation) Gone() bool { return r.Resource.GetUID() == "" }

// RecordEvent logs an action of the operator, and records it as an Event on the resource.
func (r *Reconciliation) RecordEvent(ctx context.Context, reason, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	log.FromContext(ctx).Info(message, "reason", reason)
	r.event(r.Resource, false, reason, message)
}

// Pods returns and watches the resource's pods. A list makes the API server search all pods of the namespace, so the resource of a
// node takes the names from the watch.
func (r *Reconciliation) Pods(ctx context.Context) ([]corev1.Pod, error) {
	gvk := corev1.SchemeGroupVersion.WithKind("Pod")
	r.WatchOwn(gvk)
	var pods corev1.PodList
	watched, synced := r.Reader.Watched(gvk)
	if !synced || !r.Reader.UsesCopies {
		err := r.Store.List(ctx, r.Parent().Labels(), &pods)
		return pods.Items, err
	}
	slices.SortFunc(watched, func(a, b client.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
	for _, o := range watched {
		var pod corev1.Pod
		if err := r.Client.Get(ctx, client.ObjectKeyFromObject(o), &pod); err == nil {
			pods.Items = append(pods.Items, pod)
		} else if !apierrors.IsNotFound(err) {
			return nil, err
		}
	}
	return pods.Items, nil
}

// Inspect returns an Inspector for the resource's workloads and Jobs.
func (r *Reconciliation) Inspect(ctx context.Context) (*rollout.Inspector, error) {
	pods, err := r.Pods(ctx)
	return rollout.NewInspector(r.Store, pods, func(after time.Duration) { r.Alarm.Set(r.Now.Add(after)) }), err
}

// ReportFindings puts the warnings into the report, and returns the errors as an outcome.
func (r *Reconciliation) ReportFindings(findings finding.List) outcome.Outcome {
	r.Report.Warnings = findings.Warnings().Strings()
	if findings.Failed() {
		return outcome.Blocked(outcome.ConfigurationInvalid, "%s", strings.Join(findings.Errors().Strings(), "\n"))
	}
	return outcome.Done()
}

// Step is one part of a reconcile. A Step must be safe to repeat, because the operator may be killed at any point.
type Step func(context.Context) (outcome.Outcome, error)

// Run runs steps until one is not done.
func Run(ctx context.Context, steps ...Step) (outcome.Outcome, error) {
	for _, step := range steps {
		if result, err := step(ctx); err != nil || !result.IsDone() {
			return result, err
		}
	}
	return outcome.Done(), nil
}

// Always turns a function that never waits into a Step.
func Always(do func(context.Context) error) Step {
	return func(ctx context.Context) (outcome.Outcome, error) { return outcome.Done(), do(ctx) }
}
