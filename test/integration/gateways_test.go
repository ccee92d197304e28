package integration

import (
	"slices"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/internal/chart/gateway"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/test/testenv"
	"github.com/windlass-operator/windlass/test/testkit"
)

func setGateways(site *testenv.Site, selector string) {
	site.Patch(neutron, `spec: {setup: {ovn: {controller: {configTemplates: [{nodeSelectors: [{matchLabels: {}}], datapath: netdev},
  {nodeSelectors: [{matchLabels: {`+selector+`}}], bridgeConfig: [{bridgeName: br-public, uplinkDevice: bond1, openstackPhysicalNetwork: public}]}]}}}}`)
}

// moveGateways is a part of TestHypervisors.
func moveGateways(t *testing.T, site *testenv.Site) {
	t.Helper()
	isGateway := func(node string) bool { return len(gateway.Of(site.Get("neutronovnagent/"+node)).GatewayBridges()) > 0 }
	site.Patch("node/n1", `metadata: {labels: {edge: "yes"}}`)
	setGateways(site, `edge: "yes"`)
	site.WaitReady(neutron)
	testkit.Contains(t, site.Status(neutron).Warnings, "only some hypervisors have a bridge to physical network public")

	site.Patch("node/n1", `metadata: {labels: {edge: null}}`)
	site.WaitFor(neutron, status.WaitingForDependency, "node n1: its labels have changed, but it keeps its settings as the last gateway")
	testkit.Equal(t, "whether n1 is a gateway without its label", isGateway("n1"), true)
	site.Patch("node/n1", `metadata: {labels: {edge: "yes"}, annotations: {windlass.dev/drain: ""}}`)
	site.WaitFor("novacomputenode/n1", status.WaitingForDependency, "it is the last working gateway to physical network public")
	testkit.Equal(t, "the drain of the last gateway", site.Status("novacomputenode/n1").Node.Drain, "Stuck")
	site.Patch("node/n3", `metadata: {labels: {edge: "yes"}}`)
	site.Eventually("n1 is drained", func() bool { return site.Status("novacomputenode/n1").Node.Drain == "Drained" })
	site.Patch("node/n1", `metadata: {annotations: {windlass.dev/drain: null}}`)
	site.WaitGone("configmap/gateway-drain-n1")
	site.WaitReady(neutron)

	// The nodes would restart in the order of their names, but the old gateways wait for the new one.
	started := startedSince(site)
	setGateways(site, "rack: r2")
	site.WaitReady(neutron)
	testkit.Equal(t, "restarts", started(), []string{"ovn-controller-n2", "ovn-controller-n1", "ovn-controller-n3"})

	setGateways(site, "rack: typo")
	confirm(site, neutron, status.InvalidConfiguration, "physical network public would lose its last gateway, such as node n2")
	site.WaitReady(neutron)
	testkit.Equal(t, "whether n2 is a gateway after the confirmation", isGateway("n2"), false)
}

// upgradeOVN is a part of TestHypervisors.
func upgradeOVN(t *testing.T, site *testenv.Site) {
	t.Helper()
	started := startedSince(site)
	site.Patch(neutron, `spec: {images: {"ovn:25.03": newer}}`)
	site.WaitReady(neutron)
	// A relay takes its schema from the database, so it may restart at any point.
	order := slices.DeleteFunc(started(), func(name string) bool { return strings.Contains(name, "backup") || strings.Contains(name, "relay") })
	for i, name := range order {
		for _, part := range []string{"ovn-controller", "ovsdb", "neutron-northd"} {
			if strings.Contains(name, part) {
				order[i] = part
			}
		}
	}
	testkit.Equal(t, "the order of the restarts", slices.Compact(order), []string{"ovn-controller", "ovsdb", "neutron-northd"})
}
