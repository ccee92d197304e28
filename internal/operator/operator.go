// Package operator starts the operator process: it applies the CRDs, runs leader election, and registers the controllers.
package operator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"helm.sh/helm/v3/pkg/kube"
	corev1 "k8s.io/api/core/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/internal/client/bmc"
	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/internal/controller"
	"github.com/windlass-operator/windlass/internal/controller/backup"
	"github.com/windlass-operator/windlass/internal/controller/content"
	"github.com/windlass-operator/windlass/internal/controller/identity"
	"github.com/windlass-operator/windlass/internal/controller/installer"
	"github.com/windlass-operator/windlass/internal/controller/login"
	"github.com/windlass-operator/windlass/internal/controller/nodes"
	"github.com/windlass-operator/windlass/internal/controller/ordinary"
	"github.com/windlass-operator/windlass/internal/controller/quorum"
	"github.com/windlass-operator/windlass/internal/controller/quorum/galera"
	"github.com/windlass-operator/windlass/internal/controller/quorum/ovsdb"
	"github.com/windlass-operator/windlass/internal/controller/quorum/rabbitmq"
	"github.com/windlass-operator/windlass/internal/controller/service"
	"github.com/windlass-operator/windlass/internal/release"
	"github.com/windlass-operator/windlass/internal/review/webhook"
)

const name = "windlass"

// protocols are the quorum protocols that a chart can name for its StatefulSet.
var protocols = map[string]quorum.Protocol{"galera": galera.Decide, "ovsdb": ovsdb.Decide, "rabbitmq": rabbitmq.Decide}

func init() { kube.ManagedFieldsManager = release.FieldManager }

// Options are the flags of `windlass run`.
type Options struct {
	// Kinds and Namespaces restrict what the operator reconciles. Empty means all.
	Kinds, Namespaces []string
	// ExceptKinds are reconciled by other processes, but this process's webhook still validates them.
	ExceptKinds []string
	SkipCRDs    bool
	// LeaseNamespace turns leader election on.
	LeaseNamespace string
	// MetricsAddress and HealthAddress are "0" for none.
	MetricsAddress, HealthAddress string
	Webhook                       webhook.Options
	// DialMySQL and DialAMQP connect to the servers of MySQLServices and AMQPServers.
	DialMySQL login.MySQLDialer
	DialAMQP  login.AMQPDialer
	// DialKeystone is nil for the real network.
	DialKeystone openstack.Dialer
	// KeystonePeriod is the time between two checks of a user or a catalog entry, or 0 for the default.
	KeystonePeriod time.Duration
	// Hosts replaces the OpenStack service of a per-node kind in tests.
	Hosts func(kind string) openstack.Hosts
	// Gateways replaces nodes.ProbeGateway in tests.
	Gateways nodes.GatewayProbe
	// Confinement replaces nodes.ProbeConfinement in tests.
	Confinement nodes.ConfinementProbe
	// BMCs replaces bmc.New in tests.
	BMCs nodes.BMCDialer
	// Probe reaches the members of clustered servers.
	Probe quorum.Probe
	// ReadLog defaults to reading from the API server.
	ReadLog backup.LogReader
	// ClusterDNS is nil outside a pod, where the cluster's domain cannot be checked.
	ClusterDNS Resolver
}

// Run runs the operator until ctx ends.
func Run(ctx context.Context, restConfig *rest.Config, p *pipeline.Pipeline, options Options) error {
	validated, kinds, err := selectKinds(p.Catalog, options)
	if err != nil {
		return err
	}
	restConfig = withoutRateLimit(restConfig)
	// The manager does not exist yet, so the readiness probe fails until the CRDs are in place.
	if err := ensureCRDs(ctx, restConfig, p.Catalog.Kinds, kinds, !options.SkipCRDs); err != nil {
		return err
	}
	mgr, err := newManager(restConfig, kinds, options)
	if err != nil {
		return err
	}
	keystones := &identity.Keystones{
		Sessions: openstack.Sessions{Dial: options.DialKeystone}, ClusterDomain: p.ClusterDomain(),
		Period: cmp.Or(options.KeystonePeriod, identity.DefaultPeriod),
	}
	nodesShared := &nodes.Shared{
		Pipeline: p, Keystones: keystones, NodeCache: mgr.GetCache(), FakeHosts: options.Hosts,
		Gateways: options.Gateways, Confinement: options.Confinement, BMCs: options.BMCs,
	}
	if options.Gateways == nil {
		nodesShared.Gateways = nodes.ProbeGateway
	}
	if options.Confinement == nil {
		nodesShared.Confinement = nodes.ProbeConfinement
	}
	if options.BMCs == nil {
		nodesShared.BMCs = bmc.New
	}
	if err := addControllers(ctx, mgr, nodesShared, kinds, options); err != nil {
		return err
	}
	if err := webhook.Add(mgr, p, validated, options.Namespaces, nodesShared.CheckDeletion, options.Webhook); err != nil {
		return err
	}
	if options.ClusterDNS != nil {
		go checkClusterDomain(ctx, options.ClusterDNS, p.ClusterDomain())
	}
	return mgr.Start(ctx)
}

