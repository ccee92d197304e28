//go:build e2e

// Images: rabbitmq:4.0 glance:2025.1 placement:2025.1 nova:2025.1 nova-compute:2025.1 neutron:2025.1 openvswitch:3.5 ovn:25.03 test-guest:1
// Images: keystone:2026.2 glance:2026.2 placement:2026.2 nova:2026.2 nova-compute:2026.2 neutron:2026.2
// Provider: namespaces
// Covers: charts/cloud internal/controller/content

package e2e

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/test/testkit"
)

const theCloud = "cloud/cloud"

// deployDemoCloud applies examples/demo/cloud.yaml with every node as a hypervisor, and returns the manifest too. If E2E_NAMESPACE
// is set, that namespace is reused and kept.
func deployDemoCloud(t *testing.T, patches ...string) (c *cloud, manifest string) {
	t.Helper()
	c = newCloudIn(t, os.Getenv("E2E_NAMESPACE"))
	c.Timeout, c.PollInterval = 25*time.Minute, 2*time.Second
	c.kubectl("label", "--overwrite", "namespace", c.Name, "pod-security.kubernetes.io/enforce=privileged")
	example := strings.ReplaceAll(string(readFile(t, "../../examples/demo/cloud.yaml")), "openstack", c.Name)
	manifest = merged(example, patches...)
	c.labelNodesFor(manifest)
	c.kubectl("label", "nodes", "--all", "--overwrite", hypervisorKey+"=true")
	c.run("../guest", "serve")
	c.step("the Cloud is Ready", func() {
		c.runWithInput(manifest, "kubectl", "apply", "-f", "-")
		c.WaitReady(theCloud)
	})
	return c, manifest
}

const withContent = `
spec:
  services: {neutron: {dnsServers: []}}
  externalNetwork:
    uplinkDevice: eth1
    subnet: {cidr: 203.0.113.0/24, allocationPools: [{start: 203.0.113.100, end: 203.0.113.200}]}
  content:
    flavors: [{name: guest, vcpus: 1, ram: 192, disk: 1, extraSpecs: {"hw_rng:allowed": "false"}}]
    projects: [{name: web, description: The shop, quotas: {compute: {cores: 7}, network: {floatingip: 3}}}]`

func TestCloud(t *testing.T) {
	c, manifest := deployDemoCloud(t, withContent)
	c.step("the same Cloud plans nothing", func() { c.runWithInput(manifest, "windlass", "plan", "--exit-code", "-f", "-") })
	g := c.bootGuest("demo")
	c.subtest("content", (*cloud).checkContent)
	c.subtest("logs", func(c *cloud) { guest{c, g.name}.checkLogs() })
	c.subtest("report", (*cloud).checkReport)
	c.subtest("upgrade", func(c *cloud) { guest{c, g.name}.checkCloudUpgrade(manifest) })
}

func (c *cloud) checkContent() {
	shown := func() []string {
		return strings.Split(c.inClient("python3", "-c", `
import openstack
c = openstack.connect()
web = c.identity.find_project("web")
print(c.compute.find_flavor("guest", get_extra_specs=True).extra_specs)
print(c.image.find_image("guest").visibility)
print(c.network.find_network("public").is_router_external, c.network.find_subnet("public").allocation_pools[0]["end"])
print(web.description, c.compute.get_quota_set(web).cores, c.network.get_quota(web.id).floating_ips)`), "\n")
	}
	want := []string{"{'hw_rng:allowed': 'false'}", "public", "True 203.0.113.200", "The shop 7 3"}
	testkit.Equal(c.t, "the content", shown(), want)

	c.openstack("flavor", "unset", "guest", "--property=hw_rng:allowed")
	c.openstack("network", "set", "public", "--internal")
	c.openstack("subnet", "set", "public", "--no-allocation-pool", "--allocation-pool=start=203.0.113.100,end=203.0.113.150")
	c.openstack("project", "set", "web", "--description=other")
	c.openstack("quota", "set", "web", "--cores=9", "--floating-ips=9")
	// Any edit of the annotations brings the next check forward.
	c.kubectl("annotate", "--overwrite", "cloudcontent/cloud", "example.com/check="+time.Now().String())
	c.Eventually("the content is corrected", func() bool { return slices.Equal(shown(), want) })

	declared := c.kubectl("get", theCloud, "-o=jsonpath={.spec.content}")
	c.Patch(theCloud, `spec: {content: {flavors: [{name: guest, vcpus: 2, ram: 192, disk: 1}], projects: null}}`)
	c.WaitFor(theCloud, status.InvalidConfiguration, "spec.content.flavors[0].vcpus: the flavor guest has vcpus 1")
	testkit.Equal(c.t, "the content that is no longer declared", shown(), want)
	c.update(theCloud, "spec: {content: "+declared+"}")
}

func (g guest) checkLogs() {
	id := strings.Fields(g.openstack("server", "event", "list", g.name, "-f", "value", "-c", "Request ID", "--sort-column=Start Time"))[0]
	lines := g.run("windlass", "logs", "--namespace", g.Name, "--request-id", id)
	g.t.Logf("the guest's creation has %d lines", strings.Count(lines, "\n")+1)
	testkit.Contains(g.t, lines, "[nova-api-", "[placement-", "[nova-compute-"+g.node())
	testkit.Equal(g.t, "pods without the recommended labels",
		g.kubectl("get", "pods", "-o=name", "--selector=state.yaook.cloud/parent-name,!app.kubernetes.io/component"), "")
}

