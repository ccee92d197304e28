//go:build e2e

// Images: rabbitmq:4.0 glance:2025.1 placement:2025.1 nova:2025.1 nova-compute:2025.1 neutron:2025.1 ovn:25.03
// Nodes: 2

package e2e

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestCompute(t *testing.T) {
	c := newComputeCloud(t)
	g := c.bootGuest("lasting")
	node, process := g.node(), g.process()
	hypervisors := func() string {
		return c.openstack("--os-compute-api-version=2.88", "hypervisor", "list", "-f", "value", "-c", "ID", "-c", "Hypervisor Hostname", "--sort-column", "ID")
	}
	identities := hypervisors()

	c.step("a config edit restarts nova-compute alone", func() {
		compute, libvirt := c.podOn(node, "compute"), c.podOn(node, "libvirt")
		builds := 100 + c.Get(novaDeployment).GetGeneration()
		c.Patch(novaDeployment, fmt.Sprintf(`spec: {compute: {configTemplates: [{nodeSelectors: [{matchLabels: {}}], hostDevices: false,
  novaComputeConfig: {DEFAULT: {max_concurrent_builds: %d}}}]}}`, builds))
		c.WaitReady(novaDeployment)
		if c.podOn(node, "compute") == compute || c.podOn(node, "libvirt") != libvirt {
			t.Errorf("%s and %s became %s and %s", compute, libvirt, c.podOn(node, "compute"), c.podOn(node, "libvirt"))
		}
		c.kubectl("exec", c.podOn(node, "compute"), "--", "grep", "-qx", fmt.Sprintf("max_concurrent_builds = %d", builds), "/etc/nova/nova.conf")
		g.checkRuns(process)
	})
	c.step("the guest outlives libvirt's pod", func() {
		c.kubectl("delete", c.podOn(node, "libvirt"))
		c.kubectl("rollout", "status", "daemonset/libvirt-"+node)
		c.Eventually("Nova is connected to libvirt again", func() bool {
			_, err := c.try("", "../openstack", "console", "log", "show", g.name)
			return err == nil
		})
		g.checkRuns(process)
	})
	if now := hypervisors(); now != identities {
		t.Errorf("the hypervisors were\n%s\nand are\n%s", identities, now)
	}
	c.step("its screen is reached through the proxy", g.checkConsole)
	c.step("it migrates live, from a QEMU whose pod is gone", func() {
		c.openstack("server", "migrate", "--live-migration", "--wait", g.name)
		if g.node() == node {
			t.Fatalf("it is still on %s", node)
		}
		g.ping()
	})
	c.step("it migrates cold", func() {
		c.openstack("server", "migrate", g.name)
		c.Eventually("it is back", func() bool { return g.node() == node })
		g.awaitStatus("VERIFY_RESIZE")
		c.openstack("server", "migration", "confirm", g.name)
		g.awaitStatus("ACTIVE")
		c.bootGuest(g.name)
	})
	g.delete()
	c.step("the clean-up runs", func() { c.runCronJob("nova-db-cleanup") })
}

// The proxy greets at once. It offers a browser "no authentication" only when it is through QEMU's TLS.
const openConsole = `
import socket, ssl, sys, websockify.websocket
host, token = sys.argv[1:]
tls = ssl.create_default_context(cafile="/etc/windlass/trust/ca-bundle.crt").wrap_socket(socket.create_connection((host, 6080), 60), server_hostname=host)
screen = websockify.websocket.WebSocket()
screen.connect(f"ws://{host}:6080/?token={token}", socket=tls)
def read():
    while True:
        try:
            return screen.recv()
        except websockify.websocket.WebSocketWantReadError:
            pass
screen.send(read())
print(read().hex())
`

func (g guest) checkConsole() {
	page, err := url.Parse(g.openstack("console", "url", "show", g.name, "-f", "value", "-c", "url"))
	must(g.t, err)
	_, token, _ := strings.Cut(page.Query().Get("path"), "token=")
	if offer := g.kubectl("exec", "statefulset/nova-conductor", "--", "python3", "-c", openConsole, "vnc."+g.Name+".svc", token); offer != "0101" {
		g.t.Errorf("the proxy offers %q", offer)
	}
}
