package release

import (
	"fmt"

	"helm.sh/helm/v3/pkg/kube"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
)

// thorough fails a revision that leaves an object of the one before behind, so that the next tries again. Helm would only
// log that, and forget the object for good: an old login, say.
type thorough struct{ *kube.Client }

func (t thorough) Update(original, target kube.ResourceList, force bool) (*kube.Result, error) {
	result, err := t.Client.Update(original, target, force)
	if err != nil {
		return result, err
	}
	for _, info := range original.Difference(target).Difference(result.Deleted) {
		if err := info.Get(); apierrors.IsNotFound(err) {
			continue
		}
		if o, err := meta.Accessor(info.Object); err != nil || o.GetAnnotations()[kube.ResourcePolicyAnno] != kube.KeepPolicy {
			return result, fmt.Errorf("%s could not be removed", info.ObjectName())
		}
	}
	return result, nil
}
