package preview

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// Nodes are equal if they get the same templates, and their names and addresses have the same form. Of many equal nodes, a plan from
// older files simulates two. If their plans differ only in the node's name, the other nodes get that plan too.

// samplesPerClass is the number of equal nodes that are simulated.
const samplesPerClass = 2

// classOf is the same for equal nodes.
func classOf(set *nodespec.Set, node nodespec.Node) string {
	form := []any{set.Matching(node), len(node.Name), strings.Contains(node.Name, "."), formOfAddress(node.MigrationAddress)}
	for _, address := range node.Addresses {
		form = append(form, formOfAddress(address))
	}
	return fmt.Sprintln(form...)
}

// formOfAddress is the family of a valid address. Any other text stands for itself.
func formOfAddress(text string) string {
	switch address, err := netip.ParseAddr(text); {
	case err != nil || address.Zone() != "":
		return strconv.Quote(text)
	case address.Is4():
		return "IPv4"
	}
	return "IPv6"
}

// olderNode is what the older files of a plan have given a node.
type olderNode struct {
	nodespec.Node
	class string
	// sample names the node whose simulated state stands for this node's. That may be the node itself.
	sample string
}

// nodeSamples chooses the nodes of one NodeSet that are previewed.
type nodeSamples struct {
	Previewer
	set       *nodespec.Set
	namespace string
	byClass   map[string][]*Resource
}

func (s *nodeSamples) id(node nodespec.Node) id { return id{s.namespace, s.set.Kind, node.Name} }

// class also tells nodes apart by what the older files have given them.
func (s *nodeSamples) class(node nodespec.Node) string {
	class := classOf(s.set, node)
	if sim, simulated := s.Environment.(*simulation); simulated && !s.assumeApplied {
		older, existed := sim.nodes[s.id(node)]
		class += older.class
		// A plan shows the addresses that change, so a node with such a change equals no other.
		if existed && (!slices.Equal(older.Addresses, node.Addresses) || older.MigrationAddress != node.MigrationAddress) {
			class += node.Name
		}
	}
	return class
}

// replace reports whether a node needs no preview of its own. derived is then the node's resource with only its plan, or nil if no
// plan is wanted.
func (s *nodeSamples) replace(node nodespec.Node) (derived *Resource, isReplaced bool) {
	samples := s.byClass[s.class(node)]
	sim, simulated := s.Environment.(*simulation)
	switch {
	case !simulated:
		return nil, s.OneOfEqualNodes && len(samples) > 0
	case s.assumeApplied:
		older := olderNode{Node: node, class: s.class(node), sample: node.Name}
		if len(samples) >= samplesPerClass && !s.nodes.needOlderState[node.Name] {
			older.sample = samples[0].Object.GetName()
		}
		sim.nodes[s.id(node)] = older
		return nil, older.sample != node.Name
	case len(samples) >= samplesPerClass && samples[1].hasPlanOf(samples[0]):
		return samples[0].renamed(node.Name), true
	}
	if older, existed := sim.nodes[s.id(node)]; existed && older.sample != node.Name {
		// PlanFrom starts again. Until then, an empty sample keeps the further nodes of the class from being asked for too.
		s.nodes.needOlderState[node.Name] = true
		if len(samples) < samplesPerClass {
			s.add(node, nil)
		}
		return nil, true
	}
	return nil, false
}

func (s *nodeSamples) add(node nodespec.Node, sample *Resource) {
	class := s.class(node)
	s.byClass[class] = append(s.byClass[class], sample)
}

// hasPlanOf reports whether a node's resource has the plan of another, but for the node's name. A sample that is still nil is
// assumed to have it.
func (r *Resource) hasPlanOf(other *Resource) bool {
	if r == nil || other == nil {
		return true
	}
	renamed := other.renamed(r.Object.GetName())
	return !r.Findings.Failed() && !other.Findings.Failed() && reflect.DeepEqual(r.outages, other.outages) && object.Digest(renamed.plan) == object.Digest(r.plan)
}

// renamed returns the plan of a node's resource for another node.
func (r *Resource) renamed(node string) *Resource {
	if r == nil {
		return nil
	}
	derived := &Resource{Object: &object.Object{}, perNode: true, outages: r.outages}
	derived.Object.SetGroupVersionKind(r.Object.GroupVersionKind())
	derived.Object.SetNamespace(r.Object.GetNamespace())
	derived.Object.SetName(node)
	// A plan has only plain fields. If the name is also part of a key, the result differs from the second sample's plan.
	encoded, _ := json.Marshal(r.plan)
	_ = json.Unmarshal([]byte(strings.ReplaceAll(string(encoded), r.Object.GetName(), node)), &derived.plan)
	return derived
}
