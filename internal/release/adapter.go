package release

import (
	"bytes"
	"context"
	"time"

	"github.com/go-logr/logr"
	helmclient "github.com/operator-framework/helm-operator-plugins/pkg/client"
	"github.com/operator-framework/helm-operator-plugins/pkg/reconciler"
	"github.com/operator-framework/helm-operator-plugins/pkg/values"
	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	helmrelease "helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/storage/driver"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

const (
	maxHistory = 10
	// maxNodeHistory is lower, because each revision is a Secret, and there may be thousands of nodes.
	maxNodeHistory = 4
	// hookTimeout is for the Helm hooks of an ordinary chart, and is Helm's own default.
	hookTimeout = 5 * time.Minute
)

func newActionClients(config *rest.Config, mapper meta.RESTMapper) (helmclient.ActionClientGetter, error) {
	// Open sets the storage. The library's default storage gives revisions an owner, so they would be garbage-collected before
	// the uninstall that needs them.
	none := func(context.Context, client.Object, *rest.Config) (driver.Driver, error) {
		return driver.NewMemory(), nil
	}
	configs, err := helmclient.NewActionConfigGetter(config, mapper, helmclient.StorageDriverMapper(none))
	if err != nil {
		return nil, err
	}
	return helmclient.NewActionClientGetter(configs, helmclient.WithFailureRollbacks(false))
}

// reconcile runs the library's reconciler once. Only SetupWithManager applies defaults, so every option is set here.
func (r *Release) reconcile(ctx context.Context, chartValues map[string]any, manifest string) error {
	helmChart, err := r.chart()
	if err != nil {
		return err
	}
	labels := map[string]string{annotation.ContentLabel: r.contentDigest(manifest, chartValues)}
	library, err := reconciler.New(
		reconciler.WithGroupVersionKind(r.kind.GVK()),
		reconciler.WithChart(*helmChart),
		reconciler.WithClient(resourceClient{r.client, r.resource}),
		// At high verbosity the library prints manifests, Secrets included.
		reconciler.WithLog(logr.Discard()),
		reconciler.WithEventRecorder(&record.FakeRecorder{}),
		reconciler.WithActionClientGetter(helmclient.ActionClientGetterFunc(
			func(context.Context, client.Object) (helmclient.ActionInterface, error) {
				return plannedActions{r.actions, r, manifest, chartValues, labels}, nil
			})),
		reconciler.WithValueTranslator(values.TranslatorFunc(func(context.Context, *object.Object) (chartutil.Values, error) {
			return chartValues, nil
		})),
		//nolint:staticcheck // Deprecated, but the reconciler panics without it.
		reconciler.WithValueMapper(values.MapperFunc(func(v chartutil.Values) chartutil.Values { return v })),
		reconciler.WithMaxReleaseHistory(r.historyLimit()),
		reconciler.WithWaitForDeletionTimeout(100*time.Millisecond),
	)
	if err != nil {
		return err
	}
	_, err = library.Reconcile(ctx, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(r.resource)})
	return err
}

// historyLimit keeps failed revisions, from whose number the next retry's delay is computed.
func (r *Release) historyLimit() int {
	if r.kind.PerNode && r.newest(helmrelease.StatusDeployed) == 0 {
		return maxNodeHistory
	}
	return maxHistory
}

// chart returns the chart to give to Helm. A windlass chart is already rendered, so its templates are left out: Helm would render
// them again and store them in each revision.
func (r *Release) chart() (*chart.Chart, error) {
	if r.kind.Chart.Ordinary {
		return r.kind.Chart.New()
	}
	metadata := r.kind.Chart.Metadata
	metadata.Dependencies = nil
	return &chart.Chart{Metadata: &metadata}, nil
}

// resourceClient gives the library the version of the resource that the reconcile planned for. It also drops the library's status
// writes, which would replace the status with one that contains the manifest.
type resourceClient struct {
	client.Client
	resource *object.Object
}

func (c resourceClient) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	if o, ok := into.(*object.Object); ok && c.resource.GetDeletionTimestamp() == nil {
		c.resource.DeepCopyInto(o)
		return nil
	}
	return c.Client.Get(ctx, key, into, options...)
}

func (c resourceClient) Status() client.SubResourceWriter { return droppedStatus{c.Client.Status()} }

type droppedStatus struct{ client.SubResourceWriter }

func (droppedStatus) Update(context.Context, client.Object, ...client.SubResourceUpdateOption) error {
	return nil
}

// plannedActions replaces the library's release name, and is the post-renderer that gives Helm the planned manifest.
type plannedActions struct {
	helmclient.ActionInterface
	release  *Release
	manifest string
	// values keeps the nulls with which a spec removes a chart's default. The library's copy has lost them.
	values map[string]any
	labels map[string]string
}

func (a plannedActions) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	if a.release.kind.Chart.Ordinary {
		return pipeline.OrdinaryPostRenderer{Resource: a.release.resource}.Run(rendered)
	}
	return bytes.NewBufferString(a.manifest), nil
}

func (a plannedActions) Get(string, ...helmclient.GetOption) (*helmrelease.Release, error) {
	if !a.release.exists() {
		return nil, driver.ErrReleaseNotFound
	}
	return a.release.history[0], nil
}

// Install and Upgrade disable Helm's validation, which would load the OpenAPI documents only to learn that the server validates.

func (a plannedActions) Install(_, namespace string, c *chart.Chart, _ map[string]any, options ...helmclient.InstallOption) (*helmrelease.Release, error) {
	options = append(options, helmclient.WithInstallPostRenderer(a), func(install *action.Install) error {
		install.DisableOpenAPIValidation, install.Labels, install.Timeout = true, a.labels, hookTimeout
		return nil
	})
	return a.ActionInterface.Install(a.release.name(), namespace, c, a.values, options...)
}

func (a plannedActions) Upgrade(_, namespace string, c *chart.Chart, _ map[string]any, options ...helmclient.UpgradeOption) (*helmrelease.Release, error) {
	var requested action.Upgrade
	for _, option := range options {
		if err := option(&requested); err != nil {
			return nil, err
		}
	}
	if requested.DryRun {
		// The library uses a dry run only to compare manifests, and Apply already knows that they differ.
		return &helmrelease.Release{Manifest: a.labels[annotation.ContentLabel]}, nil
	}
	options = append(options, helmclient.WithUpgradePostRenderer(a), func(upgrade *action.Upgrade) error {
		upgrade.DisableOpenAPIValidation, upgrade.Labels, upgrade.Timeout = true, a.labels, hookTimeout
		// Otherwise an empty spec would keep the values of the last revision.
		upgrade.ResetValues = true
		return nil
	})
	return a.ActionInterface.Upgrade(a.release.name(), namespace, c, a.values, options...)
}

func (a plannedActions) Uninstall(_ string, options ...helmclient.UninstallOption) (*helmrelease.UninstallReleaseResponse, error) {
	return a.ActionInterface.Uninstall(a.release.name(), append(options, func(uninstall *action.Uninstall) error {
		uninstall.Timeout = hookTimeout
		return nil
	})...)
}

// Reconcile does nothing, because Repair handles drift, even when a reconcile never calls the library.
func (plannedActions) Reconcile(*helmrelease.Release) error { return nil }
