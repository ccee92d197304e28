//go:build bench

package bench

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testenv"
	"github.com/windlass-operator/windlass/test/testkit"
)

const (
	nodeManifest = `{apiVersion: v1, kind: Node, metadata: {name: node-%[1]d-x, labels: {compute.yaook.cloud/hypervisor: kvm, number: n%[1]d}},
status: {addresses: [{type: InternalIP, address: "2001:db8::%[1]d"}]}}`
	budget = `{apiVersion: yaook.cloud/v1, kind: YaookDisruptionBudget, metadata: {name: all},
spec: {nodeSelectors: [{matchLabels: {}}], maxUnavailable: "10%"}}`
	templateOfAll = `{nodeSelectors: [{matchLabels: {}}], hostDevices: false, novaComputeConfig: {DEFAULT: {debug: true}}}`
	// podEvents is the number of nodes that go down and up, one after another.
	podEvents = 10
)

var (
	mostNodes     = flag.Int("nodes", 2000, "number of nodes in the largest run; the others have a tenth and a twentieth")
	baselineNodes = flag.Int("baseline-nodes", 125, "number of nodes with which the baseline begins")
	baselineTime  = flag.Duration("baseline-time", 30*time.Minute, "the baseline's nodes double while they can be expected to join in this time")
)

func nodeName(number int) string { return fmt.Sprintf("node-%d-x", number) }

// cost is what a piece of work has taken. cpu is the operator's, and serverCPU the API server's.
type cost struct {
	seconds, cpu, serverCPU, requests float64
	// lists counts the requests for Nova's or Neutron's list of all nodes.
	lists int64
}

func (c cost) String() string {
	return fmt.Sprintf("%.0f s, %.0f requests, %d lists of OpenStack; CPU %.1f s, and the API server's %.1f s", c.seconds, c.requests, c.lists, c.cpu, c.serverCPU)
}

func (c cloud) costOf(t *testing.T, work func()) cost {
	t.Helper()
	c.requests(t)
	cpu, server, lists, started := cpuSeconds(c.Process.Pid), c.serverCPU(t), c.services.lists.Load(), time.Now()
	work()
	return cost{
		seconds: time.Since(started).Seconds(), cpu: cpuSeconds(c.Process.Pid) - cpu, serverCPU: c.serverCPU(t) - server,
		requests: float64(c.requests(t).total()), lists: c.services.lists.Load() - lists,
	}
}

// awaitNodes waits until both NodeSets and Nova have rolled out. Before the last node is ready, they may have seen only some Nodes.
func (c cloud) awaitNodes(count int) {
	for _, reference := range []string{"novacomputenodes.compute.yaook.cloud/" + nodeName(count-1), "nodeset/neutron-ovn-agent", "nodeset/nova-compute", nova} {
		c.site.WaitReady(reference)
	}
}

// computePods returns the UIDs of the ready pods of nova-compute.
func (c cloud) computePods(t *testing.T) map[string]bool {
	t.Helper()
	var pods corev1.PodList
	must(t, c.Client.List(t.Context(), &pods, client.InNamespace(c.site.Name), client.MatchingLabels{object.ComponentLabel: "compute"}))
	ready := map[string]bool{}
	for _, pod := range pods.Items {
		if pod.Status.Phase == corev1.PodRunning {
			ready[string(pod.UID)] = true
		}
	}
	return ready
}

func (c cloud) join(t *testing.T, count int) cost {
	t.Helper()
	c.site.Apply(budget)
	c.services.nodes.Store(int64(count))
	joined := c.costOf(t, func() {
		c.applyMany(t, count, nodeManifest)
		c.awaitNodes(count)
	})
	testkit.Equal(t, "pods of nova-compute", len(c.computePods(t)), count)
	return joined
}

// roll changes an option of nova-compute on all nodes.
func (c cloud) roll(t *testing.T, count int) cost {
	t.Helper()
	before := c.computePods(t)
	rolled := c.costOf(t, func() {
		c.site.Patch(nova, `spec: {compute: {configTemplates: [`+templateOfAll+`]}}`)
		c.site.WaitReady(nova)
	})
	after := c.computePods(t)
	for uid := range before {
		delete(after, uid)
	}
	testkit.Equal(t, "new pods of nova-compute", len(after), count)
	return rolled
}

// stallPods takes podEvents nodes down and up again, and waits each time until the NodeSet has shown both.
func (c cloud) stallPods(t *testing.T) cost {
	t.Helper()
	return c.costOf(t, func() {
		for i := range podEvents {
			name := nodeName(i)
			c.site.Pods.SetBehavior(func(pod testenv.Pod) testenv.PodBehavior {
				return testenv.PodBehavior{Stalls: strings.HasPrefix(pod.Name, "nova-compute-"+name)}
			})
			c.site.WaitFor("nodeset/nova-compute", status.Updating, name)
			c.site.Pods.SetBehavior(nil)
			c.site.WaitReady("nodeset/nova-compute")
		}
		c.site.WaitReady(nova)
	})
}

