//go:build e2e

// Images: barbican:2025.1 rabbitmq:4.0 seaweedfs:4 traefik:3
// Images: glance:2025.1 placement:2025.1 nova:2025.1 nova-compute:2025.1 neutron:2025.1 openvswitch:3.5 ovn:25.03 test-guest:1
// Nodes: 2
// Operator: none
// Previous: 321749d

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

// previousCloud is written for the previous release. Today's checks refuse its misspelt option, and its bucket without a recipient.
const previousCloud = `
{apiVersion: yaook.cloud/v1, kind: KeystoneDeployment, metadata: {name: keystone}, spec: {targetRelease: "2025.1",
  api: {replicas: 1, wsgiProcesses: 2, ingress: {fqdn: keystone.example.com, ingressClassName: traefik}},
  keystoneConfig: {identity: {password_hash_rounds: 4}, security_compliance: {lockout_failure_atempts: 5}},
  database: {storageSize: 1Gi, proxy: {replicas: 1}, backup: %s}, memcached: {replicas: 1, memory: 64}}}
---
{apiVersion: yaook.cloud/v1, kind: BarbicanDeployment, metadata: {name: barbican}, spec: {targetRelease: "2025.1", keystoneRef: {name: keystone},
  api: {replicas: 1, wsgiProcesses: 1, ingress: {fqdn: barbican.example.com, ingressClassName: traefik}}, keystoneListener: {replicas: 1},
  database: {storageSize: 1Gi, proxy: {replicas: 1}, backup: %s}, messageQueue: {storageSize: 1Gi}, memcached: {replicas: 1, memory: 64}}}
`

func TestFromPrevious(t *testing.T) {
	const blob = "only the credential keys can read this"
	previous, s := os.Getenv("E2E_PREVIOUS"), newObjectStore(t)
	if len(s.List("customresourcedefinition/keystonedeployments")) > 0 {
		t.Fatal("this scenario installs an older operator, so it needs a cluster that has none")
	}
	s.installOperator(previous, "windlass:"+filepath.Base(previous))
	c := newCloud(t)
	c.Timeout, c.PollInterval = 25*time.Minute, 2*time.Second
	// With warmKeepMax 0, Keystone's backup is in the bucket alone.
	manifests := fmt.Sprintf(previousCloud, merged(s.backupBlock(c), `warmKeepMax: "0"`), merged(s.backupBlock(c), "recipient: null"))
	c.step("the previous release installs Keystone and Barbican", func() {
		c.kubectl("label", "nodes", "--all", "--overwrite", "key-manager.yaook.cloud/barbican-any-service=true")
		c.runWithInput(manifests, "kubectl", "apply", "--namespace", c.Name, "-f", "-")
		c.startIngress()
		c.WaitReady(keystone)
		c.WaitReady(barbican)
	})

	credential := c.openstack("credential", "create", "--type", "cert", "yaook-sys-maint", blob, "-f", "value", "-c", "id")
	checkSecret := c.storeSecret()
	checkValues := func() {
		testkit.Equal(t, "the credential", c.openstack("credential", "show", credential, "-f", "value", "-c", "blob"), blob)
		checkSecret()
	}
	backups := map[string]string{}
	c.step("the previous release backs both up to S3", func() {
		for _, server := range []string{"keystone-keystone", "barbican-barbican"} {
			backups[server] = backupID.FindString(c.run(previous+"/bin/windlass", "backup", "now", server, "--namespace", c.Name))
		}
		testkit.Equal(t, "backups in the bucket", len(s.uploadedIDs(c)), 2)
	})

	checkGuest := bootPreviousGuest(t, previous)

	c.step("the operator is upgraded", func() { c.upgradeOperator(manifests) })
	c.step("both values decrypt", checkValues)
	testkit.Contains(t, c.Status(keystone).Warnings, "lockout_failure_attempts", "already applied")
	testkit.Contains(t, c.Status("mysqlservice/barbican-barbican").Warnings, "recipient", "already applied")

	c.step("the old backups restore", func() {
		c.openstack("credential", "delete", credential)
		c.public("secret", "delete", c.public("secret", "list", "-f", "value", "-c", "Secret href"))
		for _, server := range slices.Sorted(maps.Keys(backups)) {
			c.backupCommand("restore", server, backups[server], "--yes", "--timeout=8m")
		}
		c.awaitAllReady()
		checkValues()
	})
	c.step("no secret shows", c.checkNoSecretLeaks)
	checkGuest()
}

func (c *cloud) installOperator(checkout, image string) {
	c.helm("upgrade", "--install", "windlass", checkout+"/charts/operator", "--create-namespace",
		"--set-string", "image.reference="+testImage(image), "--set-string", "imageRegistry="+strings.TrimSuffix(testImage(""), "/"))
}

func (c *cloud) awaitAllReady() {
	c.run("windlass", "status", "--namespace", c.Name, "--watch", "--until-ready", "--timeout=25m")
}

// upgradeOperator checks that the workloads which restart are those that plan names, and that the changelog is right to say that
// every pod restarts once.
func (c *cloud) upgradeOperator(manifests string) {
	planned, before := c.plannedRestarts(manifests), c.revisions()
	c.installOperator("../..", "windlass:dev")
	c.Eventually("plan has nothing left to restart", func() bool { return len(c.plannedRestarts(manifests)) == 0 })
	c.awaitAllReady()

	var restarted []string
	for workload, revisions := range c.revisions() {
		if revisions > before[workload] {
			restarted = append(restarted, workload)
		}
		testkit.Equal(c.t, "restarts of "+workload, revisions-before[workload], 1)
	}
	slices.Sort(restarted)
	c.t.Log("restarted:", restarted)
	testkit.Equal(c.t, "the workloads that restarted", restarted, planned)
	testkit.Contains(c.t, string(readFile(c.t, "../../CHANGELOG.md")), "expect every pod to restart once")
}

func (c *cloud) plannedRestarts(manifests string) (workloads []string) {
	var plans []struct{ Restarts []string }
	must(c.t, json.Unmarshal([]byte(c.runWithInput(manifests, "windlass", "plan", "-f", "-", "-o", "json", "--namespace", c.Name)), &plans))
	for _, plan := range plans {
		workloads = append(workloads, plan.Restarts...)
	}
	slices.Sort(workloads)
	return workloads
}

// revisions counts the pod templates that each of the operator's workloads has had, by the workload's name.
func (c *cloud) revisions() map[string]int {
	counts := map[string]int{}
	for _, revision := range slices.Concat(c.List("replicaset"), c.List("controllerrevision")) {
		if owner := metav1.GetControllerOf(&revision); owner != nil && object.ParentOf(&revision) != (object.Parent{}) {
			counts[owner.Name]++
		}
	}
	return counts
}
