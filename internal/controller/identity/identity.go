// Package identity reconciles the kinds that live in a Keystone and not in Kubernetes: KeystoneUser and
// KeystoneEndpoint, and the ExternalKeystoneDeployment that they can name.
package identity

import (
	"context"
	"encoding/json"
	"maps"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/windlass-operator/windlass/hooks/credentials"
	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/internal/controller"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// The kinds that this package reconciles.
const (
	UserKind     = "KeystoneUser"
	EndpointKind = "KeystoneEndpoint"
	ExternalKind = "ExternalKeystoneDeployment"
)

// DefaultPeriod is the time between two checks of a resource's objects in Keystone.
const DefaultPeriod = 5 * time.Minute

var groupVersion = schema.GroupVersion{Group: "yaook.cloud", Version: "v1"}

// Keystones is what the controllers of the three kinds share.
type Keystones struct {
	Sessions      openstack.Sessions
	ClusterDomain string
	Period        time.Duration

	// checks caches the last successful check of each resource. Without it, every reconcile would query Keystone.
	checks     sync.Map
	checkCount atomic.Int64
}

// checksPerPeriod limits the load on Keystone, which hashes a password for each check of a user. Each hypervisor has a user.
const checksPerPeriod = 100

func (k *Keystones) checkPeriod() time.Duration {
	return max(k.Period, k.Period*time.Duration(k.checkCount.Load())/checksPerPeriod)
}

type checkKey struct {
	namespace string
	parent    object.Parent
}

type check struct {
	inputs string
	due    time.Time
	result openstack.Result
}

// reconcile is the part of one reconcile that the three kinds share.
type reconcile struct {
	*controller.Reconciliation
	keystones *Keystones
	kind      *catalog.Kind
}

// readSpec validates the resource, and decodes its spec with the defaults applied.
func readSpec[T any](r *reconcile, spec *T) (outcome.Outcome, error) {
	fields, findings := r.kind.Check(r.Resource.Object)
	if result := r.ReportFindings(findings); !result.IsDone() {
		return result, nil
	}
	read, err := object.As[T](&object.Object{Object: fields})
	if err == nil {
		*spec = *read
	}
	return outcome.Done(), err
}

// cachedCheck calls query once per period, and at once when the resource, its annotations, its Keystone or wanted has changed.
func (r *reconcile) cachedCheck(k *keystone, wanted any, query func() (openstack.Result, error)) (openstack.Result, error) {
	annotations := r.Resource.GetAnnotations()
	delete(annotations, annotation.InKeystone)
	next := check{inputs: object.Digest(r.Resource.GetUID(), r.Resource.GetGeneration(), maps.Collect(maps.All(annotations)), k.epoch, wanted)}
	stored, _ := r.keystones.checks.Load(r.checkKey())
	if last, _ := stored.(check); last.inputs == next.inputs && r.Now.Before(last.due) {
		r.Alarm.Set(last.due)
		return last.result, nil
	}
	r.forgetCheck()
	result, err := query()
	if err == nil {
		next.due, next.result = time.Now().Add(wait.Jitter(r.keystones.checkPeriod(), 0.1)), result
		next.result.Changes = nil
		if _, replaced := r.keystones.checks.Swap(r.checkKey(), next); !replaced {
			r.keystones.checkCount.Add(1)
		}
		r.Alarm.Set(next.due)
	}
	return result, err
}

func (r *reconcile) checkKey() checkKey { return checkKey{r.Resource.GetNamespace(), r.Parent()} }

func (r *reconcile) forgetCheck() {
	if _, known := r.keystones.checks.LoadAndDelete(r.checkKey()); known {
		r.keystones.checkCount.Add(-1)
	}
}

// retrySoon requeues a resource that no event will trigger. The pause grows with the time since the resource was last ready.
func (r *reconcile) retrySoon() {
	const shortest, longest = time.Second, 30 * time.Second
	pause := shortest
	if ready := status.Of(r.Resource).Condition(status.Ready); ready.Status == corev1.ConditionFalse {
		pause = min(max(time.Since(ready.LastTransitionTime.Time)/4, shortest), longest)
	}
	r.Alarm.Set(time.Now().Add(min(pause, r.keystones.Period)))
}

func (r *reconcile) recordChanges(ctx context.Context, result openstack.Result) {
	if len(result.Changes) > 0 {
		r.RecordEvent(ctx, "KeystoneChanged", "%s", strings.Join(result.Changes, ", "))
	}
}

// savedClaim decodes annotation.InKeystone. It is zero for a resource that has created nothing in Keystone.
func savedClaim[T any](resource *object.Object) (claim T) {
	_ = json.Unmarshal([]byte(object.Annotation(resource, annotation.InKeystone)), &claim)
	return claim
}

// saveClaim sets the finalizer and annotation.InKeystone. It precedes any write to Keystone, so that a deletion can clean up.
func (r *reconcile) saveClaim(ctx context.Context, claim any) error {
	encoded, err := json.Marshal(claim)
	if err != nil {
		return err
	}
	if !controllerutil.AddFinalizer(r.Resource, annotation.LeaveKeystoneFinalizer) && object.Annotation(r.Resource, annotation.InKeystone) == string(encoded) {
		return nil
	}
	object.Annotate(r.Resource, annotation.InKeystone, string(encoded))
	return r.Store.Save(ctx, r.Resource)
}

// finalize removes the finalizer once undo is done.
func (r *reconcile) finalize(ctx context.Context, undo controller.Step) (outcome.Outcome, error) {
	r.forgetCheck()
	if !controllerutil.ContainsFinalizer(r.Resource, annotation.LeaveKeystoneFinalizer) {
		return outcome.Done(), nil
	}
	return controller.Run(ctx, undo, controller.Always(func(ctx context.Context) error {
		controllerutil.RemoveFinalizer(r.Resource, annotation.LeaveKeystoneFinalizer)
		return r.Store.Save(ctx, r.Resource)
	}))
}

type secretKey struct {
	Name string `json:"name"`
	Key  string `json:"key"`
}

func (r *reconcile) readPassword(ctx context.Context, from secretKey) (string, outcome.Outcome, error) {
	var secret corev1.Secret
	found, err := r.Store.Get(ctx, from.Name, &secret)
	switch value := secret.Data[from.Key]; {
	case err != nil || !found:
		return "", outcome.Waiting("Secret %s does not exist", from.Name), err
	case len(value) == 0:
		return "", outcome.Waiting("Secret %s has no value for the key %s", from.Name, from.Key), nil
	case !utf8.Valid(value):
		return "", outcome.Waiting("the key %s of Secret %s is not text, and Keystone takes no other password", from.Key, from.Name), nil
	default:
		r.Sensitive = append(r.Sensitive, string(value))
		password, result := credentials.UserPassword(r.Resource, &secret, from.Key)
		return password, result, nil
	}
}

// ensureOwned creates or updates an object that the resource owns. It reads the existing object into o, and fill then edits o.
func (r *reconcile) ensureOwned(ctx context.Context, name, component string, o client.Object, fill func()) (outcome.Outcome, error) {
	found, err := r.Store.Get(ctx, name, o)
	if err != nil {
		return outcome.Done(), err
	}
	if found && object.ParentOf(o) != r.Parent() {
		return outcome.Waiting("an object named %s is in the way, which is not this resource's", name), nil
	}
	before := o.DeepCopyObject()
	labels := maps.Collect(maps.All(o.GetLabels()))
	maps.Copy(labels, r.Parent().Labels())
	labels[object.ComponentLabel] = component
	o.SetName(name)
	o.SetLabels(labels)
	o.SetOwnerReferences(object.OwnedBy(r.Resource))
	if fill(); equality.Semantic.DeepEqual(before, o) {
		return outcome.Done(), nil
	}
	return outcome.Done(), r.Store.Save(ctx, o)
}

func secretData(values map[string]string) map[string][]byte {
	data := map[string][]byte{}
	for key, value := range values {
		data[key] = []byte(value)
	}
	return data
}
