// Package controller is the reconcile loop that all kinds share. The loop fetches a resource, runs the kind's steps, writes the
// status with its Events and metrics, and schedules the next reconcile. Each kind's steps are in a subpackage.
package controller

import (
	"context"
	"errors"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/retry"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/controller/priorityqueue"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/release"
	"github.com/windlass-operator/windlass/pkg/api/mask"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/watch"
)

const (
	defaultWorkers   = 4
	reconcileTimeout = 2 * time.Minute
	statusTimeout    = 15 * time.Second
	// quietConflicts is how many reconciles in a row may end in a conflict before the status reports it.
	quietConflicts = 5
	// After a reconcile, the resource of a Watcher waits throttleFactor times as long, so it uses a tenth of a worker.
	throttleFactor = 9
	maxThrottle    = 15 * time.Second
	idleAfter      = 10 * time.Second
)

// idleTimer returns freed memory to the system once reconciles have stopped, which Go would take minutes to do.
var idleTimer = sync.OnceValue(func() *time.Timer { return time.AfterFunc(idleAfter, debug.FreeOSMemory) })

// Logic is the part of a controller that is specific to a kind.
type Logic interface {
	// Converge takes a resource one step towards its spec.
	Converge(ctx context.Context, rec *Reconciliation) (outcome.Outcome, error)
	// Finalize cleans up a resource that is being deleted. Once the resource is gone, Finalize runs again with only its name.
	Finalize(ctx context.Context, rec *Reconciliation) (outcome.Outcome, error)
}

// Watcher is a Logic with event sources of its own. Those may cover thousands of objects, so its reconciles are throttled.
type Watcher interface {
	Sources() []source.Source
}

// Shared holds the dependencies of all controllers.
type Shared struct {
	// Client is uncached, so that a reconcile sees every earlier write. For the exception, see watch.Reader.UsesCopies.
	Client client.Client
	Events events.EventRecorder
	Helm   *release.Helm
	Hub    *watch.Hub
	// Namespaces is empty for all.
	Namespaces []string
	// Cache has the metadata of the resources that this process reconciles.
	Cache client.Reader
	// PerNodePlurals names the per-node kinds.
	PerNodePlurals []string
}

type reconciler struct {
	Shared
	kind     *catalog.Kind
	logic    Logic
	selector labels.Selector
	period   time.Duration
	queue    priorityqueue.PriorityQueue[reconcile.Request]
	// conflicts counts the reconciles in a row that have ended in a conflict.
	conflicts workqueue.TypedRateLimiter[reconcile.Request]
	// notBefore has the earliest time of the next reconcile by request, if the logic is a Watcher.
	notBefore sync.Map
}

// Add registers the controller of a kind.
func Add(mgr manager.Manager, shared Shared, kind *catalog.Kind, logic Logic) error {
	r := &reconciler{Shared: shared, kind: kind, logic: logic, selector: labels.Everything()}
	r.conflicts = workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](200*time.Millisecond, time.Minute)
	workers := defaultWorkers
	if kind.Chart != nil {
		entry := kind.Chart.Watch
		workers = ptr.Deref(entry.MaxConcurrentReconciles, workers)
		r.period = ptr.Deref(entry.ReconcilePeriod, metav1.Duration{}).Duration
		var err error
		if r.selector, err = metav1.LabelSelectorAsSelector(ptr.To(ptr.Deref(entry.Selector, metav1.LabelSelector{}))); err != nil {
			return err
		}
	}
	resource := &metav1.PartialObjectMetadata{}
	resource.SetGroupVersionKind(kind.GVK())
	b := builder.ControllerManagedBy(mgr)
	if watcher, watches := logic.(Watcher); watches {
		for _, s := range watcher.Sources() {
			b = b.WatchesRawSource(s)
		}
	}
	return b.
		Named(strings.ToLower(kind.Name)).
		For(resource, builder.WithPredicates(predicate.Or(
			predicate.GenerationChangedPredicate{}, predicate.AnnotationChangedPredicate{}, predicate.LabelChangedPredicate{}))).
		WatchesRawSource(source.Func(r.start)).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: workers,
			UsePriorityQueue:        new(true),
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond, time.Minute),
		}).
		Complete(r)
}

// CoOwnerComponent is the value of object.ComponentLabel on the ConfigMap that owns a resource's objects together with it.
const CoOwnerComponent = "owner"

// start queues every resource that has Jobs or a co-owner. If a resource was deleted while no operator ran, its Jobs still have the
// ledger finalizer, its co-owner still keeps its objects, and no event would trigger its reconcile.
func (r *reconciler) start(ctx context.Context, q workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	r.queue = q.(priorityqueue.PriorityQueue[reconcile.Request])
	if r.kind.Cluster {
		return nil
	}
	namespaces := r.Namespaces
	if len(namespaces) == 0 {
		namespaces = []string{metav1.NamespaceAll}
	}
	for _, namespace := range namespaces {
		jobs := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "batch/v1", Kind: "JobList"}}
		owners := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMapList"}}
		labelsOfKind := client.MatchingLabels{object.ParentGroupLabel: r.kind.Group, object.ParentPluralLabel: r.kind.Plural}
		labelsOfOwners := client.MatchingLabels(labels.Merge(labels.Set(labelsOfKind), labels.Set{object.ComponentLabel: CoOwnerComponent}))
		// An error here ends the process, so retry a failed request.
		backoff := wait.Backoff{Duration: 100 * time.Millisecond, Factor: 2, Steps: 7}
		retriable := func(err error) bool { return ctx.Err() == nil && !apierrors.IsForbidden(err) }
		for list, selector := range map[*metav1.PartialObjectMetadataList]client.MatchingLabels{jobs: labelsOfKind, owners: labelsOfOwners} {
			if err := retry.OnError(backoff, retriable, func() error { return r.Client.List(ctx, list, client.InNamespace(namespace), selector) }); err != nil {
				return err
			}
			for _, o := range list.Items {
				q.Add(reconcile.Request{NamespacedName: client.ObjectKey{Namespace: o.Namespace, Name: object.ParentOf(&o).Name}})
			}
		}
	}
	return nil
}

