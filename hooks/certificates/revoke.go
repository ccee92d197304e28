package certificates

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// nodesRecheck is the time between two looks at the nodes' pods, which belong to other resources and so are not watched.
const nodesRecheck = time.Minute

// Revoke makes the certificates of a resource worthless, by a rotation of each separate CA that has signed one. Neither
// ovsdb-server nor QEMU would reload a revocation list. The resource must not be reconciled again.
func Revoke(ctx context.Context, in store.Store, resource *object.Object) error {
	var secrets corev1.SecretList
	if err := in.List(ctx, object.AsParent(resource).Labels(), &secrets); err != nil {
		return err
	}
	request := "revoke-" + string(resource.GetUID())
	for _, leaf := range secrets.Items {
		name := leaf.Labels[annotation.BuiltInCALabel]
		if name == "" || name == namespaceCA {
			continue
		}
		var ca corev1.Secret
		found, err := in.Get(ctx, name, &ca)
		if found && ca.Annotations[annotation.Rotate] != request {
			object.Annotate(&ca, annotation.Rotate, request)
			err = in.Save(ctx, &ca)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// chartRequest is the annotation.RotateCA of a Certificate, with the name of the Certificate's Secret.
type chartRequest struct{ value, leaf string }

func rotationRequestOf(objects object.Set, ca string) chartRequest {
	for _, declaration := range objects.Annotated("Certificate", annotation.RotateCA) {
		if object.Annotation(declaration, annotation.BuiltInCA) == ca {
			return chartRequest{object.Annotation(declaration, annotation.RotateCA), declaration.GetName()}
		}
	}
	return chartRequest{}
}

// isDue reports whether the request is new and may be carried out. A node that still mounts the leaf would get the new leaf too.
func (r chartRequest) isDue(ctx context.Context, env *hooks.Env, ca *corev1.Secret, snapshot *hooks.Snapshot) (bool, error) {
	if r.value == "" || r.value == ca.Annotations[annotation.RotatedFor] {
		return false, nil
	}
	var pods corev1.PodList
	if err := env.Store.List(ctx, nil, &pods); err != nil {
		return false, err
	}
	isLeaf := func(reference object.Reference) bool { return reference.Key == object.Secret(r.leaf) }
	for _, pod := range pods.Items {
		if pod.Spec.HostNetwork && pod.DeletionTimestamp == nil && slices.ContainsFunc(object.References(&pod.Spec), isLeaf) {
			snapshot.OnNodes = append(snapshot.OnNodes, r.leaf)
			snapshot.Alarm.Set(env.Now.Add(nodesRecheck))
			return false, nil
		}
	}
	return true, nil
}
