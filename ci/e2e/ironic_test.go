//go:build e2e

// Images: ironic:2025.1 ironic:2026.1 rabbitmq:4.0 test-machine:1 traefik:3

package e2e

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/test/testkit"
)

const ironic = "ironicdeployment/ironic"

const machineManifest = `
apiVersion: v1
kind: Pod
metadata: {name: machine}
spec:
  terminationGracePeriodSeconds: 1
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  containers:
    - name: machine
      image: %s
      imagePullPolicy: IfNotPresent
      env: [{name: BMC_PASSWORD, value: test}, {name: BOOT_URL, value: "http://%s/boot.ipxe"}]
      securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
      readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 1}
`

// machine is a server with a BMC, which Ironic knows under the same name.
type machine struct{ *cloud }

func TestIronic(t *testing.T) {
	c := newSharedCloud(t)
	c.add("ironic")
	c.Apply(fmt.Sprintf(machineManifest, testImage("test-machine:1"), c.podAddress("ironic-conductor-0", "8080")))
	c.kubectl("wait", "--for=condition=Ready", "pod/machine", "--timeout=5m")
	m := machine{c}

	c.step("a node is enrolled, and becomes available", m.enrol)
	c.step("the node is powered on and off", m.checkPower)
	c.step("the test guest is deployed", m.deploy)

	c.update(ironic, "spec: {conductor: {replicas: 2}}")
	describe := func() string {
		return m.node("show", "machine", "-f", "json", "-c", "uuid", "-c", "driver_info", "-c", "instance_info", "-c", "provision_state", "-c", "power_state")
	}
	before, switched := describe(), m.switches()
	c.step("Ironic is upgraded under load", func() {
		defer c.startLoad("https://ironic-api." + c.Name + ".svc:6385/v1/nodes")()
		c.upgradeIronic()
	})
	c.step("the node is intact", func() {
		c.checkPackage("ironic-conductor-0", "python3-ironic", "35.")
		testkit.Equal(t, "the node", describe(), before)
		testkit.Equal(t, "how often the server was switched", m.switches(), switched)
		m.node("undeploy", "machine", "--wait")
		m.checkPower()
	})
	c.step("no secret shows", c.checkNoSecretLeaks)
}

func (m machine) node(args ...string) string {
	m.t.Helper()
	return m.openstack(append([]string{"baremetal", "node"}, args...)...)
}

// switches lists each time that the server was switched on or off.
func (m machine) switches() (states []string) {
	for _, match := range regexp.MustCompile(`machine: (on|off)`).FindAllStringSubmatch(m.kubectl("logs", "machine"), -1) {
		states = append(states, match[1])
	}
	return states
}

func (m machine) enrol() {
	// Cleaning boots Ironic's agent, which the lab has no image of.
	id := m.node("create", "--name=machine", "--driver=ipmi", "--deploy-interface=ramdisk", "--no-automated-clean", "-f", "value", "-c", "uuid",
		"--property=capabilities=boot_mode:bios", "--property=cpu_arch=x86_64",
		"--driver-info=ipmi_address="+m.podIP("machine"), "--driver-info=ipmi_port=6230", "--driver-info=ipmi_cipher_suite=3",
		"--driver-info=ipmi_username=admin", "--driver-info=ipmi_password=test",
		"--driver-info=deploy_kernel="+m.file("vmlinuz"), "--driver-info=deploy_ramdisk="+m.file("initrd"))
	m.openstack("baremetal", "port", "create", "--node", id, "52:54:00:12:34:56")
	m.node("manage", "machine", "--wait")
	m.node("provide", "machine", "--wait")
	testkit.Equal(m.t, "state", m.node("show", "machine", "-f", "value", "-c", "provision_state"), "available")
}

func (m machine) file(name string) string {
	return "http://" + m.podAddress("machine", "8080") + "/" + name
}

func (m machine) checkPower() {
	for _, state := range []string{"on", "off"} {
		m.node("power", state, "machine")
		m.Eventually("Ironic reports power "+state, func() bool {
			return m.node("show", "machine", "-f", "value", "-c", "power_state", "-c", "target_power_state") == "power "+state+"\nNone"
		})
		switches := m.switches()
		testkit.Equal(m.t, "the server's last switch", switches[len(switches)-1], state)
	}
}

func (m machine) deploy() {
	m.node("set", "machine", "--instance-info=kernel="+m.file("vmlinuz"), "--instance-info=ramdisk="+m.file("initrd"),
		"--instance-info=ramdisk_kernel_arguments=console=ttyS0 quiet no_timer_check cryptomgr.notests")
	testkit.Equal(m.t, "the updated node's parent", m.node("show", "machine", "-f", "value", "-c", "parent_node"), "None")
	m.node("deploy", "machine", "--wait")
	m.Eventually("the guest has booted", func() bool { return strings.Contains(m.kubectl("logs", "machine"), "guest: address") })
}

// upgradeIronic checks that no pod is unpinned beside a pod of the old release, and that the data is migrated only without a pin.
func (c *cloud) upgradeIronic() {
	const old, pinned, unpinned = "2025.1 pinned to 2025.1", "2026.1 pinned to 2025.1", "2026.1 pinned to 2026.1"
	c.Patch(ironic, `spec: {targetRelease: "2026.1"}`)
	seen := map[string]bool{}
	c.Eventually("Ironic is at 2026.1", func() bool {
		running := map[string]bool{}
		for _, o := range c.List("pod/ironic-") {
			switch pod := testkit.As[corev1.Pod](c.t, &o); {
			case pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed:
			case strings.HasPrefix(pod.Name, "ironic-db-upgrade-post"):
				running["migration"] = true
			case pod.Annotations[annotation.RestartedFor] != "":
				image := pod.Spec.Containers[0].Image
				running[image[strings.LastIndex(image, ":")+1:]+" pinned to "+pod.Annotations[annotation.RestartedFor]] = true
			}
		}
		if running[old] && running[unpinned] || running["migration"] && (running[old] || running[pinned]) {
			c.t.Fatalf("these run at once: %v", running)
		}
		maps.Copy(seen, running)
		s := c.Status(ironic)
		return s.Phase == status.Updated && s.InstalledRelease == "2026.1"
	})
	testkit.Equal(c.t, "what has run", seen, map[string]bool{old: true, pinned: true, unpinned: true, "migration": true})
	testkit.Equal(c.t, "the API's pin", c.kubectl("exec", "deployment/ironic-api", "--", "printenv", "OS_DEFAULT__PIN_RELEASE_VERSION"), "2026.1")
}
