package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// revisions is the Secrets of one release for one pass, under Helm's storage driver.
//
// A list can cost the API server the decoding of every Secret in the namespace, and a thousand nodes have 13,000. So
// revisions are read by name wherever that tells as much.
type revisions struct {
	corev1client.SecretInterface
	release client.ObjectKey
	// held says that the resource has the finalizer, so a release may be there, with its first revision long pruned.
	held bool
	// newest has, by release, the name of the newest revision while that is deployed. A write ends that knowledge.
	newest *lru.Cache

	// listed is newest first. whole says that none is left out.
	listed []corev1.Secret
	whole  bool
	// changed says that a write has outdated them, and created names the revision that this pass has made.
	changed bool
	created string
}

func numberOf(revision *corev1.Secret) int {
	n, _ := strconv.Atoi(revision.Labels["version"]) // Helm has written it.
	return n
}

func deployed(revision *corev1.Secret) bool {
	return revision.Labels["status"] == helmrelease.StatusDeployed.String()
}

// history returns them newest first. If the newest is deployed it comes alone, as the others say nothing about what runs.
func (r *revisions) history(ctx context.Context) ([]*helmrelease.Release, error) {
	if err := r.read(ctx); err != nil {
		return nil, err
	}
	wanted := r.listed
	if r.newest.Remove(r.release); len(wanted) > 0 && deployed(&wanted[0]) {
		wanted = wanted[:1]
		r.newest.Add(r.release, wanted[0].Name)
	}
	history, err := driver.NewSecrets(&revisions{listed: wanted, whole: true}).Query(nil)
	if errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, nil
	}
	return history, err
}

func (r *revisions) read(ctx context.Context) error {
	if name, known := r.newest.Get(r.release); known {
		if revision, err := r.Get(ctx, name.(string), metav1.GetOptions{}); err == nil && r.last(ctx, revision) {
			r.listed = []corev1.Secret{*revision}
			return nil
		}
	}
	return r.readAll(ctx)
}

// readAll takes the list from the API server's cache, unless that is behind.
func (r *revisions) readAll(ctx context.Context) error {
	const anyVersion, latest = "0", ""
	for _, version := range []string{anyVersion, latest} {
		selector := labels.Set{"name": r.release.Name, "owner": "helm"}.String()
		list, err := r.SecretInterface.List(ctx, metav1.ListOptions{LabelSelector: selector, ResourceVersion: version})
		if err != nil {
			return err
		}
		slices.SortFunc(list.Items, func(a, b corev1.Secret) int { return numberOf(&b) - numberOf(&a) })
		if version == latest || r.current(ctx, list.Items) {
			r.listed, r.whole = list.Items, true
			break
		}
	}
	return nil
}

// current reports whether a list has seen the release's last write. That is the one which marks a revision deployed.
func (r *revisions) current(ctx context.Context, listed []corev1.Secret) bool {
	if len(listed) == 0 {
		return !r.held && r.lacks(ctx, 1)
	}
	newest, err := r.Get(ctx, listed[0].Name, metav1.GetOptions{})
	return err == nil && newest.ResourceVersion == listed[0].ResourceVersion && r.last(ctx, newest)
}

// last reports whether a revision is deployed, and no other has been tried since.
func (r *revisions) last(ctx context.Context, revision *corev1.Secret) bool {
	return deployed(revision) && r.lacks(ctx, numberOf(revision)+1)
}

func (r *revisions) lacks(ctx context.Context, number int) bool {
	_, err := r.Get(ctx, fmt.Sprintf("sh.helm.release.v1.%s.v%d", r.release.Name, number), metav1.GetOptions{})
	return apierrors.IsNotFound(err)
}

// List answers all of Helm's questions before its first write from one reading.
func (r *revisions) List(ctx context.Context, options metav1.ListOptions) (*corev1.SecretList, error) {
	if r.changed {
		return r.SecretInterface.List(ctx, options)
	}
	selector, err := labels.Parse(options.LabelSelector)
	if err == nil && !r.whole {
		err = r.readRest(ctx)
	}
	if err != nil {
		return nil, err
	}
	other := func(secret corev1.Secret) bool { return !selector.Matches(labels.Set(secret.Labels)) }
	return &corev1.SecretList{Items: slices.DeleteFunc(slices.Clone(r.listed), other)}, nil
}

// readRest keeps Helm from going on from another revision than the pass has planned for.
func (r *revisions) readRest(ctx context.Context) error {
	planned := r.listed
	r.newest.Remove(r.release)
	if err := r.readAll(ctx); err != nil {
		return err
	}
	if len(r.listed) == 0 || r.listed[0].Name != planned[0].Name || r.listed[0].ResourceVersion != planned[0].ResourceVersion {
		r.listed, r.whole = planned, false
		return fmt.Errorf("revision %d is no longer the newest", numberOf(&planned[0]))
	}
	return nil
}

func (r *revisions) change() {
	r.changed = true
	r.newest.Remove(r.release)
}

func (r *revisions) Create(ctx context.Context, secret *corev1.Secret, options metav1.CreateOptions) (*corev1.Secret, error) {
	r.change()
	r.created = secret.Name
	return r.SecretInterface.Create(ctx, secret, options)
}

func (r *revisions) Update(ctx context.Context, secret *corev1.Secret, options metav1.UpdateOptions) (*corev1.Secret, error) {
	r.change()
	stored, err := r.SecretInterface.Update(ctx, secret, options)
	if err == nil && secret.Name == r.created && deployed(secret) {
		r.newest.Add(r.release, secret.Name)
	}
	return stored, err
}

func (r *revisions) Delete(ctx context.Context, name string, options metav1.DeleteOptions) error {
	r.change()
	return r.SecretInterface.Delete(ctx, name, options)
}
