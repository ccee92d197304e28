//go:build e2e

// Images: rabbitmq:4.0 glance:2025.1 placement:2025.1 nova:2025.1 nova-compute:2025.1 neutron:2025.1 openvswitch:3.5 ovn:25.03
// Images: cinder:2025.1 ceph:18 test-guest:1
// Nodes: 2

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/test/testkit"
)

const sharedByCloud = `spec: {database: {serviceRef: {name: shared}, storageSize: null, proxy: null},
  messageQueue: {serverRef: {name: shared}, storageSize: null}}`

// fieldOfExample returns a field of an example's spec, in JSON.
func (c *cloud) fieldOfExample(file string, path ...string) string {
	var resource map[string]any
	must(c.t, yaml.Unmarshal(readFile(c.t, "../../examples/"+file), &resource))
	value, _, _ := unstructured.NestedFieldNoCopy(resource, append([]string{"spec"}, path...)...)
	return string(mustValue(yaml.YAMLToJSON(mustValue(yaml.Marshal(value)))))
}

// newCephCloud is newComputeCloud with Cinder, and with all images, disks and volumes in Ceph.
func newCephCloud(t *testing.T) *cloud {
	t.Helper()
	c := newComputeCloud(t)
	c.cephUser("glance", "images")
	c.cephUser("cinder", "volumes")
	c.cephUser("nova", "vms")
	for user, pool := range map[string]string{"cinder": "volumes", "nova": "vms"} {
		c.ceph("ceph", "auth", "caps", "client."+user, "mon", "profile rbd", "osd", "profile rbd pool="+pool+", profile rbd-read-only pool=images")
	}
	c.step("Glance, Cinder and Nova get the Ceph settings of the examples", func() {
		// The addresses of the tunnels stand in for a migration network.
		for i, node := range []string{"node1", "node2"} {
			c.kubectl("annotate", "--overwrite", "node", node, fmt.Sprintf("%s=198.18.0.%d", annotation.MigrationAddress, i+1))
		}
		c.apply("cinder", sharedByCloud)
		c.Patch(glance, "spec: {backends: {"+regexp.MustCompile(`# (ceph: .*)`).FindStringSubmatch(string(readFile(t, "../../examples/glance.yaml")))[1]+"}}")
		c.kubectl("label", "nodes", "--selector=!"+emulatedLabel, "--overwrite", "example.com/storage=ceph")
		if templates := c.fieldOfExample("nova.yaml", "compute", "configTemplates"); !strings.Contains(c.kubectl("get", novaDeployment, "-o=json"), "ceph-nova") {
			c.updateConfirmed(novaDeployment, "spec: {compute: {configTemplates: [{nodeSelectors: [{matchLabels: {}}], hostDevices: false}, "+templates[1:]+"}}")
		}
		c.WaitReady(glance)
		c.WaitReady(cinder)
	})
	return c
}

// The scripts with which a guest writes to its first volume, and reads it. Both print the digest of the bytes.
const (
	writeVolume = awaitVolumeDevice + "head -c 4194304 /dev/urandom | tee /dev/vdb | sha256sum; sync"
	readVolume  = awaitVolumeDevice + "echo 3 >/proc/sys/vm/drop_caches; head -c 4194304 /dev/vdb | sha256sum"
)

func TestCephGuests(t *testing.T) {
	c := newCephCloud(t)
	c.run("../guest", "image", "in-ceph")
	image := c.openstack("image", "show", "in-ceph", "-f", "value", "-c", "id")
	checkLacks(t, c.openstack("image", "show", image, "-f", "json"), "rbd://")

	g := c.bootGuest("clone", "--image", image)
	testkit.Contains(t, c.ceph("rbd", "info", "vms/"+g.show("id")+"_disk"), "parent: images/"+image+"@snap")
	c.step("a volume is a clone of its image", func() {
		volume := c.addVolume("from-image", "--image", image)
		testkit.Contains(t, c.ceph("rbd", "info", "volumes/volume-"+volume), "parent: images/"+image+"@snap")
		c.openstack("volume", "delete", volume)
	})

	var written string
	volume := c.addVolume("data")
	c.step("the guest writes to a volume", func() {
		c.openstack("server", "add", "volume", g.name, volume)
		written = g.shell(writeVolume)
		testkit.Equal(t, "the bytes in Ceph", c.ceph("sh", "-c", fmt.Sprintf("rbd export volumes/volume-%s - 2>/dev/null | head -c 4194304 | sha256sum", volume)), written)
	})
	c.step("QEMU reads ceph.conf", func() {
		testkit.Contains(t, c.kubectl("exec", "daemonset/libvirt-"+g.node(), "--", "setpriv", "--reuid=64055", "--regid=64055", "--clear-groups", "cat", "/etc/ceph/ceph.conf"), "ms_client_mode")
	})
	c.step("the guest migrates live over the migration network, and reads the same bytes", func() {
		node := g.node()
		c.openstack("server", "migrate", "--live-migration", "--wait", g.name)
		if g.node() == node {
			t.Fatalf("it is still on %s", node)
		}
		testkit.Contains(t, c.kubectl("exec", "daemonset/libvirt-"+g.node(), "--", "cat", "/etc/libvirt/libvirtd.conf"), `listen_addr = "198.18.0.`)
		testkit.Equal(t, "the bytes after the migration", g.shell(readVolume), written)
	})
	c.step("a snapshot is made within Ceph, once Nova may write to the images", func() {
		c.ceph("ceph", "auth", "caps", "client.nova", "mon", "profile rbd", "osd", "profile rbd pool=vms, profile rbd pool=images")
		snapshot := c.openstack("server", "image", "create", g.name, "--wait", "-f", "value", "-c", "id")
		testkit.Equal(t, "the snapshot", c.openstack("image", "show", snapshot, "-f", "value", "-c", "status"), "active")
		checkLacks(t, c.kubectl("logs", "daemonset/nova-compute-"+g.node()), "Performing standard snapshot")
	})
	g.delete()
	c.checkNoSecretLeaks()
}

// addVolume creates a volume of 1 GiB through the internal endpoint.
func (c *cloud) addVolume(name string, args ...string) (id string) {
	c.t.Helper()
	id = c.openstack(append([]string{"volume", "create", name, "--size=1", "-f", "value", "-c", "id"}, args...)...)
	c.awaitVolume(id, "available")
	return id
}

func (c *cloud) awaitVolume(id, want string) {
	c.t.Helper()
	c.Eventually("the volume is "+want, func() bool {
		got := c.openstack("volume", "show", id, "-f", "value", "-c", "status")
		if got == "error" {
			c.t.Fatalf("volume %s has failed", id)
		}
		return got == want
	})
}
