package nodes

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/internal/controller"
	"github.com/windlass-operator/windlass/internal/controller/identity"
	"github.com/windlass-operator/windlass/internal/controller/nodes/fencing"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
	"github.com/windlass-operator/windlass/pkg/kube/watch"
	"github.com/windlass-operator/windlass/test/testkit"
)

const fleetSet = `{apiVersion: infra.yaook.cloud/v1, kind: NodeSet, metadata: {name: set, namespace: cloud},
  spec: {kind: NovaComputeNode, schedulingKeys: [key], template: {}}}`

// fleet is a NodeSet on a fake cluster. The test plays the controller of the nodes' resources, and Nova reports all nodes up.
type fleet struct {
	openstack.Hosts
	t       *testing.T
	sets    Sets
	kind    *catalog.Kind
	cluster *store.Cluster
	hub     *watch.Hub
	names   []string
	// objectsRead counts the objects that the cluster has returned.
	objectsRead int
}

// cacheOf is a cache that is never behind.
type cacheOf struct {
	cache.Informers
	client.Reader
}

func newFleet(t *testing.T, size int) *fleet {
	kinds, compute := builtInKinds(t)
	setKind, err := kinds.Named("NodeSet")
	testkit.Must(t, err)
	f := &fleet{t: t, kind: compute, hub: watch.NewHub(t.Context(), nil, meta.NewDefaultRESTMapper(nil), false)}
	f.cluster = testkit.FakeCluster(t, fleetSet+`
---
{apiVersion: yaook.cloud/v1, kind: YaookDisruptionBudget, metadata: {name: all}, spec: {nodeSelectors: [{matchLabels: {}}], maxUnavailable: "10%"}}`,
		interceptor.Funcs{
			Get: func(ctx context.Context, c client.WithWatch, key client.ObjectKey, o client.Object, options ...client.GetOption) error {
				f.objectsRead++
				return c.Get(ctx, key, o, options...)
			},
			List: func(ctx context.Context, c client.WithWatch, list client.ObjectList, options ...client.ListOption) error {
				err := c.List(ctx, list, options...)
				f.objectsRead += meta.LenList(list)
				return err
			},
		})
	f.sets = Sets{Kind: setKind, Shared: &Shared{
		Pipeline: &pipeline.Pipeline{Catalog: kinds}, Keystones: &identity.Keystones{Period: time.Hour}, NodeCache: cacheOf{Reader: f.cluster.Client},
		FakeHosts: func(string) openstack.Hosts { return f },
	}}
	for i := range size {
		f.names = append(f.names, fmt.Sprintf("n%03d", i))
		testkit.Must(t, f.cluster.Client.Create(t.Context(), testkit.Object(t, fmt.Sprintf(
			`{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {key: ""}}, status: {addresses: [{type: InternalIP, address: "2001:db8::%d"}]}}`, f.names[i], i))))
	}
	return f
}

func (f *fleet) Reports(context.Context) (map[string]openstack.HostReport, error) {
	reports := map[string]openstack.HostReport{}
	for _, name := range f.names {
		reports[name] = openstack.HostReport{Up: true}
	}
	return reports, nil
}

func (f *fleet) converge() outcome.Outcome {
	reader := f.hub.Begin(watch.Subscriber{Namespace: "cloud"}, f.cluster.Client)
	result, err := f.sets.Converge(f.t.Context(), &controller.Reconciliation{
		Shared:   controller.Shared{Client: reader, Events: &events.FakeRecorder{}},
		Resource: testkit.Object(f.t, fleetSet), Reader: reader, Store: &store.Cluster{Client: reader, Namespace: "cloud"}, Now: time.Now(),
	})
	testkit.Must(f.t, err)
	return result
}

func (f *fleet) resources() map[string]*object.Object {
	inventory, err := ReadInventory(f.t.Context(), f.cluster, f.kind)
	testkit.Must(f.t, err)
	return inventory.Resources
}

const (
	nodeUp      = `{installedRelease: "2026.1", node: {rolledOut: true}, conditions: [{type: Available, status: "True"}, {type: Ready, status: "True"}]}`
	nodeDown    = `{installedRelease: "2026.1", node: {rolledOut: true}, conditions: [{type: Available, status: "False"}]}`
	nodeWaiting = `{installedRelease: "2026.1", node: {pendingRestart: next}, conditions: [{type: Available, status: "True"}]}`
)

