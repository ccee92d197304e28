// Package hooks has the types that all hooks share. Each hook is a package below this one, with up to two functions.
//
// Gather reads what a chart's objects declare, creates what is missing, and records the result in a Snapshot. PostRender is a
// pure function of the objects and that Snapshot.
package hooks

import (
	"context"
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/configfile"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// Placeholder stands for a value that is not known without a cluster.
const Placeholder = "PLACEHOLDER"

// Watch has the watches of a resource, and answers from their cache, which may be behind the cluster.
type Watch interface {
	// AllSecretsInUse reports whether the cache is synced, and every Secret whose label has the value "true" is used.
	AllSecretsInUse(label string, used func(name string) bool) bool
	// ListAndWatch lists the namespace's objects of a kind that match, and triggers a reconcile when any such object changes.
	ListAndWatch(ctx context.Context, gvk schema.GroupVersionKind, selector labels.Selector, into client.ObjectList) error
}

// Env is the input of Gather.
type Env struct {
	Store store.Store
	// Watch may be nil. It avoids list requests, each of which makes the API server scan every Secret of the namespace.
	Watch    Watch
	Resource *object.Object
	// CoOwners own what the resource owns, so that a foreground deletion spares those objects.
	CoOwners []metav1.OwnerReference
	Ledger   *ledger.Ledger
	// Applied has the objects of the Helm release, if there is one.
	Applied object.Set
	Now     time.Time
	// SettleTime is the time after which every running pod is assumed to see a changed Secret.
	SettleTime time.Duration
	// Offline says that Store holds only the user's files: nothing is generated, and nothing counts as missing.
	Offline bool
	// HideSecrets says that the findings go to someone who may not read Secrets, so config files get placeholders for their values.
	HideSecrets bool
}

// Owners returns the owner references of an object that is deleted with the resource.
func (e *Env) Owners() []metav1.OwnerReference {
	return append(object.OwnedBy(e.Resource), e.CoOwners...)
}

// Data is the content of a Secret or a ConfigMap.
type Data map[string][]byte

// Snapshot is all that PostRender knows of the cluster.
type Snapshot struct {
	Offline, HideSecrets bool
	// Data has the Secrets and ConfigMaps that were read and exist.
	Data map[object.Key]Data
	// Unresolved says why an object cannot be used or applied yet.
	Unresolved map[object.Key]string
	// Unserved has the optional objects whose API the cluster lacks.
	Unserved []object.Key
	// Revisions has a value for each credential. The value changes when a Job that follows the credential must run again.
	Revisions map[string]string
	// ClaimTemplates has the claim templates of each StatefulSet in the cluster.
	ClaimTemplates map[object.Key][]corev1.PersistentVolumeClaim
	// IngressClasses has the class chosen for each Ingress that the chart gives none.
	IngressClasses map[object.Key]string
	// Clients has the resources that each NetworkPolicy admits. A zero Parent stands for clients that windlass does not know.
	Clients map[object.Key][]object.Parent
	// OnNodes names the Secrets whose annotation.RotateCA waits, because a pod in a node's own network mounts them.
	OnNodes []string
	// Irreplaceable names the credentials and claims to add to the ledger once they are stored.
	Irreplaceable []string
	// KeysMadeBefore names such a credential that an earlier install created, and KeysMissing one that is being created.
	KeysMadeBefore, KeysMissing string
	// Sensitive has the values that must not be shown.
	Sensitive []string
	Findings  finding.List
	// Pods has the pod templates of the objects.
	Pods object.Pods
	// Alarm is the next time at which Gather has work to do.
	Alarm outcome.Alarm
}

// NewSnapshot returns an empty snapshot.
func NewSnapshot(offline bool) *Snapshot {
	return &Snapshot{
		Offline:        offline,
		Pods:           object.Pods{},
		Data:           map[object.Key]Data{},
		Unresolved:     map[object.Key]string{},
		Revisions:      map[string]string{},
		ClaimTemplates: map[object.Key][]corev1.PersistentVolumeClaim{},
		IngressClasses: map[object.Key]string{},
		Clients:        map[object.Key][]object.Parent{},
	}
}

// Read returns the content of a Secret or ConfigMap, from the store unless the snapshot has it.
func (s *Snapshot) Read(ctx context.Context, from store.Reader, key object.Key) (data Data, found bool, err error) {
	if data, found = s.Data[key]; found {
		return data, true, nil
	}
	data = Data{}
	if key.Kind == "Secret" {
		var secret corev1.Secret
		found, err = from.Get(ctx, key.Name, &secret)
		maps.Copy(data, secret.Data)
		data.addText(secret.StringData)
	} else {
		var configMap corev1.ConfigMap
		found, err = from.Get(ctx, key.Name, &configMap)
		maps.Copy(data, configMap.BinaryData)
		data.addText(configMap.Data)
	}
	if found {
		s.Data[key] = data
	}
	return data, found, err
}

func (d Data) addText(values map[string]string) {
	for key, value := range values {
		d[key] = []byte(value)
	}
}

// Output is what the post-render hooks work on.
type Output struct {
	// Objects become the Helm release, and its Jobs.
	Objects object.Set
	// Outside has the objects that Gather keeps outside the release, with placeholders for secret values.
	Outside object.Set
	// WaitReasons says why an object must wait, and so stay at the version that is in the cluster.
	WaitReasons map[object.Key]string
	// Files has the generated config files, by the Secret's name in the chart and the file's name.
	Files    map[string]map[string]configfile.File
	Findings finding.List
}

// NewOutput starts from the objects as the chart rendered them.
func NewOutput(objects object.Set) *Output {
	return &Output{
		Objects:     objects,
		Outside:     object.Set{},
		WaitReasons: map[object.Key]string{},
		Files:       map[string]map[string]configfile.File{},
	}
}

// MoveOutside removes a declaration from the release, and adds shown to Outside in its place.
func (o *Output) MoveOutside(declaration, shown *object.Object) {
	delete(o.Objects, object.KeyOf(declaration))
	o.Outside[object.KeyOf(shown)] = shown
}

// Adopt gives an object outside the release the name and labels of its declaration. If the object belongs to another resource,
// Adopt leaves it unchanged and returns the reason.
func Adopt(existing metav1.Object, declaration *object.Object) (refusal string) {
	owner := object.ParentOf(existing)
	if owner != (object.Parent{}) && owner != object.ParentOf(declaration) {
		return "it belongs to " + owner.String()
	}
	existing.SetName(declaration.GetName())
	existing.SetLabels(labels.Merge(existing.GetLabels(), declaration.GetLabels()))
	return ""
}
