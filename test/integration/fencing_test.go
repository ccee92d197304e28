package integration

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/test/testenv"
	"github.com/windlass-operator/windlass/test/testkit"
)

// checkOwnLogins checks that a hypervisor's config has its own two passwords and none of the control plane's.
func checkOwnLogins(t *testing.T, site *testenv.Site) {
	t.Helper()
	config := site.Secret(site.List("secret/nova-compute-config-n2-")[0].GetName())["nova.conf"]
	for _, secret := range site.List("secret/") {
		name := secret.GetName()
		if password := site.Secret(name)["password"]; password != "" {
			testkit.Equal(t, "n2 has the password of "+name, strings.Contains(config, password), strings.HasPrefix(name, "nova-node-n2-0-"))
		}
	}
	testkit.Contains(t, site.Brokers.Login("nova-node-n2-0").Permissions.Read, "reply_n2:")
	testkit.Contains(t, site.Status("novacomputenode/n1").Warnings, "guests are not kept apart")
	testkit.Equal(t, "warnings with AppArmor", site.Status("novacomputenode/n2").Warnings, nil)
}

// checkRevoked takes a node that has left.
func checkRevoked(t *testing.T, site *testenv.Site, node string) {
	t.Helper()
	login := "nova-node-" + node + "-0"
	site.WaitGone("keystoneuser/" + login)
	site.WaitGone("amqpuser/" + login)
	testkit.Equal(t, "its Keystone user", len(site.Keystone.Rows("users", testenv.Row{"name": login + "." + site.Name + ".cluster.local"})), 0)
	testkit.Equal(t, "its broker login", site.Brokers.Login(login).User, "")
	testkit.Equal(t, "its passwords", len(site.List("secret/"+login)), 0)
	for _, ca := range []string{"nova-migration-ca", "nova-stream-ca", "nova-vnc-ca", "neutron-chassis-ca"} {
		site.Eventually(ca+" rotates", func() bool { return site.Get("secret/" + ca).GetAnnotations()["windlass.dev/rotated"] != "" })
	}
}

func setReady(t *testing.T, site *testenv.Site, node, ready string) {
	t.Helper()
	patch := fmt.Appendf(nil, `{"status": {"conditions": [{"type": "Ready", "status": %q}]}}`, ready)
	testkit.Must(t, cluster.Client.Status().Patch(t.Context(), site.Get("node/"+node), client.RawPatch(types.MergePatchType, patch)))
}

// fenceANode needs n1 and n3 without guests. It returns what it has asked of Nova and the BMC.
func fenceANode(t *testing.T, site *testenv.Site) []string {
	t.Helper()
	before := len(site.Hypervisors.Log())
	site.Hypervisors.Put("n1", openstack.Guest{ID: "5", Name: "db", State: "active", OnlyVolumes: true})
	site.Hypervisors.Put("n1", openstack.Guest{ID: "6", Name: "scratch", State: "active"})
	site.Apply(`{apiVersion: yaook.cloud/v1, kind: YaookDisruptionBudget, metadata: {name: all}, spec: {nodeSelectors: [{matchLabels: {}}], spareNodes: 1}}`)
	site.Eventually("n3 is a spare", func() bool { return len(site.Hypervisors.Log()) > before })
	site.Patch(nova, `spec: {eviction: {manager: {lostSeconds: 10, interval: 1}, bmcs: {n1: {address: "ipmi://n1", secretName: bmc}}}}`)
	site.WaitReady(nova)
	wantCommand(t, site, "nodes fence n3 --yes", "", 1, "the node has no BMC")
	wantCommand(t, site, "nodes fence n1 --yes --powered-off", "", 1, "still reports the node as up")

	site.Hypervisors.SetDown("n1")
	setReady(t, site, "n1", "Unknown")
	site.WaitFor(nova, status.WaitingForDependency, "node n1: nothing is evacuated, because it is not confirmed off", "there is no Secret bmc")
	testkit.Equal(t, "nova-compute is blocked", site.Field("configmap/nova-fence-n1", "data", "fenced"), "true")
	site.Apply(`{apiVersion: v1, kind: Secret, metadata: {name: bmc}, stringData: {username: "admin\n", password: "` + testenv.BMCPassword + `\n"}}`)
	site.Eventually("the guest is evacuated", func() bool { return slices.Contains(site.Hypervisors.Log(), "guest 5 is evacuated") })
	site.KillOperator()
	site.StartOperator()
	site.WaitGone("configmap/nova-fence-n1")
	site.WaitReady(nova)
	testkit.Contains(t, site.Status("nodeset/nova-compute").Warnings, "node n1: it is fenced: 1 of 2 guests were evacuated", `("scratch") is left, as its disk is on the node`)
	site.Eventually("the metrics show the node and its guest", func() bool {
		return gauges(t, site.Name, "n1", "fenced")["windlass_hypervisor_fencing"] == 1 && gauges(t, site.Name, "n1")["windlass_hypervisor_guests_left"] == 1
	})
	wantCommand(t, site, "nodes fence n1 --yes", "", 1, `guest 6 ("scratch") is left`)

	site.Hypervisors.SetDown()
	site.Hypervisors.Empty("n1")
	setReady(t, site, "n1", "True")
	site.Delete("yaookdisruptionbudget/all")
	site.WaitGone("yaookdisruptionbudget/all")
	wantCommand(t, site, "nodes unfence n1", "", 0, "Node n1 is not fenced.")
	site.WaitReady(nova)
	return site.Hypervisors.Log()[before:]
}