// RunInstaller reconciles the OpenStack resource until ctx ends. It uses only the lease and the addresses from options.
func RunInstaller(ctx context.Context, restConfig *rest.Config, build installer.Build, namespace string, options Options) error {
	kind, err := catalog.Installer()
	if err != nil {
		return err
	}
	mgr, err := newManager(withoutRateLimit(restConfig), []*catalog.Kind{kind}, options)
	if err != nil {
		return err
	}
	shared, err := newShared(ctx, mgr, nil)
	if err != nil {
		return err
	}
	if err := controller.Add(mgr, shared, kind, installer.Logic{Kind: kind, Build: build, Namespace: namespace}); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// selectKinds returns the kinds that the options name, and the subset that this process reconciles.
func selectKinds(c *catalog.Catalog, options Options) (named, own []*catalog.Kind, err error) {
	if named, err = kindsNamed(c, options.Kinds); err != nil {
		return nil, nil, fmt.Errorf("--kinds: %w", err)
	}
	except, err := kindsNamed(c, options.ExceptKinds)
	if err != nil {
		return nil, nil, fmt.Errorf("--except-kinds: %w", err)
	}
	if len(named) == 0 {
		named = c.Kinds
	}
	own = slices.DeleteFunc(slices.Clone(named), func(kind *catalog.Kind) bool { return slices.Contains(except, kind) })
	return named, own, nil
}

func kindsNamed(c *catalog.Catalog, names []string) (kinds []*catalog.Kind, err error) {
	for _, name := range names {
		kind, err := c.Named(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	return kinds, nil
}

func addControllers(ctx context.Context, mgr manager.Manager, nodesShared *nodes.Shared, kinds []*catalog.Kind, options Options) error {
	shared, err := newShared(ctx, mgr, options.Namespaces)
	if err != nil {
		return err
	}
	p, keystones := nodesShared.Pipeline, nodesShared.Keystones
	for _, kind := range p.Catalog.Kinds {
		if kind.PerNode {
			shared.PerNodePlurals = append(shared.PerNodePlurals, kind.Plural)
		}
	}
	var cachedNodes pipeline.NodeLister
	if slices.ContainsFunc(kinds, func(kind *catalog.Kind) bool { return kind.GVK() == nodespec.SetKind }) {
		cachedNodes = nodesShared.ListNodes
	}
	for _, kind := range kinds {
		logic := map[string]controller.Logic{
			login.MySQLKind:          login.Logic{Kind: kind, Driver: options.DialMySQL},
			login.AMQPKind:           login.Logic{Kind: kind, Driver: options.DialAMQP},
			backup.Kind:              backup.Backup{Kind: kind},
			backup.RestoreKind:       backup.Restore{Kind: kind, Catalog: p.Catalog, ReadLog: logReader(mgr, options.ReadLog)},
			identity.UserKind:        identity.Users{Kind: kind, Keystones: keystones},
			identity.EndpointKind:    identity.Endpoints{Kind: kind, Keystones: keystones},
			identity.ExternalKind:    identity.External{Kind: kind, Keystones: keystones},
			content.Kind:             content.Logic{Kind: kind, Keystones: keystones},
			nodespec.SetKind.Kind:    nodes.Sets{Kind: kind, Shared: nodesShared},
			nodespec.BudgetKind.Kind: nodes.Budgets{Kind: kind, Shared: nodesShared},
		}[kind.Name]
		switch {
		case kind.Chart != nil && kind.Chart.Ordinary:
			logic = ordinary.Logic{Kind: kind}
		case kind.Chart != nil:
			logic = service.Logic{Kind: kind, Pipeline: p, Protocols: protocols, Probe: options.Probe, Nodes: cachedNodes}
			logic = nodes.Guard{Logic: logic, Shared: nodesShared}
		case logic == nil:
			return fmt.Errorf("%s has neither a chart nor a controller", kind.Name)
		}
		if kind.Name == backup.ServiceKind {
			logic = backup.Schedule{Logic: logic}
		}
		if kind.Name == backup.OVSDBKind {
			logic = backup.OVSDB{Logic: logic}
		}
		if kind.PerNode {
			logic = nodes.Drain{Logic: logic, Shared: nodesShared}
		}
		if err := controller.Add(mgr, shared, kind, logic); err != nil {
			return fmt.Errorf("controller of %s: %w", kind.Name, err)
		}
	}
	return nil
}

func logReader(mgr manager.Manager, given backup.LogReader) backup.LogReader {
	if given != nil {
		return given
	}
	return func(ctx context.Context, pod *corev1.Pod) ([]byte, error) {
		core, err := coreclient.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
		if err != nil {
			return nil, err
		}
		return core.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: pod.Spec.Containers[0].Name}).DoRaw(ctx)
	}
}
