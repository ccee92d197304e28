//go:build e2e

// Images: rabbitmq:4.0 glance:2025.1 placement:2025.1 nova:2025.1 nova-compute:2025.1 neutron:2025.1 openvswitch:3.5 ovn:25.03
// Images: octavia:2025.1 test-guest:1
// Nodes: 3
// Provider: namespaces
// Covers: charts/ovn-agent

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/test/testkit"
)

// flowReplacement covers the time after its start in which ovn-controller replaces the flows.
const flowReplacement = 20 * time.Second

var gatewayNodes = []string{"node1", "node2"}

// traffic is a cloud with a guest on each of its two gateways.
type traffic struct {
	*cloud
	// guests and floating are keyed by the node on which the guest has booted.
	guests   map[string]guest
	floating map[string]string
}

func TestTraffic(t *testing.T) {
	c := traffic{deployCloud(t, nil), map[string]guest{}, map[string]string{}}
	c.kubectl("label", "--overwrite", "node", "node1", "node2", hypervisorKey+"=true")
	c.kubectl("label", "--overwrite", "node", "node3", "network.yaook.cloud/neutron-ovn-agent=true")
	c.awaitCloud()
	plan := c.runWithInput(merged(c.kubectl("get", neutron, "-o=yaml"), bridges("eth1", "eth1", "")), "windlass", "plan", "-n", c.Name, "-f", "-")
	if !strings.Contains(c.kubectl("get", neutron, "-o=json"), "br-public") {
		testkit.Contains(t, plan, "gains the uplink eth1 of bridge br-public: node1, node2", "gains the gateway to physical network public: node1, node2")
	}
	c.update(neutron, bridges("eth1", "eth1", ""))
	c.apply("octavia", sharedByCloud)
	for _, node := range gatewayNodes {
		c.guests[node] = c.bootGuest("on-"+node, "--os-compute-api-version=2.74", "--host", node)
	}
	c.step("guests on two nodes ping each other with full-size packets", func() {
		one, peer := c.guests["node1"], c.guests["node2"].address()
		testkit.Equal(t, "the guest's MTU", one.shell("cat /sys/class/net/eth0/mtu"), "1442")
		testkit.Contains(t, one.shell("ping -c 5 -W 20 -s 1414 "+peer), "1422 bytes from "+peer)
		testkit.Equal(t, "the guest's name servers", one.shell("cat /etc/name-servers"), "203.0.113.53")
	})
	c.step("a floating IP answers on a flat network", func() {
		c.addFlatNetwork()
		for node, g := range c.guests {
			c.floating[node] = g.floatingIP("flat")
			c.awaitPing(c.floating[node])
			// TCP shows what a ping does not: wrong checksums, and large packets that get lost.
			testkit.Equal(t, "bytes from "+g.name, len(mustValue(c.fetch("http://"+c.floating[node]+"/cgi-bin/run", "yes | head -c 999999"))), 999999)
		}
	})
	c.subtest("restart", func(sub *cloud) { c.in(sub).checkControllerRestart() })
	c.subtest("failover", func(sub *cloud) { c.in(sub).checkFailover() })
	c.subtest("balancer", func(sub *cloud) { c.in(sub).checkLoadBalancer() })
	c.subtest("mistakes", func(sub *cloud) { c.in(sub).checkMistakes() })
	c.subtest("drain", func(sub *cloud) { c.in(sub).checkGatewayDrain() })
	c.subtest("vlan", func(sub *cloud) { c.in(sub).checkVLAN() })
}

func (c traffic) in(sub *cloud) traffic {
	c.cloud = sub
	return c
}

// bridges is a patch that gives node1 and node2 an uplink each, and takes the gateway role from the node noGateway.
func bridges(uplink1, uplink2, noGateway string) string {
	templates := "{nodeSelectors: [{matchLabels: {}}], datapath: netdev}"
	for _, node := range [][2]string{{"node1", uplink1}, {"node2", uplink2}} {
		templates += fmt.Sprintf(`, {nodeSelectors: [{matchLabels: {kubernetes.io/hostname: %s}}], gateway: %t,
  bridgeConfig: [{bridgeName: br-public, uplinkDevice: %s, openstackPhysicalNetwork: public}]}`, node[0], node[0] != noGateway, node[1])
	}
	return "spec: {dnsServers: [203.0.113.53], setup: {ovn: {controller: {configTemplates: [" + templates + "]}}}}"
}

