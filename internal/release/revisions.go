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
	"k8s.io/apimachinery/pkg/util/cache"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/pkg/kube/watch"
)

// revisions is the Secrets client under Helm's storage driver, for one release and one reconcile.
//
// A list can make the API server decode every Secret in the namespace, and a thousand nodes have 13,000. So revisions are read by
// name where possible.
type revisions struct {
	corev1client.SecretInterface
	release client.ObjectKey
	// hasFinalizer is true if a release may exist even though its first revision has been pruned.
	hasFinalizer bool
	// newest caches the name of each release's newest revision while that revision is deployed. Any write drops the entry.
	newest *lru.Cache

	// recent has the revisions that reconciles have just read or written. It is nil for a release that is always read anew.
	recent *cache.LRUExpireCache

	// listed is newest first. complete is true if listed has all revisions.
	listed   []corev1.Secret
	complete bool
	// outdated is true once a write has failed, which may have changed a revision. created names the revision that this reconcile
	// has created.
	outdated bool
	created  string
}

func numberOf(revision *corev1.Secret) int {
	n, _ := strconv.Atoi(revision.Labels["version"]) // Helm has written it.
	return n
}

func newestFirst(a, b corev1.Secret) int { return numberOf(&b) - numberOf(&a) }

func deployed(revision *corev1.Secret) bool {
	return revision.Labels["status"] == helmrelease.StatusDeployed.String()
}

// history returns the revisions, newest first. If the newest is deployed it is returned alone, as the others are not live.
func (r *revisions) history(ctx context.Context) ([]*helmrelease.Release, error) {
	if err := r.read(ctx); err != nil {
		return nil, err
	}
	wanted := r.listed
	if r.newest.Remove(r.release); len(wanted) > 0 && deployed(&wanted[0]) {
		wanted = wanted[:1]
		r.newest.Add(r.release, wanted[0].Name)
	}
	history, err := driver.NewSecrets(&revisions{listed: wanted, complete: true}).Query(nil)
	if errors.Is(err, driver.ErrReleaseNotFound) {
		return nil, nil
	}
	return history, err
}

// listing is an entry of revisions.recent.
type listing struct {
	listed   []corev1.Secret
	complete bool
}

// remember keeps only a release that is deployed, because a crash may have left the revisions of another in any state.
func (r *revisions) remember() {
	if r.recent != nil && !r.outdated && len(r.listed) > 0 && deployed(&r.listed[0]) {
		r.recent.Add(r.release, listing{slices.Clone(r.listed), r.complete}, watch.CopyLifetime)
	}
}

func (r *revisions) read(ctx context.Context) error {
	if r.recent != nil && r.hasFinalizer {
		if known, found := r.recent.Get(r.release); found {
			r.listed, r.complete = slices.Clone(known.(listing).listed), known.(listing).complete
			return nil
		}
	}
	defer r.remember()
	if name, known := r.newest.Get(r.release); known {
		if revision, err := r.Get(ctx, name.(string), metav1.GetOptions{}); err == nil && r.isLatestDeployed(ctx, revision) {
			r.listed = []corev1.Secret{*revision}
			return nil
		}
	}
	return r.readAll(ctx)
}

// readAll lists from the API server's cache, and lists again uncached if that cache is stale.
func (r *revisions) readAll(ctx context.Context) error {
	const anyVersion, latest = "0", ""
	for _, version := range []string{anyVersion, latest} {
		selector := labels.Set{"name": r.release.Name, "owner": "helm"}.String()
		list, err := r.SecretInterface.List(ctx, metav1.ListOptions{LabelSelector: selector, ResourceVersion: version})
		if err != nil {
			return err
		}
		slices.SortFunc(list.Items, newestFirst)
		if version == latest || r.isCurrent(ctx, list.Items) {
			r.listed, r.complete = list.Items, true
			break
		}
	}
	return nil
}

