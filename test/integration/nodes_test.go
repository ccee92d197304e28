package integration

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/test/testenv"
	"github.com/windlass-operator/windlass/test/testkit"
)

const nova, neutron = "novadeployment/nova", "neutrondeployment/neutron"

// withHypervisors returns the cloud of the examples, less Glance, on the nodes n1 to n3. Nodes belong to no namespace,
// so only one test may call this function.
func withHypervisors(t *testing.T) *testenv.Site {
	t.Helper()
	t.Parallel()
	site := cluster.NewIdleSite(t)
	site.Options.KeystonePeriod = time.Minute
	site.StartOperator()
	for n := 1; n <= 3; n++ {
		site.Apply(fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: n%d, labels: {compute.yaook.cloud/hypervisor: kvm, rack: r%[1]d}},
  status: {addresses: [{type: InternalIP, address: 192.0.2.%[1]d}]}}`, n))
	}
	var examples []string
	for _, name := range []string{"servers", "keystone", "nova", "neutron"} {
		example, err := os.ReadFile("../../examples/cloud/" + name + ".yaml")
		testkit.Must(t, err)
		site.Apply(string(example))
		examples = append(examples, string(example))
	}
	site.WaitReady(nova)
	site.WaitReady(neutron)
	wantCommand(t, site, "plan --exit-code -f -", strings.Join(examples, "\n---\n"), 0, "NovaDeployment "+site.Name+"/nova: no change")
	return site
}

// startedSince returns a function that lists the DaemonSets whose pods have started from now on, in order.
func startedSince(site *testenv.Site) func() []string {
	before := len(site.Pods.Started())
	return func() (names []string) {
		for _, pod := range site.Pods.Started()[before:] {
			names = append(names, pod.Name[:strings.LastIndex(pod.Name, "-")])
		}
		return names
	}
}

// setMaxBuilds gives each selector a template with one option.
func setMaxBuilds(site *testenv.Site, selectorsAndValues ...string) {
	var templates []string
	for pair := range slices.Chunk(selectorsAndValues, 2) {
		templates = append(templates, fmt.Sprintf(`{nodeSelectors: [{matchLabels: {%s}}], novaComputeConfig: {DEFAULT: {max_concurrent_builds: %s}}}`, pair[0], pair[1]))
	}
	site.Patch(nova, `spec: {compute: {configTemplates: [{nodeSelectors: [{matchLabels: {}}], hostDevices: false}, `+strings.Join(templates, ",")+`]}}`)
}

// confirm sets the annotation that the status of a resource asks for.
func confirm(site *testenv.Site, reference, phase, cause string) {
	_, line, _ := strings.Cut(site.WaitFor(reference, phase, cause), "set the annotation ")
	site.Patch(reference, "metadata: {annotations: {"+line+"}}")
}

// confirmAnEditOfTheDisks checks that the nodes take a confirmation from their parent, and only for that edit.
func confirmAnEditOfTheDisks(site *testenv.Site) {
	site.Patch(nova, `spec: {compute: {configTemplates: [{nodeSelectors: [{matchLabels: {}}], hostDevices: false},
  {nodeSelectors: [{matchLabels: {rack: r1}}], novaComputeConfig: {libvirt: {images_type: raw}}}]}}`)
	confirm(site, nova, status.InvalidConfiguration, `on node n1, libvirt.images_type changes from "default" to "raw"`)
	site.WaitReady(nova)

	site.Patch("node/n3", `metadata: {labels: {rack: r1}}`)
	confirm(site, "novacomputenode/n3", status.InvalidConfiguration, "libvirt.images_type changes")
	site.WaitReady("novacomputenode/n3")
}

func deleteUnderGuests(t *testing.T, site *testenv.Site) {
	t.Helper()
	site.KillOperator()
	registerWebhook(t, site)
	// The webhook gets only Neutron, so that Nova's deletion reaches the finalizer.
	testkit.Must(t, cluster.Client.Patch(t.Context(), site.Get("validatingwebhookconfiguration/"+site.Name), client.RawPatch(types.JSONPatchType,
		[]byte(`[{"op": "add", "path": "/webhooks/0/matchConditions", "value": [{"name": "neutron", "expression": "request.name == 'neutron'"}]}]`))))
	site.StartOperator()
	waitForRefusal := func(want string) {
		site.Eventually("the webhook says "+want, func() bool {
			return strings.Contains(fmt.Sprint(cluster.Client.Delete(t.Context(), site.Get(neutron), client.DryRunAll)), want)
		})
	}
	site.Hypervisors.Put("n1", openstack.Guest{ID: "4", Name: "shop", Status: "ACTIVE"})
	waitForRefusal("windlass.dev/confirm: delete-neutron")
	site.Patch("node/n1", `metadata: {labels: {wake: the-node-set}}`)
	site.Eventually("the guest is on record", func() bool { return site.Field("configmap/windlass-guests", "data", "running") == "true" })

	// The deletion of another resource takes Nova's last answer before it takes Nova's API away.
	site.Apply(cacheManifest)
	site.WaitReady(cache)
	site.Hypervisors.Empty("n1")
	site.Delete(cache)
	site.WaitGone(cache)
	site.Hypervisors.SetSilent(true)
	testkit.Must(t, cluster.Client.Delete(t.Context(), site.Get(neutron), client.DryRunAll))
	site.Hypervisors.SetSilent(false)
	site.Hypervisors.Put("n1", openstack.Guest{ID: "4", Name: "shop", Status: "ACTIVE"})

	pods := site.Versions("pod/libvirt-n1", "pod/nova-api", "pod/nova-compute-n1")
	deleteInForeground(t, site, nova)
	site.WaitFor(nova, status.WaitingForDependency, "Nova has running guests")
	testkit.Equal(t, "pods while the deletion waits", site.Versions("pod/libvirt-n1", "pod/nova-api", "pod/nova-compute-n1"), pods)
	site.Hypervisors.SetSilent(true)
	site.Patch(nova, `metadata: {annotations: {windlass.dev/confirm: delete-other}}`)
	site.WaitFor(nova, status.WaitingForDependency, "had running guests when it last did", "windlass.dev/confirm: delete-nova")
	site.Patch(nova, `metadata: {annotations: {windlass.dev/confirm: delete-nova}}`)
	site.WaitGone("novacomputenode/n1")
	site.WaitGone("novacomputenode/n3")
	waitForRefusal("had running guests when it last did")

	site.Delete("namespace/" + site.Name)
	site.WaitGone("namespace/" + site.Name)
}

func TestHypervisors(t *testing.T) {
	site := withHypervisors(t)
	position := func(prefix string) int {
		return slices.IndexFunc(site.Pods.Started(), func(pod testenv.Started) bool { return strings.HasPrefix(pod.Name, prefix) })
	}
	if agent := position("metadata-agent-n1"); agent < 0 || agent > position("libvirt-n1") {
		t.Error("the hypervisor came before its network agent")
	}
	checkOwnLogins(t, site)
	const account = "serviceaccount/windlass-privileged"
	site.Delete(account)
	site.Eventually("the ServiceAccount is back", func() bool { return site.Get(account) != nil })

	site.Patch("namespace/"+site.Name, `metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}`)
	site.Eventually("the pod of libvirt is refused", func() bool {
		// Admission sees the label only after a moment.
		for _, pod := range site.List("pod/libvirt-n1-") {
			site.Delete("pod/" + pod.GetName())
		}
		return strings.Contains(site.Status("novacomputenode/n1").Condition(status.Ready).Message, "cannot create a pod")
	})
	site.WaitFor(nova, status.WaitingForDependency, `node n1: DaemonSet libvirt-n1: cannot create a pod: violates PodSecurity "baseline:latest"`)
	site.Patch("namespace/"+site.Name, `metadata: {labels: {pod-security.kubernetes.io/enforce: null}}`)
	site.WaitReady(nova)

	site.Hypervisors.Put("n2", openstack.Guest{ID: "1", Name: "web", Status: "ACTIVE"})
	site.Hypervisors.Put("n2", openstack.Guest{ID: "2", Name: "old", Status: "SHUTOFF"})
	site.Hypervisors.Put("n3", openstack.Guest{ID: "3", Name: "sick", Status: "ERROR"})

	started := startedSince(site)
	setMaxBuilds(site, "", "5", "rack: r2", "6")
	site.WaitFor(nova, status.InvalidConfiguration, "configTemplates[2].novaComputeConfig.DEFAULT.max_concurrent_builds: on node n2", "configTemplates[1]")
	setMaxBuilds(site, "rack: r2", "6")
	site.WaitReady(nova)
	testkit.Equal(t, "restarts for a conflict, and then for one node's edit", started(), []string{"nova-compute-n2"})

	site.Hypervisors.SetDown("n1")
	site.WaitFor("novacomputenode/n1", status.WaitingForDependency, "Nova does not report it up")
	started = startedSince(site)
	setMaxBuilds(site, "", "7")
	site.WaitFor(nova, status.WaitingForDependency, "node n1: Nova does not report it up", "node n2: its restart waits", "node n3: its restart waits")
	testkit.Equal(t, "restarts while a node does not come up", started(), []string{"nova-compute-n1"})
	site.KillOperator()
	site.Hypervisors.SetDown()
	site.StartOperator()
	site.WaitReady(nova)
	testkit.Equal(t, "restarts", started(), []string{"nova-compute-n1", "nova-compute-n2", "nova-compute-n3"})
	testkit.Equal(t, "what edits have asked of Nova", site.Hypervisors.Log(), nil)

	started = startedSince(site)
	site.Patch("node/n3", `metadata: {annotations: {windlass.dev/drain: ""}}`)
	site.WaitFor(nova, status.WaitingForDependency, `node n3: its drain is stuck: guest 3 ("sick") cannot be migrated while it is ERROR`)
	setMaxBuilds(site, "rack: r1", "7", "rack: r2", "7", "rack: r3", "8")
	site.Eventually("the stuck node has taken a fix", func() bool { return slices.Contains(started(), "nova-compute-n3") })
	site.Patch("node/n3", `metadata: {annotations: {windlass.dev/drain: null}}`)
	site.Eventually("the drain is cancelled", func() bool { return len(site.Hypervisors.Log()) == 2 })
	site.WaitReady(nova)

	moveGateways(t, site)
	upgradeOVN(t, site)

	site.Patch("node/n2", `metadata: {labels: {compute.yaook.cloud/hypervisor: null}}`)
	site.WaitGone("neutronovnagent/n2")
	site.WaitGone("daemonset/libvirt-n2")
	checkRevoked(t, site, "n2")
	testkit.Equal(t, "what was asked of Nova and Neutron", site.Hypervisors.Log(), []string{
		"n3 enabled: false", "n3 enabled: true", "n1 enabled: false", "n1 enabled: true",
		"n2 enabled: false", "web migrates, live: true", "old migrates, live: false", "Nova removes n2", "Neutron removes n2",
	})
	site.Hypervisors.Empty("n3")
	testkit.Equal(t, "the fencing", fenceANode(t, site), []string{
		"n3 is kept as a spare by windlass", "n1 is powered off", "n3 enabled: true", "n1 is fenced by windlass", "guest 5 is evacuated", "n1 enabled: true",
	})
	confirmAnEditOfTheDisks(site)
	asked := site.Hypervisors.Log()
	deleteUnderGuests(t, site)
	testkit.Equal(t, "what the deletion has asked of Nova and Neutron", site.Hypervisors.Log(), asked)
}
