// Package release manages a resource's Helm release with the reconciler of helm-operator-plugins; see adapter.go.
//
// That reconciler installs, upgrades, uninstalls and owns the finalizer. This package decides when it runs, and handles what it
// does not: revisions that a crash left pending, failed revisions, drift, and resources of two kinds with the same name.
package release

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	helmclient "github.com/operator-framework/helm-operator-plugins/pkg/client"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/kube"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/cache"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/watch"
)

// HasFinalizer reports whether a resource has the finalizer of helm-operator-plugins, and so may have a release.
func HasFinalizer(resource client.Object) bool {
	return slices.Contains(resource.GetFinalizers(), "uninstall-helm-release")
}

// FieldManager is the name under which Helm writes objects.
const FieldManager = "windlass"

// cacheSize exceeds both the releases and the passive objects of a few thousand nodes.
const cacheSize = 16384

// recentReleases covers the releases that are being worked on at one time.
const recentReleases = 160

// Helm opens releases.
type Helm struct {
	secrets           corev1client.SecretsGetter
	actions           helmclient.ActionClientGetter
	manifests         manifests
	driftFree, newest *lru.Cache
	recent            *cache.LRUExpireCache
}

// NewHelm sends no request.
func NewHelm(config *rest.Config, mapper meta.RESTMapper) (*Helm, error) {
	config = rest.CopyConfig(config)
	config.ContentType = runtime.ContentTypeProtobuf
	secrets, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	config.ContentType = ""
	actions, err := newActionClients(config, mapper)
	return &Helm{
		secrets: secrets, actions: actions, driftFree: lru.New(cacheSize), newest: lru.New(cacheSize),
		manifests: manifests{object.NewDigestCache[[]byte](recentReleases)}, recent: cache.NewLRUExpireCache(recentReleases),
	}, err
}

// Release is the Helm release of one resource. It is valid for one reconcile.
type Release struct {
	// Applied has each object at the version that is live.
	Applied object.Set
	// Live has the Applied objects as read from the cluster, without those that are missing there.
	Live object.Set
	// Values are those of the last revision that was applied in full, or nil.
	Values map[string]any
	// CoOwners own the objects together with the resource. Set them before Repair or Apply.
	CoOwners []metav1.OwnerReference

	manifests manifests
	driftFree *lru.Cache
	client    client.Client
	actions   helmclient.ActionInterface
	kind      *catalog.Kind
	resource  *object.Object
	// history is newest first, and may end with the deployed revision.
	history []*helmrelease.Release
	// corrected has the revisions that Recover must write.
	corrected []*helmrelease.Release
	// formatted is the last manifest that format has written.
	formatted string
	// written has the API server's responses for the objects that Helm has created or updated.
	written []*object.Object
}

// Open reads a resource's release and its objects. It writes nothing. The client must be uncached.
func (h *Helm) Open(ctx context.Context, c client.Client, kind *catalog.Kind, resource *object.Object) (*Release, error) {
	// Helm's debug log can quote a manifest.
	actions, err := h.actions.ActionClientFor(logr.NewContext(ctx, logr.Discard()), resource)
	if err != nil {
		return nil, err
	}
	r := &Release{
		Applied: object.Set{}, Live: object.Set{},
		manifests: h.manifests, driftFree: h.driftFree, client: c, actions: actions, kind: kind, resource: resource,
	}
	if !kind.Chart.Ordinary {
		// Otherwise Helm reads the cluster's whole discovery for each action.
		actions.Config().Capabilities = chartutil.DefaultCapabilities
		actions.Config().KubeClient = kubeClient{actions.Config().KubeClient.(*kube.Client), r}
	}
	stored := &revisions{
		SecretInterface: h.secrets.Secrets(resource.GetNamespace()), newest: h.newest,
		release:      client.ObjectKey{Namespace: resource.GetNamespace(), Name: r.name()},
		hasFinalizer: HasFinalizer(resource),
	}
	if kind.PerNode {
		stored.recent = h.recent
		if reader, watches := c.(*watch.Reader); !watches || !reader.UsesCopies {
			h.recent.Remove(stored.release)
		}
	}
	if r.history, err = stored.history(ctx); err != nil {
		return nil, fmt.Errorf("read Helm release %s: %w", r.name(), err)
	}
	actions.Config().Releases.Driver = driver.NewSecrets(stored)
	if len(r.history) == 0 || r.uninstalled() {
		return r, nil
	}
	r.closePending()
	return r, r.findApplied(ctx)
}

func (r *Release) name() string { return pipeline.ReleaseName(r.resource) }

func (r *Release) exists() bool { return len(r.history) > 0 }

// ChartVersion returns the chart version of the last revision. The release must exist.
func (r *Release) ChartVersion() string { return r.history[0].Chart.Metadata.Version }

// Has reports whether the release is deployed with this manifest and these values. Values count too, because some affect only
// objects outside the release. For an ordinary chart the manifest is ignored: Helm renders such a chart, and only when the chart
// or the values have changed, because the output may differ each time.
func (r *Release) Has(values map[string]any, manifest object.Set) bool {
	if !r.exists() || r.history[0].Info.Status != helmrelease.StatusDeployed || !HasFinalizer(r.resource) {
		return false
	}
	text, err := r.format(manifest)
	return err == nil && (r.history[0].Manifest == text || r.kind.Chart.Ordinary) && r.history[0].Labels[annotation.ContentLabel] == r.contentDigest(text, values)
}

// Apply creates a revision unless Has is true, and reports whether it did.
func (r *Release) Apply(ctx context.Context, values map[string]any, manifest object.Set) (bool, error) {
	if r.Has(values, manifest) {
		return false, nil
	}
	text, err := r.format(manifest)
	if err != nil {
		return false, err
	}
	err = r.reconcile(ctx, values, text)
	for _, live := range r.written {
		if applied := manifest[object.KeyOf(live)]; applied != nil && !drifted(live, r.owned(applied)) {
			r.cacheDriftFree(applied, live)
		}
	}
	return true, err
}

func (r *Release) contentDigest(manifest string, values map[string]any) string {
	if r.kind.Chart.Ordinary {
		return object.Digest(r.kind.Chart.Digest, values)
	}
	return object.Digest(manifest, values)
}

// LastFailure returns why the last attempt to apply this content failed, and when to retry. retryAt is zero if the attempt did
// not fail. Retries back off because each one creates a revision.
func (r *Release) LastFailure(values map[string]any, manifest object.Set) (cause string, retryAt time.Time) {
	if !r.exists() || r.history[0].Info.Status != helmrelease.StatusFailed {
		return "", time.Time{}
	}
	text, err := r.format(manifest)
	if err != nil {
		return "", time.Time{}
	}
	failures := 0
	for _, revision := range r.history {
		if revision.Info.Status != helmrelease.StatusFailed || revision.Info.Description == interrupted ||
			revision.Labels[annotation.ContentLabel] != r.contentDigest(text, values) {
			break
		}
		failures++
	}
	if failures == 0 {
		return "", time.Time{}
	}
	last := r.history[0].Info
	cause = last.Description
	if _, after, found := strings.Cut(cause, " failed: "); found {
		cause = after
	}
	return cause, last.LastDeployed.Time.Add(outcome.Backoff(2*time.Second, failures))
}

// Uninstall removes the release of a resource that is being deleted, and then its finalizer.
func (r *Release) Uninstall(ctx context.Context) error { return r.reconcile(ctx, nil, "") }
