//go:build e2e

// Images: rabbitmq:4.0 glance:2025.1 placement:2025.1 nova:2025.1 nova-compute:2025.1 neutron:2025.1 openvswitch:3.5 ovn:25.03
// Images: cinder:2025.1 ceph:18 test-guest:1 test-bmc:1
// Nodes: 2
// Provider: namespaces

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/test/testkit"
)

const (
	victim = "node2"

	bmcManifest = `
{apiVersion: v1, kind: Secret, metadata: {name: bmc}, stringData: {username: admin, password: password-of-the-bmc}}
---
{apiVersion: v1, kind: Pod, metadata: {name: bmc}, spec: {terminationGracePeriodSeconds: 1, containers: [{name: bmc, image: %s,
  imagePullPolicy: IfNotPresent, env: [{name: BMC_PASSWORD, valueFrom: {secretKeyRef: {name: bmc, key: password}}}]}]}}`
)

func TestFencing(t *testing.T) {
	// The victim runs only the pods of a hypervisor.
	newCloud(t).kubectl("drain", victim, "--ignore-daemonsets", "--delete-emptydir-data")
	c := newCephCloud(t)
	c.Apply(fmt.Sprintf(bmcManifest, testImage("test-bmc:1")))
	c.kubectl("wait", "--for=condition=Ready", "pod/bmc", "--timeout=5m")
	nameBMC := func(port int) {
		c.Patch(novaDeployment, fmt.Sprintf(`spec: {eviction: {bmcs: {%s: {address: "ipmi://%s:%d", secretName: bmc}}}}`, victim, c.podIP("bmc"), port))
	}
	nameBMC(6230)
	c.WaitReady(novaDeployment)

	g := c.bootGuest("survivor", "--os-compute-api-version=2.74", "--host", victim)
	c.openstack("server", "add", "volume", g.name, c.addVolume("of-survivor"))
	written, address, domain := g.shell(writeVolume), g.address(), g.show("OS-EXT-SRV-ATTR:instance_name")

	c.step("a node that is cut off is powered off, and its guest runs elsewhere", func() {
		lostAt := time.Now()
		since := func(what string) { t.Logf("%s after %.0f s", what, time.Since(lostAt).Seconds()) }
		c.run("ip", "link", "set", victim, "down")
		c.Eventually("the BMC has the request", func() bool { return c.inBMC("test -e /tmp/power-off-requested") == nil })
		since("the BMC was asked to power off")
		// The BMC still reports the power as on.
		time.Sleep(12 * time.Second)
		testkit.Equal(t, "the guest's evacuations", g.evacuations(), "")
		c.setPower("off")
		since("the node was off")
		c.Eventually("the guest is on the other node", func() bool { return g.node() == "node1" })
		g.awaitStatus("ACTIVE")
		since("the guest was ACTIVE")
		c.Eventually("the guest answers", func() bool { _, err := c.try("", "../guest", "run", g.name, "true"); return err == nil })
		since("the guest answered")
		testkit.Equal(t, "its address and its volume's bytes", []string{g.address(), g.shell(readVolume)}, []string{address, written})
		c.WaitReady(novaDeployment)
		testkit.Contains(t, c.run("windlass", "status", "--namespace", c.Name), "it is fenced: 1 of 1 guests were evacuated")
		testkit.Equal(t, "the metric", c.metric(`windlass_hypervisor_fencing\{.*state="fenced"`), 1)
	})
	c.step("the node comes back, removes its copy, and takes guests only when told", func() {
		_, err := c.try("", "windlass", "nodes", "unfence", victim, "--namespace", c.Name)
		testkit.Contains(t, err, "has not removed its copies")
		c.setPower("on")
		c.Eventually("it is back", func() bool {
			return strings.Contains(fmt.Sprint(c.Status("novacomputenode/"+victim).Warnings), "windlass nodes unfence")
		})
		checkLacks(t, c.kubectl("exec", "daemonset/libvirt-"+victim, "--", "virsh", "list", "--all"), domain)
		testkit.Equal(t, "its service, and the guest's evacuations", []string{c.serviceStatus(victim), g.evacuations()}, []string{"disabled", "completed"})
		testkit.Equal(t, "the volume's bytes", g.shell(readVolume), written)
		c.run("windlass", "nodes", "unfence", victim, "--namespace", c.Name)
		c.openstack("server", "migrate", "--live-migration", "--wait", g.name)
		if g.node() != victim {
			t.Fatal("the guest has not migrated back")
		}
	})

	c.step("with the BMC unreachable, nothing is evacuated", func() {
		nameBMC(6231)
		c.update(novaDeployment, "spec: {eviction: {manager: {lostSeconds: 10}}}")
		c.setPower("off")
		t.Log(c.WaitFor(novaDeployment, status.WaitingForDependency, "nothing is evacuated, because it is not confirmed off", ":6231 does not answer"))
		testkit.Equal(t, "the guest's node and evacuations", []string{g.node(), g.evacuations()}, []string{victim, "completed"})
	})
	c.step("a node that boots while it is being fenced starts its guest only once the fencing is cancelled", func() {
		c.Patch("nodeset/nova-compute", `metadata: {annotations: {state.yaook.cloud/pause: "true"}}`)
		c.setPower("on")
		c.WaitFor("novacomputenode/"+victim, status.WaitingForDependency, "does not start while its node is being fenced")
		testkit.Equal(t, "its running guests", c.kubectl("exec", "daemonset/libvirt-"+victim, "--", "virsh", "list", "--name"), "")
		c.Patch("nodeset/nova-compute", `metadata: {annotations: {state.yaook.cloud/pause: null}}`)
		c.WaitReady(novaDeployment)
		testkit.Equal(t, "its running guests", c.kubectl("exec", "daemonset/libvirt-"+victim, "--", "virsh", "list", "--name"), domain)
	})
	c.step("a person's word replaces the BMC", func() {
		c.setPower("off")
		c.Eventually("the word is taken", func() bool {
			_, err := c.try("", "windlass", "nodes", "fence", victim, "--powered-off", "--yes", "--namespace", c.Name)
			return err == nil
		})
		testkit.Equal(t, "the guest's node", g.node(), "node1")
		c.setPower("on")
		c.Eventually("it is unfenced", func() bool {
			_, err := c.try("", "windlass", "nodes", "unfence", victim, "--namespace", c.Name)
			return err == nil
		})
		testkit.Equal(t, "the volume's bytes", g.shell(readVolume), written)
	})
	g.delete()
	c.awaitCloud()
	c.checkNoSecretLeaks()
}

func (c *cloud) inBMC(script string) error {
	_, err := c.try("", "kubectl", "exec", "--namespace", c.Name, "bmc", "--", "sh", "-c", script)
	return err
}

// setPower switches the victim, and then tells its BMC.
func (c *cloud) setPower(state string) {
	c.run("../cluster", "power", victim, state)
	must(c.t, c.inBMC(map[string]string{"off": "touch /tmp/off", "on": "rm -f /tmp/off /tmp/power-off-requested"}[state]))
}

// evacuations returns the status of each.
func (g guest) evacuations() string {
	return g.openstack("server", "migration", "list", "--server", g.name, "--type=evacuation", "--os-compute-api-version=2.80", "-f", "value", "-c", "Status")
}
