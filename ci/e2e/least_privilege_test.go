//go:build e2e

// Images: rabbitmq:4.0 glance:2025.1 placement:2025.1 nova:2025.1 nova-compute:2025.1 neutron:2025.1 openvswitch:3.5 ovn:25.03
// Images: cinder:2025.1 ceph:18 test-guest:1
// Nodes: 2
// Provider: namespaces

package e2e

import (
	_ "embed"
	"encoding/json"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/test/testkit"
)

//go:embed node_login.py
var nodeLoginScript string

func TestLeastPrivilege(t *testing.T) {
	c := newCephCloud(t)
	c.update(neutron, bridges("eth1", "eth1", ""))
	g := c.bootGuest("tenant")
	volume := c.addVolume("of-tenant")
	var floating string
	c.step("the guest answers on a floating IP, which its node reports to Nova", func() {
		c.addFlatNetwork()
		floating = g.floatingIP("flat")
		c.awaitPing(floating)
		c.Eventually("Nova shows the address", func() bool { return strings.Contains(g.show("addresses"), floating) })
	})
	c.subtest("logins", func(c *cloud) { c.checkNodeLogins(volume, g.show("id")) })
	c.subtest("ovn", func(c *cloud) { c.checkNodeCertificate() })
	c.subtest("rotation", func(c *cloud) { guest{c, g.name}.checkNovaRotation(floating) })
	g.delete()
	c.openstack("volume", "delete", volume)
	c.checkNoSecretLeaks()
}

func (c *cloud) checkNodeLogins(volume, guest string) {
	var results map[string]string
	must(c.t, json.Unmarshal([]byte(c.kubectl("exec", c.podOn("node1", "compute"), "--", "python3", "-c", nodeLoginScript, "node2", volume, guest)), &results))
	want := map[string]string{}
	for _, attempt := range []string{
		"read a volume", "read its floating IP", "read its subnet", "read its security group", "read its network's type",
		"read its own queue", "bind to its own messages",
	} {
		want[attempt] = "allowed"
	}
	for _, attempt := range []string{
		"create a user", "list the users", "list all guests", "stop a guest", "create a provider network",
		"delete a volume", "attach a volume", "clone a volume", "create a volume type",
		"read another node's queue", "read another node's replies", "read the conductor's queue", "bind to another node's messages", "bind to all messages",
	} {
		want[attempt] = "refused"
	}
	testkit.Equal(c.t, "what node1's logins may do", results, want)
}

func (c *cloud) checkNodeCertificate() {
	sbctl := func(args ...string) (string, error) {
		return c.try("", "kubectl", append([]string{
			"exec", "--namespace", c.Name, c.podOn("node1", "ovn_controller"), "--", "ovn-sbctl", "--db=unix:/tmp/southbound.sock", "--no-leader-only", "--timeout=30",
		}, args...)...)
	}
	first := func(table string, conditions ...string) string {
		return strings.Fields(mustValue(sbctl(append([]string{"--bare", "--columns=_uuid", "find", table}, conditions...)...)))[0]
	}
	_, err := sbctl("set", "Chassis", first("Chassis", "hostname=node1"), "external_ids:test="+c.podOn("node1", "compute"))
	must(c.t, err)
	for _, change := range [][]string{
		{"set", "Chassis", first("Chassis", "hostname=node2"), "external_ids:test=intruder"},
		{"destroy", "Chassis", first("Chassis", "hostname=node2")},
		{"set", "Logical_Flow", first("Logical_Flow"), "priority=4321"},
		{"destroy", "RBAC_Role", first("RBAC_Role")},
	} {
		_, err := sbctl(change...)
		testkit.Contains(c.t, err, "permission error")
	}
	// A NetworkPolicy always admits the pod's own node, so only the certificate decides.
	member := "neutron-southbound-ovsdb-0"
	listDatabases := func(address string) (string, error) {
		const folder = "/etc/windlass/southbound/"
		return c.try("", "kubectl", "exec", "--namespace", c.Name, c.podOn(c.Field("pod/"+member, "spec", "nodeName"), "ovn_controller"), "--",
			"ovsdb-client", "--timeout=20", "-p", folder+"tls.key", "-c", folder+"tls.crt", "-C", "none", "list-dbs", "ssl:"+address+":6642")
	}
	testkit.Contains(c.t, mustValue(listDatabases(c.Field("service/neutron-relay", "spec", "clusterIP"))), "OVN_Southbound")
	_, err = listDatabases(c.podIP(member))
	testkit.Contains(c.t, err, "unknown ca")
	for _, component := range []string{"ovn_controller", "metadata_agent"} {
		checkLacks(c.t, c.kubectl("logs", c.podOn("node2", component)), "permission error")
	}
}

func (g guest) checkNovaRotation(floating string) {
	const askMetadata = "wget -qO- -T 60 http://169.254.169.254/latest/meta-data/instance-id"
	process, secret, login := g.process(), g.Secret("nova-metadata-secret")["password"], g.List("keystoneuser/nova-node-node1-")[0].GetName()
	// With this budget, the agents keep the old secret while Nova has the new one.
	g.Apply(`{apiVersion: yaook.cloud/v1, kind: YaookDisruptionBudget, metadata: {name: hold}, spec: {nodeSelectors: [{matchLabels: {}}], maxUnavailable: 0}}`)
	metadataPods := g.podNames("nova-metadata-")
	g.run("windlass", "rotate", "novadeployment", "nova", "--namespace", g.Name)
	g.step("an agent with the previous secret gets metadata from the new server", func() {
		g.Eventually("the old server is gone", func() bool { return g.Get("pod/"+metadataPods[0]) == nil })
		testkit.Equal(g.t, "the previous secret", g.Secret("nova-metadata-secret")["previous"], secret+"\n")
		checkPrefix(g.t, g.shell(askMetadata), "i-")
	})
	g.step("the nodes get new logins, and the old ones end", func() {
		g.remove("yaookdisruptionbudget/hold")
		g.WaitGone("keystoneuser/" + login)
		g.WaitGone("amqpuser/" + login)
		g.awaitCloud()
		g.Eventually("the previous secret is gone", func() bool { return g.Secret("nova-metadata-secret")["previous"] == "" })
	})
	checkLacks(g.t, g.openstack("user", "list", "-f", "value", "-c", "Name"), login+".")
	checkPrefix(g.t, g.shell(askMetadata), "i-")
	g.checkRuns(process)
	g.awaitPing(floating)
}
