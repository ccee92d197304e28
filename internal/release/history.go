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
	"k8s.io/apimachinery/pkg/labels"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
)

// revisions is the Secrets of one release, under Helm's storage driver. Helm lists them several times before it writes
// one, and each list costs the API server a look at every Secret of the namespace. So until a write, one list serves all.
type revisions struct {
	corev1client.SecretInterface
	listed  []corev1.Secret
	changed bool
}

func readRevisions(ctx context.Context, secrets corev1client.SecretInterface, name string) (*revisions, error) {
	list, err := secrets.List(ctx, metav1.ListOptions{LabelSelector: labels.Set{"name": name, "owner": "helm"}.String()})
	if err != nil {
		return nil, err
	}
	return &revisions{SecretInterface: secrets, listed: list.Items}, nil
}

// history returns them newest first. If the newest is deployed it comes alone, as the others say nothing about what runs.
func (r *revisions) history() ([]*helmrelease.Release, error) {
	number := func(revision corev1.Secret) int {
		n, _ := strconv.Atoi(revision.Labels["version"]) // Helm has written it.
		return n
	}
	wanted := slices.SortedFunc(slices.Values(r.listed), func(a, b corev1.Secret) int { return number(b) - number(a) })
	if len(wanted) > 0 && wanted[0].Labels["status"] == helmrelease.StatusDeployed.String() {
		wanted = wanted[:1]
	}
	history, err := driver.NewSecrets(&revisions{listed: wanted}).Query(nil)
	if errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, nil
	}
	return history, err
}

func (r *revisions) List(ctx context.Context, options metav1.ListOptions) (*corev1.SecretList, error) {
	if r.changed {
		return r.SecretInterface.List(ctx, options)
	}
	selector, err := labels.Parse(options.LabelSelector)
	if err != nil {
		return nil, err
	}
	other := func(secret corev1.Secret) bool { return !selector.Matches(labels.Set(secret.Labels)) }
	return &corev1.SecretList{Items: slices.DeleteFunc(slices.Clone(r.listed), other)}, nil
}

func (r *revisions) Create(ctx context.Context, secret *corev1.Secret, options metav1.CreateOptions) (*corev1.Secret, error) {
	r.changed = true
	return r.SecretInterface.Create(ctx, secret, options)
}

func (r *revisions) Update(ctx context.Context, secret *corev1.Secret, options metav1.UpdateOptions) (*corev1.Secret, error) {
	r.changed = true
	return r.SecretInterface.Update(ctx, secret, options)
}

func (r *revisions) Delete(ctx context.Context, name string, options metav1.DeleteOptions) error {
	r.changed = true
	return r.SecretInterface.Delete(ctx, name, options)
}
