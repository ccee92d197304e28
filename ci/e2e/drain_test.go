//go:build e2e

// Nodes: 3
// Images: rabbitmq:4.0

package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/internal/testkit"
)

// Each drain follows the last uncordon at once, so only the budgets keep two members from being down together.
func TestDrain(t *testing.T) {
	c := newCloud(t)
	c.step("from apply to three members of each", func() {
		c.applyShop(3)
		c.installBroker("bus", 3)
		c.awaitShop(3)
	})
	client, finishWriting := c.writeToShop()
	publisher := c.startPublisher("bus")

	for node := range strings.FieldsSeq(c.kubectl("get", "nodes", "-o", "jsonpath={.items[*].metadata.name}")) {
		// The test's own context has ended by then.
		t.Cleanup(func() { must(t, exec.Command("kubectl", "uncordon", node).Run()) }) //nolint:noctx
		c.step("drain "+node, func() { c.drain(node) })
		c.awaitWrites(client)
		publisher.awaitConfirmation()
		var sizes []int
		for _, r := range c.shopReports() {
			sizes = append(sizes, r.Size)
		}
		testkit.Equal(t, "cluster sizes that the database's members see", sizes, []int{2, 2})
		testkit.Equal(t, "brokers that run", len(strings.Fields(c.kubectl("get", "pods", "-o", "name", "--field-selector=status.phase=Running",
			"--selector=state.yaook.cloud/component=amqpserver"))), 2)
		c.kubectl("uncordon", node)
	}

	c.step("until both are whole", func() { c.awaitShop(3); c.WaitReady(bus) })
	finishWriting()
	publisher.finish()
	c.checkBrokers("bus", 3)
	if client.lostQuorum != "" {
		t.Errorf("%s lost its quorum", client.lostQuorum)
	}
}

// drain evicts this namespace's pods alone, as a selector knows no namespace.
func (c *cloud) drain(node string) {
	label := "e2e.windlass.dev/namespace=" + c.Name
	c.kubectl("label", "--overwrite", "pods", "--all", label)
	c.kubectl("drain", node, "--pod-selector", label, "--delete-emptydir-data", "--timeout=5m")
}