// gateways returns the node that forwards the router's traffic, and the other node.
func (c traffic) gateways() (active, other string) {
	c.Eventually("one gateway has the router", func() bool {
		for node, peer := range map[string]string{"node1": "node2", "node2": "node1"} {
			if strings.Contains(c.askNode(node, "gateway"), `"routers":1`) && strings.Contains(c.askNode(peer, "gateway"), `"routers":0`) {
				active, other = node, peer
			}
		}
		return active != ""
	})
	return active, other
}

func (c *cloud) askNode(node, path string) string {
	answer, _ := c.fetch("http://"+c.podAddress(strings.TrimPrefix(c.podOn(node, "ovn_controller"), "pod/"), "16521")+"/"+path, "")
	return answer
}

func (c *cloud) restartOn(node, component, daemonSet string) {
	c.kubectl("delete", c.podOn(node, component))
	c.kubectl("rollout", "status", "daemonset/"+daemonSet+"-"+node, "--timeout=20m")
}

func (c traffic) checkControllerRestart() {
	active, other := c.gateways()
	for _, node := range []string{active, other} {
		lost := c.pingDuring("ovn-controller restarts on "+node, c.floating[other], func() {
			c.restartOn(node, "ovn_controller", "ovn-controller")
			time.Sleep(flowReplacement)
		})
		testkit.Equal(c.t, "lost pings", lost, 0)
	}
	c.pingDuring("Open vSwitch restarts on "+other, c.floating[other], func() { c.restartOn(other, "ovs_vswitchd", "ovs") })
	testkit.Contains(c.t, c.kubectl("logs", c.podOn(other, "ovs_vswitchd")), "the saved flows are restored")
	testkit.Contains(c.t, c.askNode(active, "metrics"), "ovn_controller_southbound_connected 1", "ovs_up 1", `ovs_uplink_up{bridge="br-public",device="eth1"} 1`,
		`ovn_gateway_up{physical_network="public"} 1`, "ovs_failed_tunnels 0", `ovs_datapath_lookups_total{result="lost"}`)
	testkit.Contains(c.t, mustValue(c.fetch("http://"+c.podAddress("neutron-northbound-ovsdb-0", "9202")+"/metrics", "")),
		"ovsdb_cluster_leader 1", "ovn_northd_pending_sequence_numbers")
}

func (c traffic) checkFailover() {
	active, other := c.gateways()
	cable := func(state string) { c.run("ip", "link", "set", active+"-provider", state) }
	c.pingDuring("the gateway's cable is pulled", c.floating[other], func() { cable("down") })
	c.WaitFor(neutron, status.WaitingForDependency, "node "+active, "uplinkDevice eth1 of bridge br-public: it has no carrier")
	cable("up")
	c.WaitReady(neutron)

	// A gateway that reaches no other node of its routers takes itself for the one that is cut off. This port stands in for a guest.
	port := c.openstack("port", "create", "third", "--network=guest", "--host=node3", "-f", "value", "-c", "id")
	c.kubectl("exec", c.podOn("node3", "ovs_vswitchd"), "--", "ovs-vsctl", "--may-exist", "add-port", "br-int", "third",
		"--", "set", "Interface", "third", "type=internal", "external_ids:iface-id="+port)
	active, other = c.gateways()
	signal := func(name string) {
		c.kubectl("exec", c.podOn(active, "ovs_vswitchd"), "--", "sh", "-c", "kill -"+name+" $(cat /run/openvswitch/ovs-vswitchd.pid)")
	}
	c.pingDuring("the gateway's switch hangs", c.floating[other], func() { signal("STOP") })
	signal("CONT")
	c.WaitReady(neutron)
}

