package release

import (
	"context"
	"errors"
	"slices"
	"strconv"

	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

// readHistory returns a release's revisions, newest first. If the newest is deployed it comes alone, as the others say
// nothing about what runs.
func readHistory(ctx context.Context, secrets corev1client.SecretInterface, name string) ([]*helmrelease.Release, error) {
	history, err := driver.NewSecrets(recent{secrets, ctx}).Query(map[string]string{"name": name, "owner": "helm"})
	if errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, nil
	}
	slices.SortFunc(history, func(a, b *helmrelease.Release) int { return b.Version - a.Version })
	return history, err
}

// recent keeps Helm's driver from decoding the revisions that readHistory leaves out.
type recent struct {
	corev1client.SecretInterface
	ctx context.Context //nolint:containedctx // The driver passes none.
}

func (r recent) List(_ context.Context, options metav1.ListOptions) (*corev1.SecretList, error) {
	list, err := r.SecretInterface.List(r.ctx, options) //nolint:contextcheck // As above.
	if err != nil || len(list.Items) == 0 {
		return list, err
	}
	number := func(revision corev1.Secret) int {
		n, _ := strconv.Atoi(revision.Labels["version"]) // Helm has written it.
		return n
	}
	newest := slices.MaxFunc(list.Items, func(a, b corev1.Secret) int { return number(a) - number(b) })
	if newest.Labels["status"] == helmrelease.StatusDeployed.String() {
		list.Items = []corev1.Secret{newest}
	}
	return list, nil
}