func (f *fleet) setStatus(resource *object.Object, status string) {
	resource.Object["status"] = testkit.Object(f.t, "{apiVersion: v1, kind: Any, metadata: {name: any}, status: "+status+"}").Object["status"]
	testkit.Must(f.t, f.cluster.Client.Update(f.t.Context(), resource))
	f.sets.markChanged("cloud", resource.GetName())
}

// join returns how many resources each reconcile has created.
func (f *fleet) join() (created []int) {
	for range f.names {
		if f.converge().IsDone() {
			return created
		}
		created = append(created, 0)
		for _, resource := range f.resources() {
			if resource.Object["status"] == nil {
				created[len(created)-1]++
				testkit.Must(f.t, f.cluster.Client.Create(f.t.Context(), testkit.Object(f.t, fmt.Sprintf(
					`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: cloud, labels: {%s, %s: ledger}}, data: {ledger.json: '{"format": 1, "installed": "2026.1"}'}}`,
					resource.GetName(), testkit.ChildOf(f.kind.Group, f.kind.Plural, resource.GetName()), object.ComponentLabel))))
				f.setStatus(resource, nodeUp)
			}
		}
	}
	f.t.Fatal("the nodes have not joined: ", f.converge().Message)
	return nil
}

func (f *fleet) permitted() (names []string) {
	for name, resource := range f.resources() {
		if object.Annotation(resource, annotation.RestartPermit) != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func TestNodesJoinInTurns(t *testing.T) {
	testkit.Equal(t, "new resources", newFleet(t, 70).join(), []int{32, 32, 6})
}

func TestNodesThatNeverStartGiveUpTheirTurns(t *testing.T) {
	f := newFleet(t, 40)
	f.converge()
	f.converge()
	testkit.Equal(t, "resources at first", len(f.resources()), specsAtOnce)
	for _, plan := range f.sets.memoryOf(client.ObjectKey{Namespace: "cloud", Name: "set"}).plans {
		plan.specWritten = plan.specWritten.Add(-turnLength)
	}
	f.converge()
	testkit.Equal(t, "resources after the turn", len(f.resources()), 40)
}

func TestTheEventOfOneNodeReadsNoOtherNode(t *testing.T) {
	reads := func(size int) int {
		f := newFleet(t, size)
		f.join()
		f.setStatus(f.resources()["n003"], nodeDown)
		f.objectsRead = 0
		testkit.Contains(t, f.converge().Message, fmt.Sprintf("%d of %d nodes", size-1, size), "n003")
		return f.objectsRead
	}
	testkit.Equal(t, "objects read with 80 nodes and with 5", reads(80), reads(5))
}

// The budget is a share of all nodes, of which a partial reconcile reads only a few.
func TestPartialReconcilesKeepTheBudget(t *testing.T) {
	for _, isFull := range []bool{false, true} {
		f := newFleet(t, 30)
		f.join()
		set := func(status string, names ...string) []string {
			for _, name := range names {
				f.setStatus(f.resources()[name], status)
			}
			if isFull {
				f.sets.memories.Clear()
			}
			f.converge()
			return f.permitted()
		}
		set(nodeDown, "n020")
		testkit.Equal(t, "beside a node that is down", set(nodeWaiting, f.names[:6]...), []string{"n000", "n001"})
		testkit.Equal(t, "without a change", set(""), []string{"n000", "n001"})
		testkit.Equal(t, "when that node is back", set(nodeUp, "n020"), []string{"n000", "n001", "n002"})
		set(nodeDown, "n021")
		testkit.Equal(t, "when one has restarted, and another is down", set(nodeUp, "n000"), []string{"n001", "n002"})
		testkit.Equal(t, "when all three have restarted", set(nodeUp, "n001", "n002"), []string{"n003", "n004"})
	}
}

func TestASetWithoutFencingReportsNoFencedNode(t *testing.T) {
	f := newFleet(t, 2)
	f.join()
	memory := f.sets.memoryOf(client.ObjectKey{Namespace: "cloud", Name: "set"})
	memory.fenced, memory.inputs = map[string]fencing.Status{"n000": {State: fencing.Blocked, Message: "from an earlier spec"}}, ""
	testkit.Equal(t, "message", f.converge().Message, "")
}