func (c *cloud) checkReport() {
	name := filepath.Join(c.t.TempDir(), "report.tar.gz")
	c.run("windlass", "report", "--namespace", c.Name, name)
	archive := tar.NewReader(mustValue(gzip.NewReader(strings.NewReader(string(readFile(c.t, name))))))
	var names, texts strings.Builder
	for header, err := archive.Next(); !errors.Is(err, io.EOF); header, err = archive.Next() {
		must(c.t, err)
		names.WriteString(header.Name + "\n")
		texts.Write(mustValue(io.ReadAll(archive)))
	}
	c.t.Logf("the report has %d files and %d KiB", strings.Count(names.String(), "\n"), texts.Len()/1024)
	testkit.Contains(c.t, names.String(), "/resources/Cloud.yaml", "/resources/Event.yaml", "/nova.conf", "/logs/nova-compute-", "/logs/windlass-", "/status.txt")
	c.checkLacksSecrets(texts.String())
}

const (
	jump = `{metadata: {annotations: {windlass.dev/allow-upgrade: 2025.1-to-2026.2}}, spec: {targetRelease: "2026.2"}}`
	// Nova's own option for hypervisors that are more than one release behind.
	fastForward = `spec: {upgrade: {pauseBefore: [nova]}, services: {nova: {novaConfig: {workarounds: {disable_compute_service_check_for_ffu: true}}}}}`
)

var upgradeOrder = []string{"keystone", "glance", "neutron", "nova"}

func (g guest) checkCloudUpgrade(manifest string) {
	c, process, kill := g.cloud, g.process(), g.newKiller()
	c.run("ip", "address", "replace", "203.0.113.1/24", "dev", "provider")
	c.addExternalNetwork("public", "")
	c.update(theCloud, fastForward)
	plan := c.runWithInput(merged(manifest, fastForward, jump), "windlass", "plan", "-f", "-")
	sequence, _, _ := strings.Cut(plan, "  Objects")
	c.t.Log(sequence)

	url := func(name, service string) string {
		return fmt.Sprintf("%s=https://%s", name, strings.Replace(service, ":", "."+c.Name+".svc:", 1))
	}
	finishLoad := c.startAPILoad("", 30*time.Second, "keystone=", url("glance", "glance-api:9292/v2/images"), url("neutron", "neutron-api:9696/v2.0/networks"),
		url("nova", "nova-api:8774/v2.1/servers"), url("placement", "placement:8778/resource_providers"))
	installed := func() (releases []string) {
		for _, name := range upgradeOrder {
			releases = append(releases, c.Field(name+"deployment/"+name, "status", "installedRelease"))
		}
		return releases
	}
	killDuring := func(job string) {
		c.Eventually("Job "+job+" exists", func() bool { return len(c.List("job/"+job)) > 0 })
		kill()
	}
	lost := c.pingDuring("the Cloud goes from 2025.1 to 2026.2", g.floatingIP("public"), func() {
		c.Patch(theCloud, jump)
		killDuring("keystone-db-upgrade-pre")
		c.WaitFor(theCloud, status.WaitingForDependency, "remove nova from spec.upgrade.pauseBefore")
		testkit.Equal(c.t, "releases at the pause", installed(), []string{"2026.2", "2026.2", "2026.2", "2025.1"})
		c.Patch(theCloud, "spec: {upgrade: null}")
		killDuring("nova-db-upgrade-pre")
		c.WaitReady(theCloud)
	})
	results := finishLoad()
	for _, name := range append(upgradeOrder, "placement") {
		r := results[name]
		c.t.Logf("%s: %d of %d requests failed, with at most %.0f s between two good ones: %v",
			name, len(r.Failed), len(r.Failed)+len(r.Succeeded), r.longestGap(time.Now()), r.Causes)
	}
	if lost > 50 {
		c.t.Errorf("the guest did not answer for %d s", lost/5)
	}
	testkit.Equal(c.t, "the Cloud's release", c.Status(theCloud).InstalledRelease, "2026.2")
	c.checkUpgradeOrder()
	for workload, want := range map[string][2]string{
		"deployment/keystone-api": {"keystone", "30."}, "deployment/glance-api": {"glance", "33."}, "deployment/neutron-api": {"neutron", "29."},
		"deployment/nova-api": {"nova", "34."}, "daemonset/nova-compute-" + g.node(): {"nova", "34."},
	} {
		c.checkPackage(workload, "python3-"+want[0], want[1])
	}
	g.checkRuns(process)
	c.bootGuest("new").delete()
}

// checkUpgradeOrder checks that all preflight Jobs came first, that the services did not overlap, and that no migration ran twice.
func (c *cloud) checkUpgradeOrder() {
	var steps []string
	for line := range strings.Lines(c.kubectl("get", "jobs", "--sort-by=.metadata.creationTimestamp", `-o=jsonpath={range .items[*]}`+
		`{.metadata.annotations.windlass\.dev/transition} {.metadata.labels.state\.yaook\.cloud/parent-name} {.metadata.annotations.windlass\.dev/run}{"\n"}{end}`)) {
		switch fields := strings.Fields(line); {
		case len(fields) < 3:
		case fields[0] == "preflight":
			steps = append(steps, "preflight")
		case fields[0] == "upgrade":
			steps = append(steps, fields[1]+" run "+fields[2])
		}
	}
	testkit.Equal(c.t, "the upgrade's Jobs", slices.Compact(steps), []string{"preflight", "keystone run 1", "glance run 1", "neutron run 1", "nova run 1"})
}
