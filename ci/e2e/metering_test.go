//go:build e2e

// Images: rabbitmq:4.0 glance:2025.1 placement:2025.1 nova:2025.1 nova-compute:2025.1 neutron:2025.1 openvswitch:3.5 ovn:25.03
// Images: cinder:2025.1 ceph:18 test-guest:1 gnocchi:2025.1 ceilometer:2025.1 aodh:2025.1 openstack-exporter:1 prometheus:2
// Nodes: 2

package e2e

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/windlass-operator/windlass/test/testkit"
)

const (
	ceilometer     = "ceilometerdeployment/ceilometer"
	sharedDatabase = "spec: {database: {serviceRef: {name: shared}}}"
	sharedQueue    = "spec: {messageQueue: {serverRef: {name: shared}}}"
)

func TestMetering(t *testing.T) {
	c := newComputeCloud(t)
	c.InstallCRDs("monitoring.coreos.com", "servicemonitors")
	c.cephUser("cinder", "volumes")
	c.cephUser("gnocchi", "metrics")
	// Only polling can tell Gnocchi of a guest that is older than Ceilometer.
	g := c.bootGuest("metered")
	receiver, mayCall := c.startReceiver()
	c.step("the services are Ready", func() { c.addMetering(mayCall) })

	c.subtest("gnocchi asks keystone", func(c *cloud) { c.checkGnocchiLogin() })
	c.subtest("image", func(c *cloud) { c.checkImageSize() })
	c.subtest("volume", func(c *cloud) { c.checkMeteredVolume() })
	c.subtest("guest", func(c *cloud) { guest{c, g.name}.checkCPUTime() })
	c.subtest("agent's rights", func(c *cloud) { c.checkMeteringAgent(g.node()) })
	c.subtest("threshold alarm", func(c *cloud) { c.checkThresholdAlarm(receiver) })
	c.subtest("exporter", func(c *cloud) { c.checkExporter() })
	c.subtest("deletion", func(c *cloud) { guest{c, g.name}.checkMeteredDeletion(receiver) })
	c.step("no secret shows", c.checkNoSecretLeaks)
	c.subtest("without ceilometer", func(c *cloud) { c.checkQueuesWithoutCeilometer() })
}

func (c *cloud) addMetering(aodhPatch string) {
	ceph := `{keyringUsername: gnocchi, keyringReference: ceph-gnocchi, keyringPoolname: metrics, cephConfig: {mon_host: ceph-mon}}`
	c.apply("gnocchi", sharedDatabase, "spec: {gnocchiConfig: {metricd: {metric_processing_delay: 5}}, backends: {file: null, ceph: "+ceph+"}}")
	c.apply("aodh", sharedDatabase, sharedQueue, aodhPatch)
	// No pollster reads the volumes, so their sizes can only come from Cinder's notifications.
	c.apply("ceilometer", sharedQueue, `spec: {pollingInterval: 20, archivePolicy: ceilometer-high-rate, central: {meters: [image.size]},
  ceilometerCompute: {configTemplates: [{nodeSelectors: [{matchLabels: {}}], meters: [cpu]}]}}`)
	c.apply("openstack-exporter", "spec: {interval: 15}")
	c.WaitReady(ceilometer)
	c.apply("cinder", sharedByCloud)
	c.awaitAllReady()
}

// measures returns the values of a resource's metric, oldest first. It leaves their aggregation to metricd.
func (c *cloud) measures(resource, metric string) (values []float64) {
	listed, _ := c.try("", "../openstack", "metric", "measures", "show", "--resource-id", resource, metric, "--granularity=1", "-f", "value", "-c", "value")
	for text := range strings.FieldsSeq(listed) {
		values = append(values, mustValue(strconv.ParseFloat(text, 64)))
	}
	return values
}

func (c *cloud) awaitMeasure(resource, metric string) float64 {
	var values []float64
	c.Eventually("Gnocchi has "+metric, func() bool { values = c.measures(resource, metric); return len(values) > 0 })
	return values[0]
}

func (c *cloud) checkGnocchiLogin() {
	const basic = `import os, requests, sys; print(requests.get(sys.argv[1], auth=("admin", ""), verify=os.environ["OS_CACERT"]).status_code)`
	c.openstack("metric", "status")
	testkit.Equal(c.t, "the answer to a name without a password", c.inClient("python3", "-c", basic, "https://gnocchi-api:8041/v1/metric"), "401")
}

// uploadBytes uploads an image of a size, and returns its ID.
func (c *cloud) uploadBytes(size int) string {
	c.inClient("sh", "-c", "head -c "+strconv.Itoa(size)+" /dev/zero >/tmp/metered.raw")
	return c.openstack("image", "create", "metered", "--file=/tmp/metered.raw", "-f", "value", "-c", "id")
}

