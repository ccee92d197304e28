package pipeline

import (
	"context"
	"maps"
	"slices"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/gateway"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/pkg/api/confirm"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

const hypervisorKey = "compute.yaook.cloud/hypervisor"

// bridgedNode is a node with the bridges that a NodeSet gives it.
type bridgedNode struct {
	nodespec.Node
	settings gateway.Node
}

// bridgesOf returns one node for each combination of templates that the selected nodes have.
func bridgesOf(set *nodespec.Set, kind *catalog.Kind, nodes []nodespec.Node) (samples []bridgedNode) {
	for _, node := range set.OneForEachCombination(nodes) {
		samples = append(samples, bridgedNode{node, gateway.Of(set.Merge(node).Resource(kind.Kind, ""))})
	}
	return samples
}

// lostGateways returns a change for each physical network that has a gateway under the applied NodeSet, and none under the new one.
func (p *Pipeline) lostGateways(ctx context.Context, request Request, o *object.Object) (changes []confirm.Change, _ error) {
	applied := request.Applied[object.KeyOf(o)]
	if applied == nil || object.Digest(applied.Object["spec"]) == object.Digest(o.Object["spec"]) {
		return nil, nil
	}
	next, kind, err := p.ReadNodeSet(o)
	if err != nil || kind == nil || kind.Name != gateway.Kind {
		return nil, err
	}
	old, _, err := p.ReadNodeSet(applied)
	if err != nil {
		return nil, err
	}
	nodes, err := listNodes(ctx, request)
	if len(nodes) == 0 {
		nodes = slices.Concat(old.PlaceholderNodes(), next.PlaceholderNodes())
	}
	after, lost := bridgesOf(next, kind, nodes), map[string]bool{}
	for _, before := range bridgesOf(old, kind, nodes) {
		for _, bridge := range before.settings.GatewayBridges() {
			if lost[bridge.Network] || slices.ContainsFunc(after, func(n bridgedNode) bool { return n.settings.Replaces(bridge) }) {
				continue
			}
			lost[bridge.Network] = true
			changes = append(changes, confirm.Change{
				Name: gateway.LastGatewayChange(bridge.Network),
				Harm: finding.Errorf(next.Path.Child("configTemplates"), "physical network %s would lose its last gateway, such as %s, which cuts off its routers and floating IPs",
					bridge.Network, before.Node).Fix("Check the nodeSelectors, or give another node the bridge."),
			})
		}
	}
	return changes, err
}

// checkPhysicalNetworks warns of a physical network that only some hypervisors reach. The guests' scheduler does not know which.
func checkPhysicalNetworks(set *nodespec.Set, kind *catalog.Kind, nodes []nodespec.Node) (findings finding.List) {
	if kind.Name != gateway.Kind {
		return nil
	}
	hypervisors := bridgesOf(set, kind, slices.DeleteFunc(slices.Clone(nodes), func(n nodespec.Node) bool {
		_, is := n.Labels[hypervisorKey]
		return !is
	}))
	networks := map[string]bool{}
	for _, n := range hypervisors {
		for _, bridge := range n.settings.Bridges {
			networks[bridge.Network] = true
		}
	}
	for _, network := range slices.Sorted(maps.Keys(networks)) {
		if i := slices.IndexFunc(hypervisors, func(n bridgedNode) bool {
			return !slices.ContainsFunc(n.settings.Bridges, func(b gateway.Bridge) bool { return b.Network == network })
		}); i >= 0 {
			findings = append(findings, finding.Warnf(set.Path.Child("configTemplates"),
				"only some hypervisors have a bridge to physical network %s, so a guest with a port in that network fails on others, such as %s", network, hypervisors[i].Name).
				Fix("Give every hypervisor the bridge, with gateway: false if you like. Routers and floating IPs work as it is."))
		}
	}
	return findings
}
