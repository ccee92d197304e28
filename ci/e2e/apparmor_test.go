//go:build e2e

// Images: rabbitmq:4.0 glance:2025.1 placement:2025.1 nova:2025.1 neutron:2025.1 ovn:25.03 test-guest:1
// Machines: 1 openvswitch:3.5 ovn:25.03 neutron:2025.1 nova-compute:2025.1
// Provider: namespaces

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/windlass-operator/windlass/test/testkit"
)

// The examples lose their settings for nodes without KVM and Open vSwitch's module.
const (
	withKVM            = `spec: {compute: {configTemplates: [{nodeSelectors: [{matchLabels: {}}]}]}}`
	withKernelDatapath = `spec: {setup: {ovn: {controller: {configTemplates: [{nodeSelectors: [{matchLabels: {}}]}]}}}}`
)

const countInventories = `
import openstack, sys
placement = openstack.connect().placement
print(sum(len(list(placement.resource_provider_inventories(p))) for p in placement.resource_providers(name=sys.argv[1])))
`

func TestApparmor(t *testing.T) {
	const node = "vm1"
	c := deployCloud(t, map[string]string{"nova": withKVM, "neutron": withKernelDatapath})
	c.Timeout = 40 * time.Minute
	c.setOnlyHypervisor(node)
	c.awaitCloud()
	c.step("the node has joined", func() { c.WaitReady("novacomputenode/" + node) })

	g := guest{c, "confined"}
	c.step("a guest boots", func() {
		c.run("../guest", "prepare")
		c.Eventually("Nova has mapped the node", func() bool { return strings.Contains(c.openstack("hypervisor", "list", "-f", "value"), node) })
		c.Eventually("the node has reported its resources", func() bool { return c.inClient("python3", "-c", countInventories, node) != "0" })
		if _, err := c.try("", "../openstack", "server", "show", g.name); err != nil {
			c.openstack("server", "create", g.name, "--image=guest", "--flavor=guest", "--network=guest", "--os-compute-api-version=2.74", "--host", node)
		}
		g.awaitStatus("ACTIVE")
		g.checkConfined(node)
	})
	c.step("QEMU may open its own disk, and no other file of its user", func() {
		const other = "/var/lib/nova/instances/disk-of-another-guest"
		c.onHost(node, "truncate -s 1M "+other+" && chown 64055 "+other)
		testkit.Contains(t, c.kubectl("exec", "daemonset/libvirt-"+node, "--", "virsh", "qemu-monitor-command", "--hmp", g.show("id"),
			"drive_add 0 if=none,format=raw,file="+other), "Permission denied")
		testkit.Contains(t, c.onHost(node, "dmesg | grep DENIED"), other)
	})
	c.step("the next libvirt pod gives the guest another disk, and its screen a renewed certificate", func() {
		const disk = "/var/lib/nova/instances/second-disk"
		c.restartOn(node, "libvirt", "libvirt")
		c.onHost(node, "truncate -s 1M "+disk)
		for _, command := range [][]string{{"attach-disk", g.show("id"), disk, "vdb"}, {"domdisplay-reload", g.show("id"), "--type=1"}} {
			c.kubectl(append([]string{"exec", "daemonset/libvirt-" + node, "--", "virsh"}, command...)...)
		}
		g.checkConfined(node)
	})
	c.step("the guest writes to its console, and its screen is reached", func() {
		c.Eventually("the guest has booted", func() bool {
			log, _ := c.try("", "../openstack", "console", "log", "show", g.name)
			return strings.Contains(log, "guest: address")
		})
		g.checkConsole()
	})
	c.step("libvirt ends the guest", func() {
		// The client would wait for two minutes, which an emulated machine can exceed.
		c.openstack("server", "delete", g.name)
		c.Eventually("the guest is gone", func() bool { return c.openstack("server", "list", "--name", g.name, "-f", "value") == "" })
		testkit.Equal(t, "QEMU processes and their profiles", c.onHost(node, "pgrep qemu-system; grep ^libvirt- /sys/kernel/security/apparmor/profiles; true"), "")
	})
	t.Log(c.onHost(node, "dmesg | grep DENIED"))
	testkit.Equal(t, "warnings", c.Status("novacomputenode/"+node).Warnings, nil)
}

// checkConfined checks that the guest's QEMU has a profile of its own.
func (g guest) checkConfined(node string) {
	label := g.onHost(node, "cat /proc/$(cat /run/libvirt/qemu/"+g.show("OS-EXT-SRV-ATTR:instance_name")+".pid)/attr/current")
	g.t.Log("QEMU runs under", label)
	testkit.Equal(g.t, "QEMU's profile", label, "libvirt-"+g.show("id")+" (enforce)")
}
