//go:build bench

package bench

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testenv/widget"
	"github.com/windlass-operator/windlass/test/testkit"
)

const (
	resources = 100
	// plainKind is the Widget kind for helm-operator-plugins, whose status windlass's CRD would refuse.
	plainKind = "PlainWidget"
	plainCRD  = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: plainwidgets.test.windlass.dev}
spec:
  group: test.windlass.dev
  scope: Namespaced
  names: {kind: PlainWidget, plural: plainwidgets}
  versions:
    - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}`
)

var alone = flag.Bool("alone", false, "leave out the two runs of the library's own reconciler, which take most of the time")

func widgets(t *testing.T, namespace, kind string) (all []*object.Object) {
	t.Helper()
	for i := range resources {
		o := testkit.Object(t, widget.Spec{Release: 1, Setting: i}.Manifest(fmt.Sprint("w", i)))
		o.SetKind(kind)
		o.SetNamespace(namespace)
		all = append(all, o)
	}
	return all
}

// applyAll applies objects with server-side apply, as many at a time as windlass has workers.
func applyAll(t *testing.T, c client.Client, objects []*object.Object) {
	t.Helper()
	var group errgroup.Group
	group.SetLimit(workers)
	for _, o := range objects {
		group.Go(func() error {
			return c.Apply(t.Context(), client.ApplyConfigurationFromUnstructured(o), client.FieldOwner("bench"))
		})
	}
	must(t, group.Wait())
}

// converge creates the resources, and returns once the condition has been true on each.
func (l *lab) converge(t *testing.T, namespace, kind, condition string) {
	t.Helper()
	all := widgets(t, namespace, kind)
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(all[0].GroupVersionKind().GroupVersion().WithKind(kind + "List"))
	done := map[string]bool{}
	finished := watchFor(t, l.Client, namespace, list, func(o *object.Object) bool {
		conditions, _, _ := unstructured.NestedSlice(o.Object, "status", "conditions")
		for _, c := range conditions {
			if fields := c.(map[string]any); fields["type"] == condition && fields["status"] == "True" && strings.HasPrefix(o.GetName(), "w") {
				done[o.GetName()] = true
			}
		}
		return len(done) == resources
	})
	applyAll(t, l.Client, all)
	<-finished
}

// result has the samples of one measurement. ownCPU is the contender's CPU seconds, and serverCPU the API server's.
type result struct{ seconds, requests, writes, ownCPU, serverCPU samples }

// measure adds one run of work, which returns the CPU seconds that the contender has spent on it.
func (l *lab) measure(t *testing.T, r *result, work func() float64) {
	t.Helper()
	l.requests(t)
	server, started := l.serverCPU(t), time.Now()
	r.ownCPU = append(r.ownCPU, work())
	r.seconds = append(r.seconds, time.Since(started).Seconds())
	r.serverCPU = append(r.serverCPU, l.serverCPU(t)-server)
	counted := l.requests(t)
	r.requests, r.writes = append(r.requests, float64(counted.total())), append(r.writes, float64(len(counted.writes)))
}

func (r *result) String() string {
	return fmt.Sprintf("%s s, %s requests, %.0f writes; CPU %.1f s, and the API server's %.1f s",
		r.seconds.show("%.1f"), r.requests.show("%.0f"), r.writes.median(), r.ownCPU.median(), r.serverCPU.median())
}

func (l *lab) measureFloor(t *testing.T, into *result) {
	t.Helper()
	var rendered []*object.Object
	p := pipeline.New(l.Catalog, pipeline.DefaultOptions())
	for _, resource := range widgets(t, l.NewIdleSite(t).Name, "Widget") {
		out, err := p.Run(t.Context(), pipeline.Request{Resource: resource, Ledger: ledger.New(), Offline: true})
		must(t, err)
		rendered = append(rendered, out.Output.Objects.Sorted()...)
	}
	config := mustValue(clientcmd.BuildConfigFromFlags("", l.kubeconfig))
	config.QPS = -1
	c, err := client.New(config, client.Options{})
	must(t, err)
	l.measure(t, into, func() float64 {
		before := cpuSeconds(os.Getpid())
		applyAll(t, c, rendered)
		return cpuSeconds(os.Getpid()) - before
	})
}

func (l *lab) measureContender(t *testing.T, role string, converge, restart *result) {
	t.Helper()
	namespace, kind, condition := l.NewIdleSite(t).Name, plainKind, "Deployed"
	b := current
	if role == "baseline" {
		b, role = baseline, "windlass"
	}
	if role == "windlass" {
		kind, condition = "Widget", "Ready"
	}
	c := l.start(t, b, role, namespace)
	c.await(t, "started")
	l.measure(t, converge, func() float64 {
		before := cpuSeconds(c.Process.Pid)
		l.converge(t, namespace, kind, condition)
		return cpuSeconds(c.Process.Pid) - before
	})
	c.stop(t)

	l.measure(t, restart, func() float64 {
		c = l.start(t, b, role, namespace)
		c.await(t, "idle")
		return cpuSeconds(c.Process.Pid)
	})
	c.stop(t)
}

func TestConverge(t *testing.T) {
	l := newWidgetLab(t)
	must(t, l.Client.Create(t.Context(), testkit.Object(t, plainCRD)))
	roles := []string{"windlass", "baseline", "stock", "tuned"}
	if *alone {
		roles = roles[:2]
	}
	floor, converge, restart := &result{}, map[string]*result{}, map[string]*result{}
	for _, role := range roles {
		converge[role], restart[role] = &result{}, &result{}
	}
	for range *runs {
		l.measureFloor(t, floor)
		for _, role := range roles {
			l.measureContender(t, role, converge[role], restart[role])
		}
	}
	report("converge 100: floor", "", false, "%v", floor)
	for _, role := range roles {
		report("converge 100: "+role, "", false, "%v", converge[role])
	}
	for _, role := range roles {
		report("restart with 100: "+role, "", false, "%v", restart[role])
	}
	faster := func(name string, of map[string]*result, role string) {
		if of[role] != nil {
			report(name+", against "+role, "", false, "%.1f times as fast", of[role].seconds.median()/of["windlass"].seconds.median())
		}
	}
	faster("converge 100", converge, "stock")
	faster("converge 100", converge, "tuned")
	faster("restart with 100", restart, "stock")
	slower := func(role string) float64 { return converge[role].seconds.median() / floor.seconds.median() }
	compare("converge 100, against the floor", "at most 1.7 times", slower("windlass") <= 1.7, "%.1f times", slower("windlass"), slower("baseline"))
	writes := restart["windlass"].writes
	report("restart with 100, writes", "none", slices.Max(writes) == 0, "%s", writes.show("%.0f"))
}
