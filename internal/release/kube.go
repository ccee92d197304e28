package release

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"

	"helm.sh/helm/v3/pkg/kube"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/cli-runtime/pkg/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/watch"
)

// kubeClient is Helm's Kubernetes client for windlass charts. It skips requests that the reconcile has already made.
type kubeClient struct {
	*kube.Client
	release *Release
}

// IsReachable needs no request, as the release has just been read.
func (kubeClient) IsReachable() error { return nil }

// Build gives Helm the cached JSON of a manifest, which saves parsing the YAML again.
func (k kubeClient) Build(manifest io.Reader, validate bool) (kube.ResourceList, error) {
	text, err := io.ReadAll(manifest)
	if err != nil {
		return nil, err
	}
	items, err := k.release.manifests.encode(string(text))
	if err != nil {
		return nil, err
	}
	return k.Client.Build(bytes.NewReader(fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "List", "items": %s}`, items)), validate)
}

func (k kubeClient) Create(resources kube.ResourceList) (*kube.Result, error) {
	end := k.beginWrites(resources)
	result, err := k.Client.Create(resources)
	end(result, err)
	return result, err
}

// Update skips unchanged objects, each of which Helm would read three times. Drift repair has already checked them.
func (k kubeClient) Update(original, target kube.ResourceList, force bool) (*kube.Result, error) {
	same := target.Filter(func(info *resource.Info) bool {
		// For an object that Helm adopts, before and info are the same.
		before, o := original.Get(info), info.Object.(*object.Object)
		return before != nil && before != info && k.release.Live[object.KeyOf(o)] != nil && reflect.DeepEqual(before.Object, o)
	})
	original, target = original.Difference(same), target.Difference(same)
	if len(original) == 0 && len(target) > 0 {
		// Helm has just found that none of the objects exists, and its Update would ask again. It needs a result even on failure.
		result, err := k.Create(target)
		return cmp.Or(result, &kube.Result{Created: target}), err
	}
	end := k.beginWrites(slices.Concat(target, original.Difference(target)))
	result, err := k.Client.Update(original, target, force)
	if end(result, err); err != nil {
		return result, err
	}
	return result, checkDeleted(original.Difference(target).Difference(result.Deleted))
}

// beginWrites tells the reconcile's client of Helm's writes. end must be called with their result.
func (k kubeClient) beginWrites(resources kube.ResourceList) (end func(*kube.Result, error)) {
	ends := map[*resource.Info]func(client.Object){}
	if reader, watches := k.release.client.(*watch.Reader); watches {
		for _, info := range resources {
			ends[info] = reader.BeginWrite(info.Object.(*object.Object))
		}
	}
	return func(result *kube.Result, err error) {
		var written kube.ResourceList
		if err == nil {
			written = slices.Concat(result.Created, result.Updated)
		}
		for _, info := range written {
			if o, is := info.Object.(*object.Object); is {
				k.release.written = append(k.release.written, o)
			}
		}
		for info, end := range ends {
			if answer, is := info.Object.(*object.Object); is && slices.Contains(written, info) {
				end(answer)
			} else {
				end(nil)
			}
		}
	}
}

// checkDeleted fails a revision that could not delete an object, such as an old login, so that the next revision retries. Helm
// would only log the error and stop tracking the object.
func checkDeleted(removed kube.ResourceList) error {
	for _, info := range removed {
		if err := info.Get(); apierrors.IsNotFound(err) {
			continue
		}
		if o, err := meta.Accessor(info.Object); err != nil || o.GetAnnotations()[kube.ResourcePolicyAnno] != kube.KeepPolicy {
			return fmt.Errorf("%s could not be removed", info.ObjectName())
		}
	}
	return nil
}