func (c *cloud) checkImageSize() {
	image := c.uploadBytes(123392)
	testkit.Equal(c.t, "image.size", c.awaitMeasure(image, "image.size"), 123392)
	c.Eventually("the central agent has polled the image too", func() bool { return len(c.measures(image, "image.size")) > 2 })
	c.openstack("image", "delete", image)
	c.awaitEnded(image)
}

func (c *cloud) awaitEnded(resource string) {
	c.Eventually("Gnocchi knows that the resource is deleted", func() bool {
		return c.openstack("metric", "resource", "show", resource, "-f", "value", "-c", "ended_at") != "None"
	})
}

func (c *cloud) checkMeteredVolume() {
	volume := c.openstack("volume", "create", "metered", "--size=3", "-f", "value", "-c", "id")
	testkit.Equal(c.t, "volume.size", c.awaitMeasure(volume, "volume.size"), 3)
	c.awaitVolume(volume, "available")
	c.openstack("volume", "delete", volume)
}

func (g guest) checkCPUTime() {
	id := g.show("id")
	var values []float64
	g.Eventually("the guest's CPU time rises", func() bool {
		values = g.measures(id, "cpu")
		return len(values) > 2 && values[len(values)-1] > values[0]
	})
	g.t.Logf("the guest's CPU time in ns: %.0f", values)
	testkit.Equal(g.t, "flavor_id", g.openstack("metric", "resource", "show", "--type=instance", id, "-f", "value", "-c", "flavor_id"),
		g.openstack("flavor", "show", "guest", "-f", "value", "-c", "id"))
}

// The agent tries libvirt's other socket and the queue of all measurements, and lists the keys that it can read.
const meteringAgentScript = `
import configparser, kombu, libvirt, pathlib, os
try:
    libvirt.open("qemu+unix:///system?socket=/run/libvirt/libvirt-sock")
except libvirt.libvirtError as error:
    print(error)
config = configparser.ConfigParser(interpolation=None)
config.read("/etc/ceilometer/ceilometer.conf")
with kombu.Connection(config["DEFAULT"]["transport_url"].replace("rabbit:", "amqp:"), ssl={"ca_certs": "/etc/windlass/trust/ca-bundle.crt"}) as broker:
    try:
        broker.channel().basic_get("notifications.sample")
    except Exception as error:
        print(error)
print("sections:", config.sections())
print("keys:", [f for f in pathlib.Path("/run/libvirt").rglob("*") if f.is_file() and os.access(f, os.R_OK) and b"PRIVATE KEY" in f.read_bytes()])
`

func (c *cloud) checkMeteringAgent(node string) {
	found := c.kubectl("exec", c.podOn(node, "ceilometer_compute"), "--", "python3", "-c", meteringAgentScript)
	testkit.Contains(c.t, found, "Permission denied", "ACCESS_REFUSED - read access", "keys: []")
	checkLacks(c.t, found, "service_credentials")
}

// checkMeteredDeletion follows a notification of nova-compute through Ceilometer to Gnocchi and to Aodh.
func (g guest) checkMeteredDeletion(receiver string) {
	id := g.show("id")
	alarm := g.openstack("alarm", "create", "--name", id, "--type=event", "--event-type=compute.instance.delete.end",
		"--query=traits.instance_id=string::"+id, "--alarm-action="+receiver+"/event", "-f", "value", "-c", "alarm_id")
	// The listener keeps each project's alarms for this long.
	time.Sleep(time.Minute)
	g.delete()
	g.awaitCall("/event")
	g.awaitEnded(id)
	g.openstack("alarm", "delete", alarm)
}

// waitingMessages counts the messages in all queues of the broker.
func (c *cloud) waitingMessages() (total int) {
	for host := range strings.FieldsSeq(c.kubectl("exec", "shared-mq-0", "--", "rabbitmqctl", "list_vhosts", "--silent")) {
		var queues []struct{ Messages int }
		must(c.t, json.Unmarshal([]byte(c.kubectl("exec", "shared-mq-0", "--", "rabbitmqctl", "list_queues", "--vhost", host, "messages", "--formatter=json")), &queues))
		for _, queue := range queues {
			total += queue.Messages
		}
	}
	return total
}

func (c *cloud) checkQueuesWithoutCeilometer() {
	c.Eventually("every message has been read", func() bool { return c.waitingMessages() == 0 })
	c.remove(ceilometer)
	c.Eventually("no service has a login for notifications", func() bool {
		return c.kubectl("get", "amqpusers", "--selector=state.yaook.cloud/component=notifications_user", "-o=name") == ""
	})
	c.awaitAllReady()
	before := c.waitingMessages()
	c.openstack("image", "delete", c.uploadBytes(512))
	c.bootGuest("unmetered").delete()
	testkit.Equal(c.t, "messages that wait", c.waitingMessages(), before)
}
