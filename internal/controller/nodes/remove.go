package nodes

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/windlass-operator/windlass/hooks/certificates"
	"github.com/windlass-operator/windlass/hooks/credentials"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/internal/controller"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// beginRemoval deletes the resource. It fails if the resource, and so perhaps its order, has changed since it was read.
func (r *drainReconcile) beginRemoval(ctx context.Context) error {
	if controllerutil.AddFinalizer(r.Resource, annotation.LeaveCloudFinalizer) {
		if err := r.Store.Save(ctx, r.Resource); err != nil {
			return err
		}
	}
	return r.Client.Delete(ctx, r.Resource, client.Preconditions{ResourceVersion: new(r.Resource.GetResourceVersion())})
}

// Finalize implements controller.Logic.
func (d Drain) Finalize(ctx context.Context, base *controller.Reconciliation) (outcome.Outcome, error) {
	if controllerutil.ContainsFinalizer(base.Resource, annotation.LeaveCloudFinalizer) {
		r := &drainReconcile{Shared: d.Shared, Reconciliation: base, order: disruption.OrderOf(base.Resource)}
		if result, err := r.remove(ctx); err != nil || !result.IsDone() {
			r.poll(base, shortPoll)
			return result, err
		}
		controllerutil.RemoveFinalizer(base.Resource, annotation.LeaveCloudFinalizer)
		if err := base.Store.Save(ctx, base.Resource); err != nil {
			return outcome.Done(), err
		}
	}
	return d.Logic.Finalize(ctx, base)
}

// remove does nothing if the NodeSet or Keystone is being deleted too. The ledger then stays, so a later NodeSet finishes the
// removal.
func (r *drainReconcile) remove(ctx context.Context) (outcome.Outcome, error) {
	set := metadataOf(nodespec.SetKind)
	found, err := r.Store.Get(ctx, object.ParentOf(r.Resource).Name, set)
	if err != nil || !found || set.DeletionTimestamp != nil || r.order.Goal != disruption.Leave {
		return outcome.Done(), err
	}
	spec, _ := r.Resource.Object["spec"].(map[string]any)
	if ref := keystoneOf(spec); ref.Name != "" {
		if keystone, err := ref.Get(ctx, r.Store); err != nil || keystone == nil {
			return outcome.Done(), err
		}
	}
	return controller.Run(ctx, r.connect, r.stopPods, r.leaveCloud)
}

// stopPods must precede leaveCloud, because a running process would register the host again.
func (r *drainReconcile) stopPods(ctx context.Context) (outcome.Outcome, error) {
	workloads := metadataListOf(appsv1.SchemeGroupVersion.WithKind("DaemonSet"))
	if err := r.Store.List(ctx, r.Parent().Labels(), workloads); err != nil {
		return outcome.Done(), err
	}
	for _, workload := range workloads.Items {
		workload.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind("DaemonSet"))
		if err := r.Client.Delete(ctx, &workload, client.PropagationPolicy(metav1.DeletePropagationBackground)); client.IgnoreNotFound(err) != nil {
			return outcome.Done(), err
		}
	}
	r.WatchOwn(corev1.SchemeGroupVersion.WithKind("Pod"))
	pod, err := firstPod(ctx, r.Store, r.Parent())
	if err != nil || pod == "" {
		return outcome.Done(), err
	}
	var node corev1.Node
	if err := r.NodeCache.Get(ctx, client.ObjectKey{Name: r.Resource.GetName()}, &node); client.IgnoreNotFound(err) != nil || nodespec.NodeOf(&node).Skipped {
		return outcome.Done(), err
	}
	return outcome.Progressing("it is drained, and leaves once pod %s has ended", pod), nil
}

func (r *drainReconcile) leaveCloud(ctx context.Context) (outcome.Outcome, error) {
	if r.service != nil {
		err := r.service.Remove(ctx, r.Resource.GetName())
		if openstack.IsConflict(err) {
			// The ledger stays, so the NodeSet recreates the resource and drains the node again.
			r.RecordEvent(ctx, "RemovalRefused", "the node is not empty after all: %v", err)
			return outcome.Done(), nil
		} else if err != nil {
			return outcome.Waiting("it is drained, and cannot be removed: %v", err), nil
		}
	}
	if err := r.revokeCredentials(ctx); err != nil {
		return outcome.Done(), err
	}
	record := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: r.Resource.GetNamespace(), Name: ledger.Name(r.Parent())}}
	if err := r.Client.Delete(ctx, record); err != nil {
		return outcome.Done(), client.IgnoreNotFound(err)
	}
	r.RecordEvent(ctx, "Removed", "the node has left the cloud")
	return outcome.Done(), nil
}

// revokeCredentials revokes the node's certificates, and deletes its passwords, which would otherwise outlive the resource. The
// users are deleted with the Helm release.
func (r *drainReconcile) revokeCredentials(ctx context.Context) error {
	if err := certificates.Revoke(ctx, r.Store, r.Resource); err != nil {
		return err
	}
	var passwords corev1.SecretList
	if err := r.Store.List(ctx, labels.Merge(r.Parent().Labels(), labels.Set{credentials.DisposableLabel: "true"}), &passwords); err != nil {
		return err
	}
	for i := range passwords.Items {
		if err := r.Client.Delete(ctx, &passwords.Items[i]); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
