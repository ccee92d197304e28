//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

const novaDeployment = "novadeployment/nova"

// deployCloud applies examples/cloud, with a patch for each file that patches names. If E2E_NAMESPACE is set, that namespace is reused
// and kept.
func deployCloud(t *testing.T, patches map[string]string) *cloud {
	t.Helper()
	c := newCloudIn(t, os.Getenv("E2E_NAMESPACE"))
	c.Timeout, c.PollInterval = 25*time.Minute, 3*time.Second
	c.kubectl("label", "--overwrite", "namespace", c.Name, "pod-security.kubernetes.io/enforce=privileged")
	if c.Get(novaDeployment) != nil {
		return c
	}
	for _, name := range []string{"servers", "keystone", "glance", "nova", "neutron"} {
		example := string(readFile(t, "../../examples/cloud/"+name+".yaml"))
		if patch, has := patches[name]; has {
			example = merged(example, patch)
		}
		c.labelNodesFor(example)
		c.Apply(example)
	}
	return c
}

// newComputeCloud deploys examples/cloud with every ordinary node as a hypervisor.
func newComputeCloud(t *testing.T) *cloud {
	t.Helper()
	c := deployCloud(t, nil)
	c.kubectl("label", "nodes", "--selector=!"+emulatedLabel, "--overwrite", hypervisorKey+"=true")
	c.awaitCloud()
	// A kept namespace may have the edits of an earlier run.
	if c.Get(novaDeployment).GetGeneration() == 1 {
		c.step("the unchanged examples plan nothing", c.checkEmptyPlan)
	}
	return c
}

// setOnlyHypervisor gives a node the hypervisor label, and takes the label from all other nodes.
func (c *cloud) setOnlyHypervisor(node string) {
	c.t.Helper()
	c.kubectl("label", "nodes", "--selector=kubernetes.io/hostname!="+node, hypervisorKey+"-")
	c.kubectl("label", "--overwrite", "node", node, hypervisorKey+"=true")
}

func (c *cloud) checkEmptyPlan() {
	var examples []string
	for _, file := range mustValue(filepath.Glob("../../examples/cloud/*.yaml")) {
		examples = append(examples, string(readFile(c.t, file)))
	}
	c.t.Log(c.runWithInput(strings.Join(examples, "\n---\n"), "windlass", "plan", "--exit-code", "-n", c.Name, "-f", "-"))
}

func (c *cloud) awaitCloud() {
	c.step("the cloud is Ready", func() {
		for _, service := range []string{"glancedeployment/glance", "neutrondeployment/neutron", novaDeployment} {
			c.WaitReady(service)
		}
	})
}

// guest is a Nova server that runs the test image.
type guest struct {
	*cloud
	name string
}

// bootGuest returns once the guest has its address and its metadata, and answers a ping.
func (c *cloud) bootGuest(name string, args ...string) guest {
	c.t.Helper()
	c.step("guest "+name+" boots", func() { c.run("../guest", append([]string{"boot", name}, args...)...) })
	return guest{c, name}
}

func (g guest) show(column string) string {
	g.t.Helper()
	return g.openstack("server", "show", g.name, "-f", "value", "-c", column)
}

func (g guest) node() string { return g.show("OS-EXT-SRV-ATTR:host") }

func (g guest) ping() {
	g.t.Helper()
	g.run("../guest", "ping", g.name)
}

func (g guest) address() string {
	return regexp.MustCompile(`192\.0\.2\.\d+`).FindString(g.show("addresses"))
}

// shell runs a script in the guest, and returns its output.
func (g guest) shell(script string) string {
	g.t.Helper()
	return g.run("../guest", "run", g.name, script)
}

func (g guest) awaitStatus(want string) {
	g.t.Helper()
	g.Eventually(g.name+" is "+want, func() bool {
		got := g.show("status")
		if got == "ERROR" {
			g.t.Fatalf("%s has failed: %s", g.name, g.show("fault"))
		}
		return got == want
	})
}

func (g guest) delete() { g.openstack("server", "delete", "--wait", g.name) }

// process identifies the guest's QEMU process by node, PID and start time.
func (g guest) process() string {
	g.t.Helper()
	node := g.node()
	stat := strings.Fields(g.kubectl("exec", "daemonset/libvirt-"+node, "--", "sh", "-c",
		`cat "/proc/$(cat "/run/libvirt/qemu/$0.pid")/stat"`, g.show("OS-EXT-SRV-ATTR:instance_name")))
	return fmt.Sprintf("%s, process %s from tick %s", node, stat[0], stat[21])
}

// checkRuns checks that the guest has the same QEMU process, can be paused through Nova, and answers a ping.
func (g guest) checkRuns(process string) {
	g.t.Helper()
	testkit.Equal(g.t, "QEMU process of "+g.name, g.process(), process)
	g.openstack("server", "pause", g.name)
	g.awaitStatus("PAUSED")
	g.openstack("server", "unpause", g.name)
	g.awaitStatus("ACTIVE")
	g.ping()
}

// podOn returns the name of a component's pod on a node.
func (c *cloud) podOn(node, component string) string {
	c.t.Helper()
	return c.kubectl("get", "pods", "-o=name", "--selector", object.ComponentLabel+"="+component, "--field-selector", "spec.nodeName="+node)
}