func (r *reconciler) Reconcile(managerCtx context.Context, request reconcile.Request) (reconcile.Result, error) {
	if at, found := r.notBefore.Load(request); found && time.Until(at.(time.Time)) > 0 {
		return requeueAt(at.(time.Time)), nil
	}
	ctx, cancel := context.WithTimeout(managerCtx, reconcileTimeout)
	defer cancel()
	defer idleTimer().Reset(idleAfter)
	resource := &object.Object{}
	resource.SetGroupVersionKind(r.kind.GVK())
	resource.SetNamespace(request.Namespace)
	resource.SetName(request.Name)
	reader := r.Hub.Begin(watch.Subscriber{Namespace: request.Namespace, Parent: object.AsParent(resource)}, r.Client)
	defer r.Hub.End(reader)
	err := r.readResource(ctx, reader, resource)
	if client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	rec := newReconciliation(r.Shared, r.kind, resource, reader)
	if err != nil {
		return reconcile.Result{}, r.forget(ctx, request, rec)
	}
	defer r.throttle(request, rec)

	var result outcome.Outcome
	switch {
	case !r.selector.Matches(labels.Set(resource.GetLabels())):
		return reconcile.Result{}, nil
	case resource.GetDeletionTimestamp() != nil:
		if result, err = r.logic.Finalize(ctx, rec); err == nil && result.IsDone() {
			return reconcile.Result{}, nil
		}
	case status.IsPaused(resource):
		return reconcile.Result{}, rec.writePaused(ctx)
	default:
		result, err = r.logic.Converge(ctx, rec)
	}
	// The status gets a new deadline, so that it can also report a reconcile that has timed out.
	statusCtx, cancelStatus := context.WithTimeout(managerCtx, statusTimeout)
	defer cancelStatus()
	return r.report(statusCtx, request, rec, result, err)
}

// readResource also decides whether the reconcile reads copies. Only the resources of nodes do, which are many and have no Jobs.
func (r *reconciler) readResource(ctx context.Context, reader *watch.Reader, resource *object.Object) error {
	key, cached := client.ObjectKeyFromObject(resource), &metav1.PartialObjectMetadata{}
	cached.SetGroupVersionKind(r.kind.GVK())
	if len(r.PerNodePlurals) > 0 && r.Cache.Get(ctx, key, cached) == nil && cached.DeletionTimestamp == nil {
		isOfNode := slices.Contains(r.PerNodePlurals, object.ParentOf(cached).Plural)
		reader.UsesCopies = r.kind.PerNode || isOfNode && r.kind.Chart == nil
	}
	err := reader.GetAtLeast(ctx, key, resource, cached.ResourceVersion)
	reader.UsesCopies = reader.UsesCopies && err == nil && resource.GetDeletionTimestamp() == nil
	return err
}

func (r *reconciler) throttle(request reconcile.Request, rec *Reconciliation) {
	if _, isWatcher := r.logic.(Watcher); isWatcher {
		r.notBefore.Store(request, time.Now().Add(min(max(throttleFactor*time.Since(rec.Now), rec.Pause), maxThrottle)))
	}
}

func (r *reconciler) forget(ctx context.Context, request reconcile.Request, rec *Reconciliation) error {
	phases.current.Delete(resourceKey{r.kind.Name, request.NamespacedName})
	r.conflicts.Forget(request)
	r.notBefore.Delete(request)
	r.Hub.Subscribe(rec.Reader, nil, nil)
	_, err := r.logic.Finalize(ctx, rec)
	return err
}

// report writes the status and schedules the next reconcile.
func (r *reconciler) report(ctx context.Context, request reconcile.Request, rec *Reconciliation, result outcome.Outcome, err error) (reconcile.Result, error) {
	conflict := apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
	if !conflict {
		r.conflicts.Forget(request)
	}
	switch {
	case conflict && r.conflicts.NumRequeues(request) < quietConflicts:
		// Another writer was first. That is only worth reporting if it keeps happening.
		r.queue.AddAfter(request, r.conflicts.When(request))
		return reconcile.Result{}, nil
	case err != nil:
		err = errors.New(mask.Text(err.Error(), rec.Sensitive))
		result = outcome.Blocked(outcome.ReconcileError, "%v", err)
	default:
		// The priority puts a resource that is rolling out before those that have not started.
		r.Hub.Subscribe(rec.Reader, rec.targets, func() { r.queue.AddWithOpts(priorityqueue.AddOpts{Priority: new(1)}, request) })
	}
	rec.Report.Outcome = result
	if err != nil || !rec.skipStatus {
		err = errors.Join(err, rec.writeStatus(ctx))
	}
	if err != nil {
		return reconcile.Result{}, err
	}
	if r.period > 0 {
		rec.Alarm.Set(rec.Now.Add(r.period))
	}
	return requeueAt(rec.Alarm.At), nil
}

func requeueAt(at time.Time) reconcile.Result {
	if at.IsZero() {
		return reconcile.Result{}
	}
	return reconcile.Result{RequeueAfter: max(time.Until(at), time.Millisecond)}
}
