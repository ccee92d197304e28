//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/windlass-operator/windlass/test/testkit"
)

// bootPreviousGuest deploys the previous release's examples/cloud, and boots a guest. After the operator's upgrade, check finds the
// same guest on nodes that have their own logins.
func bootPreviousGuest(t *testing.T, previous string) (check func()) {
	t.Helper()
	c := newCloudIn(t, os.Getenv("E2E_NAMESPACE"))
	c.Timeout, c.PollInterval = 25*time.Minute, 3*time.Second
	c.kubectl("label", "--overwrite", "namespace", c.Name, "pod-security.kubernetes.io/enforce=privileged")
	for _, file := range mustValue(filepath.Glob(previous + "/examples/cloud/*.yaml")) {
		c.labelNodesFor(string(readFile(t, file)))
		c.kubectl("apply", "-f", file)
	}
	c.kubectl("label", "nodes", "--all", "--overwrite", hypervisorKey+"=true")
	c.awaitCloud()
	g := c.bootGuest("lasting")
	process, pods := g.process(), c.podNames("nova-compute-")
	seen := []string{c.Secret("nova-nova-0-keystone-login")["password"], c.Secret("nova-nova-mq-login-0")["password"]}
	testkit.Contains(t, c.kubectl("exec", pods[0], "--", "cat", "/etc/nova/nova.conf"), seen[0], seen[1])
	southboundCA := c.Secret("neutron-southbound-ovsdb-client")["ca.crt"]

	return func() {
		c.step("the logins that the nodes have seen are revoked", func() {
			c.WaitGone("keystoneuser/nova-nova-0")
			c.WaitGone("amqpuser/nova-nova-0")
			c.awaitCloud()
			_, err := c.withPassword("openstack-client", seen[0], "OS_USERNAME=nova-nova-0."+c.Name+".cluster.local OS_PROJECT_NAME=service OS_PASSWORD=$PASSWORD openstack token issue")
			testkit.Contains(t, err, "401")
		})
		for _, node := range c.nodeNames() {
			config := c.kubectl("exec", c.podOn(node, "compute"), "--", "cat", "/etc/nova/nova.conf")
			testkit.Contains(t, config, "username = nova-node-"+node, "rabbit://nova-node-"+node)
			checkLacks(t, config, c.Secret("nova-nova-1-keystone-login")["password"])
			testkit.Equal(t, "pod templates of nova-compute on "+node, c.revisions()["nova-compute-"+node], 2)
		}
		c.step("the guest has the same QEMU process", func() { g.checkRuns(process) })
		c.step("a node's certificate changes only its own chassis", c.checkNodeCertificate)
		c.step("the southbound database no longer trusts the certificate that the nodes had", func() {
			c.Eventually("the old CA is gone", func() bool {
				return !strings.Contains(c.kubectl("exec", "neutron-southbound-ovsdb-0", "--", "cat", "/etc/windlass/tls/ca.crt")+"\n", southboundCA)
			})
		})
		testkit.Equal(t, "policies that open the members to the nodes", len(c.List("networkpolicy/windlass-neutron-southbound-ovsdb-nodes")), 0)
		c.step("the guest migrates, and a new one boots", func() {
			node := g.node()
			c.openstack("server", "migrate", "--live-migration", "--wait", g.name)
			if g.node() == node {
				t.Errorf("it is still on %s", node)
			}
			g.ping()
			c.bootGuest("newcomer")
		})
	}
}
