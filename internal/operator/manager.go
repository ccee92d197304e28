package operator

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/controller"
	"github.com/windlass-operator/windlass/internal/controller/nodes"
	"github.com/windlass-operator/windlass/internal/release"
	"github.com/windlass-operator/windlass/pkg/kube/watch"
)

// withoutRateLimit leaves rate limiting to the API server's priority and fairness.
func withoutRateLimit(restConfig *rest.Config) *rest.Config {
	restConfig = rest.CopyConfig(restConfig)
	restConfig.QPS, restConfig.UserAgent = -1, name
	return restConfig
}

func newManager(restConfig *rest.Config, kinds []*catalog.Kind, options Options) (manager.Manager, error) {
	settings := manager.Options{
		Cache: cache.Options{
			DefaultTransform: cache.TransformStripManagedFields(),
			ByObject:         map[client.Object]cache.ByObject{&corev1.Node{}: {Transform: nodes.TrimNode}},
		},
		Metrics:                metricsserver.Options{BindAddress: options.MetricsAddress},
		HealthProbeBindAddress: options.HealthAddress,
		// Run may be called again in one process.
		Controller: config.Controller{SkipNameValidation: new(true)},
	}
	if len(options.Namespaces) > 0 {
		settings.Cache.DefaultNamespaces = map[string]cache.Config{}
		for _, namespace := range options.Namespaces {
			settings.Cache.DefaultNamespaces[namespace] = cache.Config{}
		}
	}
	// A process that only serves the webhook needs no leader election.
	if options.LeaseNamespace != "" && len(kinds) > 0 {
		lock, err := newLeaseLock(restConfig, kinds, options)
		if err != nil {
			return nil, err
		}
		settings.LeaderElection, settings.LeaderElectionID, settings.LeaderElectionResourceLockInterface = true, name, lock
		settings.LeaseDuration, settings.LeaderElectionReleaseOnCancel = new(leaseDuration), true
	}
	mgr, err := manager.New(restConfig, settings)
	if err != nil {
		return nil, err
	}
	return mgr, errors.Join(mgr.AddHealthzCheck("alive", healthz.Ping), mgr.AddReadyzCheck("started", healthz.Ping))
}

func newShared(ctx context.Context, mgr manager.Manager, namespaces []string) (controller.Shared, error) {
	direct, err := client.New(mgr.GetConfig(), client.Options{HTTPClient: mgr.GetHTTPClient(), Mapper: mgr.GetRESTMapper()})
	if err != nil {
		return controller.Shared{}, err
	}
	helm, err := release.NewHelm(mgr.GetConfig(), mgr.GetRESTMapper())
	if err != nil {
		return controller.Shared{}, err
	}
	metadataClient, err := metadata.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	return controller.Shared{
		Client: direct, Events: mgr.GetEventRecorder(name), Helm: helm, Namespaces: namespaces, Cache: mgr.GetCache(),
		Hub: watch.NewHub(ctx, metadataClient, mgr.GetRESTMapper(), len(namespaces) == 0),
	}, err
}