// isCurrent reports whether a list includes the release's last write, which is the write that marks a revision deployed.
func (r *revisions) isCurrent(ctx context.Context, listed []corev1.Secret) bool {
	if len(listed) == 0 {
		return !r.hasFinalizer && r.isAbsent(ctx, 1)
	}
	newest, err := r.Get(ctx, listed[0].Name, metav1.GetOptions{})
	return err == nil && newest.ResourceVersion == listed[0].ResourceVersion && r.isLatestDeployed(ctx, newest)
}

// isLatestDeployed reports whether a revision is deployed and has no successor.
func (r *revisions) isLatestDeployed(ctx context.Context, revision *corev1.Secret) bool {
	return deployed(revision) && r.isAbsent(ctx, numberOf(revision)+1)
}

func (r *revisions) isAbsent(ctx context.Context, number int) bool {
	_, err := r.Get(ctx, fmt.Sprintf("sh.helm.release.v1.%s.v%d", r.release.Name, number), metav1.GetOptions{})
	return apierrors.IsNotFound(err)
}

// List serves all of Helm's queries from a single read.
func (r *revisions) List(ctx context.Context, options metav1.ListOptions) (*corev1.SecretList, error) {
	if r.outdated {
		return r.SecretInterface.List(ctx, options)
	}
	selector, err := labels.Parse(options.LabelSelector)
	if err == nil && !r.complete {
		err = r.readRest(ctx)
	}
	if err != nil {
		return nil, err
	}
	other := func(secret corev1.Secret) bool { return !selector.Matches(labels.Set(secret.Labels)) }
	return &corev1.SecretList{Items: slices.DeleteFunc(slices.Clone(r.listed), other)}, nil
}

// readRest completes listed, and fails if the newest revision is not the one that the reconcile planned for.
func (r *revisions) readRest(ctx context.Context) error {
	planned := r.listed
	r.forget()
	if err := r.readAll(ctx); err != nil {
		return err
	}
	if len(r.listed) == 0 || r.listed[0].Name != planned[0].Name || r.listed[0].ResourceVersion != planned[0].ResourceVersion {
		r.listed, r.complete = planned, false
		return fmt.Errorf("revision %d is no longer the newest", numberOf(&planned[0]))
	}
	return nil
}

func (r *revisions) forget() {
	r.newest.Remove(r.release)
	if r.recent != nil {
		r.recent.Remove(r.release)
	}
}

// recordWrite replaces a revision in listed. stored is nil after a deletion.
func (r *revisions) recordWrite(name string, stored *corev1.Secret, err error) {
	// A later List must not compare the revisions with those from before the write.
	if r.outdated = r.outdated || err != nil || !r.complete; r.outdated {
		return
	}
	r.listed = slices.DeleteFunc(r.listed, func(revision corev1.Secret) bool { return revision.Name == name })
	if stored != nil {
		stored.ManagedFields = nil
		r.listed = append(r.listed, *stored)
		slices.SortFunc(r.listed, newestFirst)
	}
}

func (r *revisions) Create(ctx context.Context, secret *corev1.Secret, options metav1.CreateOptions) (*corev1.Secret, error) {
	r.forget()
	r.created = secret.Name
	stored, err := r.SecretInterface.Create(ctx, secret, options)
	r.recordWrite(secret.Name, stored, err)
	return stored, err
}

func (r *revisions) Update(ctx context.Context, secret *corev1.Secret, options metav1.UpdateOptions) (*corev1.Secret, error) {
	r.forget()
	stored, err := r.SecretInterface.Update(ctx, secret, options)
	if r.recordWrite(secret.Name, stored, err); err == nil && secret.Name == r.created && deployed(secret) {
		r.newest.Add(r.release, secret.Name)
		r.remember()
	}
	return stored, err
}

func (r *revisions) Delete(ctx context.Context, name string, options metav1.DeleteOptions) error {
	r.forget()
	err := r.SecretInterface.Delete(ctx, name, options)
	r.recordWrite(name, nil, err)
	return err
}