// TestJoin compares the join of a fleet with the baseline's.
func TestJoin(t *testing.T) {
	measure := func(b build, count int) (joined cost) {
		t.Run(fmt.Sprint(count), func(t *testing.T) {
			c := newCloud(t, b)
			defer c.stop(t)
			joined = c.join(t, count)
		})
		return joined
	}
	count := *baselineNodes
	before := measure(baseline, count)
	for 2*before.seconds < baselineTime.Seconds() && !t.Failed() {
		next := measure(baseline, 2*count)
		if next.seconds > baselineTime.Seconds() {
			break
		}
		count, before = 2*count, next
	}
	now, name := measure(current, count), fmt.Sprintf("%d nodes join", count)
	compare(name, "", false, "%v", now, before)
	compare(name+", time", "3 times as fast", 3*now.seconds <= before.seconds, "%.0f s", now.seconds, before.seconds)
	compare(name+", requests for each", "at most 120", now.requests <= 120*float64(count), "%.0f", now.requests/float64(count), before.requests/float64(count))
}

// fleetResult has the figures of a fleet of one size.
type fleetResult struct {
	join, roll, events cost
	peak               float64
}

func measureFleet(t *testing.T, count int, further func(*testing.T, cloud)) (r fleetResult) {
	t.Helper()
	t.Run(fmt.Sprint(count), func(t *testing.T) {
		c, name := newCloud(t, current), fmt.Sprintf("%d nodes", count)
		defer c.stop(t)
		r.join = c.join(t, count)
		report(name+" join", "", false, "%v", r.join)
		r.roll = c.roll(t, count)
		report(name+" roll", "", false, "%v", r.roll)
		rest := c.restingMemory()
		r.peak = c.mebibytes("VmHWM")
		report(name+", memory", "", false, "%.0f MiB at rest, peak %.0f", rest, r.peak)
		r.events = c.stallPods(t)
		report(fmt.Sprintf("%s, %d go down and up", name, podEvents), "", false, "%v", r.events)
		if further != nil {
			further(t, c)
		}
	})
	return r
}

// TestFleet measures how the cost grows with the number of nodes.
func TestFleet(t *testing.T) {
	tiny, small, large := measureFleet(t, *mostNodes/20, nil), measureFleet(t, *mostNodes/10, nil), measureFleet(t, *mostNodes, measureSmallChanges)
	if min(tiny.events.cpu, small.events.cpu, large.events.cpu) == 0 {
		t.Skip("the comparisons need all three sizes")
	}
	more := (large.join.cpu + large.roll.cpu) / (small.join.cpu + small.roll.cpu)
	report("10 times the nodes join and roll, CPU", "at most 10.5 times", more <= 10.5, "%.1f times", more)
	report(fmt.Sprintf("%d nodes, peak memory", *mostNodes), "under 400 MiB", large.peak < 400, "%.0f MiB", large.peak)
	requests, cpu := large.events.requests/tiny.events.requests, large.events.cpu/tiny.events.cpu
	report("one node's event among 20 times the nodes", "the same work, to a quarter", max(requests, cpu) <= 1.25,
		"%.2f times the requests, %.2f times the CPU", requests, cpu)
}

func measureSmallChanges(t *testing.T, c cloud) {
	t.Helper()
	c.requests(t)
	for _, node := range c.site.List("node") {
		node.Object["status"].(map[string]any)["conditions"] = []any{map[string]any{"type": "Ready", "status": "True", "lastHeartbeatTime": time.Now().Format(time.RFC3339)}}
		must(t, c.Client.Status().Update(t.Context(), &node))
	}
	time.Sleep(5 * time.Second)
	// The periodic checks of the nodes' Keystone users send requests all the time. Each reconcile of a NodeSet lists the NodeSets.
	caused := c.requests(t)
	reconciles := caused.byKind["list nodesets"]
	report("a heartbeat of each Node", "no reconcile of a NodeSet, no write", reconciles+len(caused.writes) == 0,
		"%d reconciles, %d writes, %d reads", reconciles, len(caused.writes), caused.reads)

	c.site.Patch(nova, `spec: {compute: {configTemplates: [`+templateOfAll+`,
  {nodeSelectors: [{matchLabels: {number: n7}}], novaComputeConfig: {DEFAULT: {reserved_host_cpus: 1}}}]}}`)
	c.site.WaitReady(nova)
	touched := regexp.MustCompile(`node-\d+-x`).FindAllString(strings.Join(c.requests(t).writes, " "), -1)
	touched = slices.Compact(slices.Sorted(slices.Values(touched)))
	report("an edit for one node", "touches only that", slices.Equal(touched, []string{nodeName(7)}), "touches %d", len(touched))
}
