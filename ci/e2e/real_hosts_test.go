//go:build e2e

// Images: rabbitmq:4.0 glance:2025.1 placement:2025.1 nova:2025.1 neutron:2025.1 ovn:25.03 cinder:2025.1 test-array:1 test-guest:1
// Machines: 2 openvswitch:3.5 ovn:25.03 neutron:2025.1 nova-compute:2025.1 cinder:2025.1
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
	emulatedLabel               = "windlass.dev/emulated"
	gatewayHost, hypervisorHost = "vm1", "vm2"

	// The examples lose their settings for nodes without KVM and Open vSwitch's module.
	realHypervisors = `spec: {compute: {configTemplates: [{nodeSelectors: [{matchLabels: {}}], volumeBackends: {iscsi: {enabled: true, multipath: true}}}]}}`
	realGateway     = `spec: {dnsServers: [], setup: {ovn: {controller: {configTemplates: [{nodeSelectors: [{matchLabels: {kubernetes.io/hostname: vm1}}],
  bridgeConfig: [{bridgeName: br-public, uplinkDevice: eth1, openstackPhysicalNetwork: public}]}]}}}}`

	arrayPod = `{apiVersion: v1, kind: Pod, metadata: {name: array}, spec: {containers: [{name: array, image: %s, imagePullPolicy: IfNotPresent}]}}`
	// An emulated node takes minutes to start a Python program.
	arrayBackend = `
spec:
  cinderConfig: {DEFAULT: {service_down_time: 300, rpc_response_timeout: 600}}
  backends:
    ceph: null
    array:
      volume:
        hostDevices: true
        tolerations: [{key: windlass.dev/emulated, operator: Exists}]
        extraVolumes: [{name: driver, mountPath: /usr/lib/python3/dist-packages/test_array, configMap: {name: array-driver}}]
      generic: {driver: test_array.array_driver.Driver, backendConfig: {san_ip: %s}}`
)

// realHosts is a cloud whose gateway and hypervisor have kernels of their own.
type realHosts struct {
	guest
	floating string
}

func TestRealHosts(t *testing.T) {
	c := deployCloud(t, map[string]string{"nova": realHypervisors, "neutron": realGateway})
	c.Timeout = 40 * time.Minute
	c.setOnlyHypervisor(hypervisorHost)
	c.kubectl("label", "--overwrite", "node", gatewayHost, "network.yaook.cloud/neutron-ovn-agent=true")
	c.addArray()
	c.step("both nodes have joined", func() {
		for _, resource := range []string{"neutronovnagent/" + gatewayHost, "novacomputenode/" + hypervisorHost, glance, neutron, novaDeployment} {
			c.WaitReady(resource)
		}
	})
	h := realHosts{guest: guest{c, "kvm"}}
	c.step("a KVM guest answers on its floating IP, through Geneve", func() {
		c.run("../guest", "prepare")
		c.addFlatNetwork()
		if _, err := c.try("", "../openstack", "server", "show", h.name); err != nil {
			c.openstack("server", "create", h.name, "--image=guest", "--flavor=guest", "--network=guest", "--security-group=guest")
		}
		h.awaitStatus("ACTIVE")
		h.floating = h.floatingIP("flat")
		h.awaitShell()
		testkit.Contains(t, h.onHost(hypervisorHost, "pgrep --list-full qemu-system"), "-accel kvm")
		h.checkConfined(hypervisorHost)
		testkit.Contains(t, h.onHost(gatewayHost, "ip -details link show genev_sys_6081"), "geneve")
	})
	for _, part := range []struct {
		name  string
		check func(realHosts)
	}{{"iscsi", realHosts.checkISCSI}, {"reboot", realHosts.checkReboot}, {"restarts", realHosts.checkRestarts}, {"daemon", realHosts.checkMissingDaemon}} {
		c.subtest(part.name, func(sub *cloud) { part.check(realHosts{guest{sub, h.name}, h.floating}) })
	}
}

// addArray starts Cinder, whose volume service runs on the gateway, since it needs iscsid too.
func (c *cloud) addArray() {
	if c.Get(cinder) != nil {
		return
	}
	c.Apply(fmt.Sprintf(arrayPod, testImage("test-array:1")))
	c.kubectl("create", "configmap", "array-driver", "--from-file=array_driver.py")
	c.kubectl("wait", "--for=condition=Ready", "pod/array", "--timeout=10m")
	c.kubectl("label", "--overwrite", "node", gatewayHost, "block-storage.yaook.cloud/cinder-volume=true")
	c.kubectl("label", "--overwrite", "node", "node1", "block-storage.yaook.cloud/cinder-scheduler=true")
	c.Apply(merged(string(readFile(c.t, "../../examples/cinder.yaml")), "spec: {database: null, messageQueue: null}", sharedByCloud, fmt.Sprintf(arrayBackend, c.podIP("array"))))
}

func (c *cloud) onHost(node, script string) string {
	c.t.Helper()
	return c.run("../vm-node", "ssh", node, script)
}

func (h realHosts) awaitShell() {
	h.awaitPing(h.floating)
	h.Eventually("the guest has its metadata", func() bool {
		id, _ := h.fetch("http://"+h.floating, "")
		return strings.HasPrefix(id, "i-")
	})
}

