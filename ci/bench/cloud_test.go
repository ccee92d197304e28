//go:build bench

package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testenv"
	"github.com/windlass-operator/windlass/test/testkit"
)

const nova = "novadeployment/nova"

var idleTime = flag.Duration("idle", 5*time.Minute, "time for which the idle operator is watched")

// cloud is examples/cloud plus further examples, reconciled by an operator in its own process. The servers are stand-ins.
type cloud struct {
	*lab
	*contender
	site     *testenv.Site
	services *services
}

func newCloud(t *testing.T, b build, further ...string) cloud {
	t.Helper()
	// Each build brings its own CRDs.
	c := cloud{lab: newLab(t, testenv.Options{Catalog: &catalog.Catalog{}})}
	c.site = c.NewIdleSite(t)
	c.site.Timeout, c.site.PollInterval = 2*time.Hour, 500*time.Millisecond
	c.site.Pods.StopRecording()
	c.services = newServices(t, c.Client, c.site.Name)
	c.contender = c.start(t, b, "cloud", c.site.Name, keystoneVariable+"="+c.site.Keystone.Address(), servicesVariable+"="+c.services.address)
	c.site.Eventually("the operator has applied its CRDs and leads", func() bool { return len(c.site.List("lease")) > 0 })
	files := mustValue(filepath.Glob(b.path("examples/cloud/*.yaml")))
	for _, name := range further {
		files = append(files, b.path("examples/"+name+".yaml"))
	}
	var references []string
	for _, file := range files {
		text := mustValue(os.ReadFile(file))
		c.site.Apply(string(text))
		for key := range testkit.Objects(t, string(text)) {
			references = append(references, strings.ToLower(key.Kind)+"/"+key.Name)
		}
	}
	for _, reference := range references {
		c.site.WaitReady(reference)
	}
	c.site.Keystone.FreezeAdministrators(t.Context())
	return c
}

// restingMemory returns the operator's resident memory, after waiting for it to release what it does not need.
func (c cloud) restingMemory() float64 {
	time.Sleep(20 * time.Second)
	return c.mebibytes("VmRSS")
}

// applyMany applies count copies of a manifest, each formatted with its index.
func (c cloud) applyMany(t *testing.T, count int, manifest string) {
	t.Helper()
	objects := make([]*object.Object, count)
	for i := range objects {
		objects[i] = testkit.Object(t, fmt.Sprintf(manifest, i))
		objects[i].SetNamespace(c.site.Name)
	}
	applyAll(t, c.Client, objects)
}

func TestWholeCloud(t *testing.T) {
	started := time.Now()
	c := newCloud(t, current, "barbican", "heat", "horizon", "designate", "octavia")
	defer c.stop(t)
	report("whole cloud, from nothing to Ready", "", false, "%.0f s, %d requests", time.Since(started).Seconds(), c.requests(t).total())
	before := c.restingMemory()
	report("whole cloud, memory at rest", "under 128 MiB", before < 128, "%.0f MiB; peak %.0f", before, c.mebibytes("VmHWM"))

	c.requests(t)
	cpu := cpuSeconds(c.Process.Pid)
	time.Sleep(*idleTime)
	share, idle := 100*(cpuSeconds(c.Process.Pid)-cpu)/idleTime.Seconds(), c.requests(t)
	name := fmt.Sprintf("idle for %v, ", *idleTime)
	report(name+"writes", "none", len(idle.writes) == 0, "%d", len(idle.writes))
	report(name+"reads", "none", idle.reads == 0, "%d", idle.reads)
	report(name+"CPU", "under 1 % of a core", share < 1, "%.2f %%", share)

	before = c.restingMemory()
	// The simulated kubelet ignores a pod that has a scheduling gate.
	c.applyMany(t, 5000, "{apiVersion: v1, kind: Pod, metadata: {name: foreign-%d}, spec: {schedulingGates: [{name: bench}], containers: [{name: a, image: b}]}}")
	c.applyMany(t, 5000, "{apiVersion: v1, kind: Secret, metadata: {name: foreign-%d}, stringData: {a: "+strings.Repeat("x", 1000)+"}}")
	after := c.restingMemory()
	report("memory with 10,000 foreign Secrets and Pods", "unchanged, to 2 MiB", after < before+2, "%.0f MiB, from %.0f", after, before)
}
