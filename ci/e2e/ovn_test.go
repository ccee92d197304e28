//go:build e2e

// Images: rabbitmq:4.0 glance:2025.1 placement:2025.1 nova:2025.1 nova-compute:2025.1 neutron:2025.1 openvswitch:3.5 ovn:25.03 octavia:2025.1
// Nodes: 2
// Covers: charts/neutron charts/octavia

package e2e

import (
	_ "embed"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/windlass-operator/windlass/test/testkit"
)

//go:embed ovn.py
var ovnScript string

const neutron = "neutrondeployment/neutron"

// TestOvn needs two nodes, because its pods request more than the two CPUs of a small machine.
func TestOvn(t *testing.T) {
	c := newComputeCloud(t)
	c.add("octavia", sharedByCloud)
	c.openstack("token", "issue")
	north, south := ovsdb{c, "neutron-northbound", "OVN_Northbound"}, ovsdb{c, "neutron-southbound", "OVN_Southbound"}
	servers := c.containerIDs("neutron-api")

	c.step("both databases grow to three members", func() {
		c.Patch(neutron, "spec: {setup: {ovn: {northboundOVSDB: {replicas: 3}, southboundOVSDB: {replicas: 3}}}}")
		north.awaitMembers(3)
		south.awaitMembers(3)
	})
	c.step("each leader is killed three times under load", func() {
		stop := c.startChurn()
		for range 3 {
			north.killLeader()
			south.killLeader()
		}
		networks := stop()
		switches := strings.Fields(north.ctl("--bare", "--columns=name", "find", "Logical_Switch", `external_ids:"neutron:network_name"=churn`))
		for _, network := range networks {
			testkit.Contains(t, switches, network)
		}
		testkit.Equal(t, "networks in OVN", len(switches), len(networks))
		c.openstack(append([]string{"network", "delete"}, networks...)...)
	})
	c.step("a load balancer becomes ACTIVE, and reaches the southbound database", func() {
		name := "balanced-" + rand.String(5)
		answer := c.inClient("python3", "-c", ovnScript, "balance", name)
		address, active := strings.CutPrefix(answer, "ovn ACTIVE ")
		if !active {
			t.Fatalf("the load balancer is %q", answer)
		}
		vips := func() string { return south.ctl("--bare", "--columns=vips", "list", "Load_Balancer") }
		c.Eventually("northd has compiled it", func() bool { return strings.Contains(vips(), address+":80=192.0.2.200:8080") })
		c.inClient("python3", "-c", ovnScript, "unbalance", name)
		c.Eventually("it has left OVN", func() bool { return !strings.Contains(vips(), address+":80") })
	})
	c.step("the amphora provider's processes start", func() {
		c.update("octaviadeployment/octavia", "spec: {networking: {}, worker: {replicas: 1}, health_manager: {replicas: 1}}")
		c.containerIDs("octavia-worker")
		c.containerIDs("octavia-health-manager")
	})
	testkit.Equal(t, "containers", c.containerIDs("neutron-api"), servers)
}

// startChurn runs ovn.py's churn. stop fails the test if any call has failed, and returns the networks that are left.
func (c *cloud) startChurn() (stop func() []string) {
	finish := c.startScript("openstack-client", ovnScript, "churn")
	return func() []string {
		var result struct {
			Calls              int
			Slowest            float64
			Failures, Networks []string
		}
		finish(&result)
		c.t.Logf("%d calls, of which %d failed; the slowest took %.1f s", result.Calls, len(result.Failures), result.Slowest)
		if len(result.Failures) > 0 || result.Calls < 10 {
			c.t.Errorf("too few calls, or failed ones:\n%s", strings.Join(result.Failures, "\n"))
		}
		return result.Networks
	}
}