func (h realHosts) inGuest(script string) string {
	h.t.Helper()
	output, err := h.fetch("http://"+h.floating+"/cgi-bin/run", script)
	must(h.t, err)
	return output
}

const (
	awaitVolumeDevice = "until [ -b /dev/vdb ]; do sleep 1; done; "
	// The guest's image has 24 MiB, so the text lies behind it.
	volumeText = "written before the reboot"
	readText   = awaitVolumeDevice + "echo 3 >/proc/sys/vm/drop_caches; dd if=/dev/vdb bs=1M skip=32 count=1 2>/dev/null | head -n 1"
)

func (h realHosts) checkISCSI() {
	h.WaitReady(cinder)
	var volume string
	h.step("Cinder makes a volume from an image", func() { volume = h.addVolume("target-1", "--image=guest") })
	h.step("the volume is attached by two paths", func() {
		h.openstack("server", "add", "volume", h.name, volume)
		h.awaitVolume(volume, "in-use")
		testkit.Equal(h.t, "paths", strings.Count(h.onHost(hypervisorHost, "multipath -ll"), "active ready running"), 2)
		testkit.Contains(h.t, h.kubectl("exec", "daemonset/libvirt-"+hypervisorHost, "--", "virsh", "domblklist", h.show("OS-EXT-SRV-ATTR:instance_name")), "/dev/dm-")
	})
	testkit.Contains(h.t, h.inGuest(awaitVolumeDevice+"head -c 512 /dev/vdb | strings"), "SYSLINUX")
	h.inGuest("echo " + volumeText + " | dd of=/dev/vdb bs=1M seek=32 conv=fsync")
	testkit.Equal(h.t, "what the guest reads", h.inGuest(readText), volumeText)
	testkit.Equal(h.t, "what the array has", h.kubectl("exec", "array", "--", "sh", "-c", "tail -c +33554433 /tmp/1.raw | head -n 1"), volumeText)
}

func (h realHosts) checkRestarts() {
	process := h.process()
	// No ARP request is answered while a switch is away, and an emulated node's pod is away for longer than Linux keeps an answer.
	const keepARP = "echo 3600000 >/proc/sys/net/ipv4/neigh/%s/base_reachable_time_ms"
	h.run("sh", "-c", fmt.Sprintf(keepARP, "provider"))
	h.inGuest(fmt.Sprintf(keepARP, "eth0"))
	for _, pod := range []struct {
		node, component, daemonSet string
		// mostLost is the number of pings that the restart may lose.
		mostLost int
	}{
		{gatewayHost, "ovs_vswitchd", "ovs", 5}, {gatewayHost, "ovn_controller", "ovn-controller", 0},
		{hypervisorHost, "ovs_vswitchd", "ovs", 5}, {hypervisorHost, "ovn_controller", "ovn-controller", 0},
		{hypervisorHost, "libvirt", "libvirt", 0}, {hypervisorHost, "metadata_agent", "metadata-agent", 0}, {hypervisorHost, "compute", "nova-compute", 0},
	} {
		h.subtest(pod.daemonSet+"-"+pod.node, func(c *cloud) {
			lost := c.pingDuring(pod.daemonSet+" restarts on "+pod.node, h.floating, func() {
				c.restartOn(pod.node, pod.component, pod.daemonSet)
				time.Sleep(flowReplacement)
			})
			if lost > pod.mostLost {
				c.t.Errorf("that is more than %d", pod.mostLost)
			}
			// The switch refuses the saved flows if they come before the saved tunnel options.
			if pod.daemonSet == "ovs" {
				checkLacks(c.t, c.kubectl("logs", "daemonset/ovs-"+pod.node, "--container=ovs-vswitchd"), "INVALID_TLV_FIELD")
			}
		})
	}
	h.onHost(hypervisorHost, "systemctl daemon-reload")
	testkit.Equal(h.t, "QEMU process", h.process(), process)
}

func (h realHosts) checkReboot() {
	const bootID = "cat /proc/sys/kernel/random/boot_id"
	before := h.inGuest(bootID)
	h.step("the hypervisor reboots, and the guest is back", func() {
		h.onHost(hypervisorHost, "systemctl reboot")
		h.Eventually("the guest is off", func() bool {
			_, err := h.try("", "busybox", "ping", "-c", "3", "-W", "5", h.floating)
			return err != nil
		})
		h.Eventually("the guest has booted again", func() bool {
			after, err := h.try("", "busybox", "timeout", "30", "busybox", "wget", "-qO-", "--post-data", bootID, "http://"+h.floating+"/cgi-bin/run")
			return err == nil && after != before
		})
	})
	testkit.Contains(h.t, h.onHost(hypervisorHost, "journalctl --boot=-1 --unit=windlass-guests"), "cleanly=true")
	testkit.Equal(h.t, "what the guest reads", h.inGuest(readText), volumeText)
	testkit.Equal(h.t, "the guest's status", h.show("status"), "ACTIVE")
}

func (h realHosts) checkMissingDaemon() {
	const resource = "novacomputenode/" + hypervisorHost
	h.onHost(hypervisorHost, "systemctl stop 'multipathd.*'")
	h.WaitFor(resource, status.WaitingForDependency, "multipathd does not run on the node")
	h.onHost(hypervisorHost, "systemctl start multipathd")
	h.WaitReady(resource)
}
