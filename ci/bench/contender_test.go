//go:build bench

package bench

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	runtimemetrics "runtime/metrics"
	"runtime/pprof"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/operator-framework/helm-operator-plugins/pkg/reconciler"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/internal/operator"
	"github.com/windlass-operator/windlass/test/testenv"
	"github.com/windlass-operator/windlass/test/testenv/widget"
)

const (
	roleVariable      = "BENCH_ROLE"
	namespaceVariable = "BENCH_NAMESPACE"
	// harnessVariable names a kubeconfig for the fake servers, whose requests are not counted.
	harnessVariable = "BENCH_KUBECONFIG"

	// workers is windlass's number of workers for each kind.
	workers = 4
)

var profiles = flag.String("profiles", "", "folder for a CPU profile of each operator's process, and one of its largest heap")

// TestContender is the main function of a contender, an operator under measurement. It runs until stdin is closed.
func TestContender(t *testing.T) {
	role, namespace := os.Getenv(roleVariable), os.Getenv(namespaceVariable)
	if role == "" {
		t.Skip("it runs in the processes that the other tests start")
	}
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	ctx, stop := context.WithCancel(t.Context())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	if *profiles != "" {
		go profileLargestHeap(ctx, t, filepath.Join(*profiles, role+".heap"))
	}
	restConfig := config.GetConfigOrDie()
	kinds := mustValue(widget.Catalog())
	if role == "cloud" {
		runWithFakeServers(ctx, t, restConfig, kinds, namespace)
		return
	}
	go printProgress(ctx, t)
	if role == "windlass" {
		must(t, operator.Run(ctx, restConfig, pipeline.New(kinds, pipeline.DefaultOptions()), operator.Options{
			Kinds: []string{"Widget"}, Namespaces: []string{namespace}, SkipCRDs: true, MetricsAddress: "0", HealthAddress: "0",
		}))
		return
	}
	runLibrary(ctx, t, restConfig, kinds, namespace, role == "tuned")
}

func profileLargestHeap(ctx context.Context, t *testing.T, file string) {
	t.Helper()
	live := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for largest := uint64(0); ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if runtimemetrics.Read(live); live[0].Value.Uint64() > largest+largest/20 {
			largest = live[0].Value.Uint64()
			var profile bytes.Buffer
			must(t, errors.Join(pprof.WriteHeapProfile(&profile), os.WriteFile(file, profile.Bytes(), 0o600)))
		}
	}
}

func runWithFakeServers(ctx context.Context, t *testing.T, restConfig *rest.Config, kinds *catalog.Catalog, namespace string) {
	t.Helper()
	harness := mustValue(clientcmd.BuildConfigFromFlags("", os.Getenv(harnessVariable)))
	harness.QPS = -1
	c := mustValue(client.NewWithWatch(harness, client.Options{}))
	o := (&testenv.Cluster{Config: restConfig, Client: c, Catalog: kinds}).NewOperator(t, namespace)
	o.Options.LeaseNamespace, o.Options.SkipCRDs = namespace, false
	o.Options.Hosts, o.Options.DialKeystone = nil, dialStandIns
	must(t, operator.Run(ctx, restConfig, o.Pipeline, o.Options))
}

// runLibrary runs helm-operator-plugins' reconciler. controller-runtime has no client rate limit by default, so "tuned" differs
// from "stock" only in the number of workers.
func runLibrary(ctx context.Context, t *testing.T, restConfig *rest.Config, kinds *catalog.Catalog, namespace string, tuned bool) {
	t.Helper()
	kind := mustValue(kinds.Named("Widget"))
	chart := mustValue(kind.Chart.New())
	// Helm rewrites a chart that declares dependencies, which several workers would do at once.
	chart.Metadata.Dependencies = nil
	options := []reconciler.Option{reconciler.WithChart(*chart), reconciler.WithGroupVersionKind(kind.GVK().GroupVersion().WithKind(plainKind))}
	if tuned {
		options = append(options, reconciler.WithMaxConcurrentReconciles(workers))
	}
	library := mustValue(reconciler.New(options...))
	mgr, err := manager.New(restConfig, manager.Options{
		Metrics: metricsserver.Options{BindAddress: "0"}, Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{namespace: {}}},
	})
	must(t, err)
	must(t, library.SetupWithManager(mgr))
	must(t, mgr.Start(ctx))
}

// printProgress prints "started" once the workers run, and "idle" once every resource is reconciled and the queue is empty.
func printProgress(ctx context.Context, t *testing.T) {
	t.Helper()
	for started := false; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		sums := map[string]float64{}
		for _, family := range mustValue(metrics.Registry.Gather()) {
			for _, metric := range family.GetMetric() {
				sums[family.GetName()] += metric.GetCounter().GetValue() + metric.GetGauge().GetValue()
			}
		}
		if !started && sums["controller_runtime_max_concurrent_reconciles"] > 0 {
			started = true
			fmt.Println("started")
		}
		if sums["controller_runtime_reconcile_total"] >= resources && sums["workqueue_depth"]+sums["controller_runtime_active_workers"] == 0 {
			fmt.Println("idle")
			return
		}
	}
}
