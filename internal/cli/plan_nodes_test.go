package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/internal/review/preview"
	"github.com/windlass-operator/windlass/test/testkit"
)

// Only two of equal nodes are simulated, and the others must still get the right plan.
func TestThePlanNamesEachOfEqualNodes(t *testing.T) {
	example, err := os.ReadFile("../../examples/cloud/nova.yaml")
	testkit.Must(t, err)
	// racks has one letter for each node. The nodes of rack b have an option of their own.
	manifests := func(cpus int, racks string) string {
		var nodes []string
		for i, rack := range racks {
			nodes = append(nodes, fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: node%d, labels: {compute.yaook.cloud/hypervisor: kvm, rack: %c}},
  status: {addresses: [{type: InternalIP, address: 192.0.2.%[1]d}]}}`, i+1, rack))
		}
		return strings.Replace(string(example), "hostDevices: false", fmt.Sprintf(`hostDevices: false
      - nodeSelectors: [{matchLabels: {rack: b}}]
        novaComputeConfig: {DEFAULT: {reserved_host_cpus: %d}}`, cpus), 1) + stream(nodes...)
	}
	withAddress := func(address string) string {
		return strings.Replace(manifests(1, "aaaabbbb"), "192.0.2.4}", address+"}", 1)
	}
	for name, tc := range map[string]struct{ next, want string }{
		"another address":       {withAddress("192.0.2.44"), "restart node4"},
		"no change":             {manifests(1, "aaaabbbb"), ""},
		"an edit for one rack":  {manifests(2, "aaaabbbb"), "restart node5, restart node6, restart node7, restart node8"},
		"a node changes racks":  {manifests(1, "aaabbbbb"), "restart node4"},
		"a node joins its rack": {manifests(1, "aaaabbbbb"), "join node9"},
	} {
		var plans []preview.Plan
		testkit.Must(t, json.Unmarshal([]byte(planFrom(t, manifests(1, "aaaabbbb"), tc.next, "-o", "json").stdout), &plans))
		var got []string
		for _, plan := range plans {
			for _, change := range plan.Nodes {
				got = append(got, fmt.Sprint(change.Action, " ", change.Node))
			}
		}
		testkit.Equal(t, name, strings.Join(got, ", "), tc.want)
	}
}

func TestEqualNodesDoNotHideAMistypedAddress(t *testing.T) {
	example, err := os.ReadFile("../../examples/cloud/nova.yaml")
	testkit.Must(t, err)
	var nodes []string
	for i, address := range []string{"192.0.2.1", "192.0.2.2", "192.0.2.3", "192.0.2.444"} {
		nodes = append(nodes, fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: node%d, labels: {compute.yaook.cloud/hypervisor: kvm}},
  status: {addresses: [{type: InternalIP, address: %s}]}}`, i+1, address))
	}
	got := planFrom(t, string(example)+stream(nodes[0]), string(example)+stream(nodes...))
	testkit.Contains(t, got.stdout+got.stderr, "192.0.2.444")
}