func (c traffic) checkLoadBalancer() {
	c.WaitReady("octaviadeployment/octavia")
	port := c.inClient("python3", "-c", ovnScript, "spread", "spread", c.guests["node1"].address(), c.guests["node2"].address())
	address, answers := c.floatingIPOf(port, "flat"), map[string]int{}
	c.Eventually("the load balancer answers", func() bool {
		_, err := c.try("", "busybox", "timeout", "5", "busybox", "wget", "-qO-", "http://"+address)
		return err == nil
	})
	for range 40 {
		answer, err := c.fetch("http://"+address, "")
		must(c.t, err)
		answers[answer]++
	}
	c.t.Log("answers by guest:", answers)
	testkit.Equal(c.t, "guests that have answered", len(answers), 2)
	c.openstack("floating", "ip", "delete", address)
	c.inClient("python3", "-c", ovnScript, "unspread", "spread")
}

func (c traffic) checkMistakes() {
	for uplink, cause := range map[string]string{"eht1": "the node has no such device", "eth0": "it has the node's address 10.200.0.1"} {
		c.pingDuring("node1 gets the uplink "+uplink, c.floating["node1"], func() {
			c.Patch(neutron, bridges(uplink, "eth1", ""))
			c.WaitFor(neutron, status.WaitingForDependency, "node node1", "uplinkDevice "+uplink+" of bridge br-public: "+cause)
			c.Eventually("node1 is no gateway", func() bool { return strings.Contains(c.askNode("node1", "gateway"), `"offered":false,"routers":0`) })
		})
		testkit.Contains(c.t, c.askNode("node1", "metrics"), "ovn_controller_southbound_connected 1")
	}
	c.Patch(neutron, merged(bridges("eth1", "eth1", ""), "spec: {mtu: 9000}"))
	c.WaitFor(neutron, status.WaitingForDependency, "has an MTU of 1500, and needs 9000")
	c.update(neutron, "spec: {mtu: null}")
}

func (c traffic) checkGatewayDrain() {
	const hypervisor = "novacomputenode/node1"
	c.update(neutron, bridges("eth1", "eth1", "node2"))
	c.pingDuring("the last gateway is drained, once another has come", c.floating["node2"], func() {
		c.kubectl("annotate", "node", "node1", annotation.Drain+"=true")
		c.WaitFor(hypervisor, status.WaitingForDependency, "it is the last working gateway to physical network public")
		testkit.Equal(c.t, "the drain", c.Status(hypervisor).Node.Drain, "Stuck")
		c.Patch(neutron, bridges("eth1", "eth1", ""))
		c.Eventually("node1 is drained", func() bool { return c.Status(hypervisor).Node.Drain == "Drained" })
		testkit.Contains(c.t, c.askNode("node1", "gateway"), `"offered":false,"routers":0`)
	})
	c.kubectl("annotate", "node", "node1", annotation.Drain+"-")
	c.Eventually("node1 is a gateway again", func() bool { return strings.Contains(c.askNode("node1", "gateway"), `"offered":true`) })
}

// checkVLAN pings from an access port of each node's bridge, so that one of the two pings crosses the physical network with its tag.
func (c traffic) checkVLAN() {
	c.openstack("floating", "ip", "delete", c.floating["node1"], c.floating["node2"])
	c.addExternalNetwork("vlan", "198.51.100", "--provider-network-type=vlan", "--provider-segment=100")
	address := c.guests["node2"].floatingIP("vlan")
	for i, node := range gatewayNodes {
		onSwitch := func(script string) { c.kubectl("exec", c.podOn(node, "ovs_vswitchd"), "--", "sh", "-ec", script) }
		answers := func() bool {
			_, err := c.try("", "kubectl", "exec", "-n", c.Name, c.podOn(node, "metadata_agent"), "--", "ping", "-c", "1", "-w", "5", "-I", "outside", address)
			return err == nil
		}
		onSwitch(fmt.Sprintf("ovs-vsctl --may-exist add-port br-public outside tag=100 -- set Interface outside type=internal; "+
			"ip address replace 198.51.100.%d/24 dev outside; ip link set outside up", i+2))
		c.Eventually(address+" answers in VLAN 100 on "+node, answers)
		onSwitch("ovs-vsctl set Port outside tag=101")
		testkit.Equal(c.t, "whether it answers in VLAN 101", answers(), false)
		onSwitch("ovs-vsctl del-port outside")
	}
}
