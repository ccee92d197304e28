//go:build e2e

// Nodes: 3
// Images: rabbitmq:4.0 barbican:2025.1
// Provider: namespaces
// Covers: charts/cloud

package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/windlass-operator/windlass/test/testkit"
)

// Two cores hold the preset's replicas of two services, with fewer processes and cheaper password hashes.
const highlyAvailable = `
apiVersion: windlass.dev/v1
kind: Cloud
metadata: {name: cloud}
spec:
  targetRelease: "2025.1"
  domain: example.com
  size: ha
  services:
    keystone: {api: {wsgiProcesses: 2}, keystoneConfig: {identity: {password_hash_rounds: 4}}}
    barbican: {api: {wsgiProcesses: 1}}`

const (
	// outage is longer than Kubernetes takes to remove a dead node's pods from the Services.
	outage     = 90 * time.Second
	longestGap = 30
)

func TestNodeLoss(t *testing.T) {
	c := newCloudIn(t, os.Getenv("E2E_NAMESPACE"))
	c.Timeout, c.PollInterval = 20*time.Minute, 2*time.Second
	c.labelNodesFor(highlyAvailable)
	c.step("the Cloud is Ready", func() {
		c.Apply(highlyAvailable)
		c.WaitReady(theCloud)
	})
	nodes := c.nodeNames()
	for _, component := range []string{"api", "database", "db_proxy", "amqpserver"} {
		placed := strings.Fields(c.kubectl("get", "pods", "--selector=state.yaook.cloud/component="+component, "-o=jsonpath={.items[*].spec.nodeName}"))
		testkit.Equal(t, "the nodes of "+component, slices.Compact(slices.Sorted(slices.Values(placed))), nodes)
	}
	for i, node := range nodes {
		c.subtest(node, func(c *cloud) { c.loseNode(node, nodes[(i+1)%len(nodes)]) })
	}
}

// loseNode makes a node as silent as a power cut does, while a client on another node logs in.
func (c *cloud) loseNode(node, clientNode string) {
	finish := c.startAPILoad(clientNode, 5*time.Second, "keystone=", "barbican=https://barbican-api."+c.Name+".svc:9311/v1/secrets")
	time.Sleep(5 * time.Second)
	lostAt := time.Now()
	c.run("ip", "link", "set", node, "down")
	time.Sleep(outage)
	results := finish()
	end := time.Now()
	c.run("ip", "link", "set", node, "up")

	for name, r := range results {
		lastFailure := slices.Max(append(r.Failed, float64(lostAt.Unix()))) - float64(lostAt.Unix())
		c.t.Logf("%s: at most %.0f s between two good requests; %d of %d failed, the last after %.0f s: %v",
			name, r.longestGap(end), len(r.Failed), len(r.Failed)+len(r.Succeeded), lastFailure, r.Causes)
		if name == "keystone" && (r.longestGap(end) > longestGap || lastFailure > outage.Seconds()-15) {
			c.t.Error("Keystone has not issued tokens in time, or has not recovered")
		}
	}
	c.step("the node is back, and the Cloud is Ready", func() {
		c.kubectl("wait", "--for=condition=Ready", "node/"+node, "--timeout=3m")
		c.WaitReady("mysqlservice/shared")
		c.WaitReady(theCloud)
	})
}
