// Package nodespec reads NodeSets, selects their nodes, and merges their templates into the spec of each node's resource.
// It does no I/O, so the controllers, the webhook and the command line all use it.
package nodespec

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/windlass-operator/windlass/hooks/scheduling"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// The kinds of NodeSets and disruption budgets.
var (
	SetKind    = schema.GroupVersionKind{Group: "infra.yaook.cloud", Version: "v1", Kind: "NodeSet"}
	BudgetKind = schema.GroupVersionKind{Group: "yaook.cloud", Version: "v1", Kind: "YaookDisruptionBudget"}
)

// Node has the fields of a Kubernetes Node that windlass uses. A kubelet heartbeat changes none of them.
type Node struct {
	Name                              string
	Labels                            map[string]string
	Addresses                         []string
	MigrationAddress                  string
	Cordoned, DrainRequested, Skipped bool
	// Unreachable says that Kubernetes no longer hears from the kubelet.
	Unreachable bool
	// Placeholder marks a node that does not exist, and represents all nodes with its labels.
	Placeholder bool
}

// NodeOf converts a Kubernetes Node.
func NodeOf(node *corev1.Node) Node {
	n := Node{Name: node.Name, Labels: node.Labels, Cordoned: node.Spec.Unschedulable, MigrationAddress: node.Annotations[annotation.MigrationAddress]}
	_, n.DrainRequested = node.Annotations[annotation.Drain]
	_, n.Skipped = node.Annotations[annotation.Skip]
	n.Unreachable = slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionUnknown
	})
	for _, address := range node.Status.Addresses {
		if address.Type == corev1.NodeInternalIP {
			n.Addresses = append(n.Addresses, address.Address)
		}
	}
	return n
}

func placeholderNode(nodeLabels map[string]string) Node {
	name := "any-node"
	if len(nodeLabels) > 0 {
		var words []string
		for _, key := range slices.Sorted(maps.Keys(nodeLabels)) {
			words = append(words, key[strings.LastIndexByte(key, '/')+1:], nodeLabels[key])
		}
		name = "node-with-" + strings.ToLower(strings.Join(words, "-"))
	}
	if len(validation.IsDNS1123Label(name)) > 0 {
		name = "node-" + object.Digest(nodeLabels)
	}
	return Node{Name: name, Labels: nodeLabels, Placeholder: true}
}

func (n Node) String() string {
	switch {
	case !n.Placeholder:
		return "node " + n.Name
	case len(n.Labels) == 0:
		return "every node"
	}
	return "a node with " + labels.Set(n.Labels).String()
}

// Selectors match a node if any selector does.
type Selectors []struct {
	MatchLabels map[string]string `json:"matchLabels"`
}

// Match reports whether any selector matches the labels.
func (s Selectors) Match(nodeLabels map[string]string) bool {
	for _, selector := range s {
		if labels.ValidatedSetSelector(selector.MatchLabels).Matches(labels.Set(nodeLabels)) {
			return true
		}
	}
	return false
}

// Template has the settings for the nodes that its selectors match.
type Template struct {
	NodeSelectors Selectors      `json:"nodeSelectors"`
	Settings      map[string]any `json:"settings"`
}

// Set is the spec of a NodeSet.
type Set struct {
	Kind                  string         `json:"kind"`
	SchedulingKeys        []string       `json:"schedulingKeys"`
	Requires              string         `json:"requires"`
	Template              map[string]any `json:"template"`
	ConfigTemplates       []Template     `json:"configTemplates"`
	MaxParallelMigrations int            `json:"maxParallelMigrations"`
	// Fencing is nil for a set whose nodes are never fenced.
	Fencing *Fencing `json:"fencing"`

	// Path locates the templates in the parent resource, which is what users edit.
	Path finding.Path `json:"-"`
	// Confirmed is the set's annotation.Confirmed, which each node's resource gets together with its spec.
	Confirmed string `json:"-"`
	// Namespace is the value that a node needs in scheduling.NamespaceLabel, or empty.
	Namespace string `json:"-"`
}

// IsSet reports whether an object is a NodeSet.
func IsSet(o *object.Object) bool { return o.GroupVersionKind() == SetKind }

// ReadSet reads a NodeSet.
func ReadSet(o *object.Object, namespaceTerm bool) (*Set, error) {
	typed, err := object.As[struct {
		Spec Set `json:"spec"`
	}](o)
	if err != nil {
		return nil, err
	}
	set := &typed.Spec
	set.Path = finding.Dotted(cmp.Or(object.Annotation(o, annotation.SpecPath), "spec"))
	set.Confirmed = object.Annotation(o, annotation.Confirmed)
	if namespaceTerm {
		set.Namespace = o.GetNamespace()
	}
	return set, nil
}

// Selects reports whether a node should have a resource.
func (s *Set) Selects(node Node) bool {
	return node.Placeholder || len(s.KeysOf(node)) > 0 && (s.Namespace == "" || node.Labels[scheduling.NamespaceLabel] == s.Namespace)
}

// KeysOf returns the labels of a node that are scheduling keys of the set.
func (s *Set) KeysOf(node Node) labels.Set {
	keys := labels.Set{}
	for _, key := range s.SchedulingKeys {
		if value, has := node.Labels[key]; has {
			keys[key] = value
		}
	}
	return keys
}

// PlaceholderNodes returns a placeholder node for each selector of the templates, or one without labels if there is no selector.
func (s *Set) PlaceholderNodes() []Node {
	var nodes []Node
	for _, template := range s.ConfigTemplates {
		for _, selector := range template.NodeSelectors {
			node := placeholderNode(selector.MatchLabels)
			if !slices.ContainsFunc(nodes, func(known Node) bool { return known.Name == node.Name }) {
				nodes = append(nodes, node)
			}
		}
	}
	if nodes == nil {
		return []Node{placeholderNode(nil)}
	}
	return nodes
}

// SampleNodes returns one node for each combination of templates that the nodes have, or that a selector implies.
func (s *Set) SampleNodes(nodes []Node) []Node {
	return s.OneForEachCombination(nodes, s.PlaceholderNodes())
}

// OneForEachCombination returns the first selected node of each combination of templates.
func (s *Set) OneForEachCombination(lists ...[]Node) (samples []Node) {
	seen, combination := map[string]bool{}, make([]byte, len(s.ConfigTemplates))
	for _, nodes := range lists {
		for _, node := range nodes {
			for i, template := range s.ConfigTemplates {
				if combination[i] = 0; template.NodeSelectors.Match(node.Labels) {
					combination[i] = 1
				}
			}
			if !seen[string(combination)] && s.Selects(node) {
				seen[string(combination)], samples = true, append(samples, node)
			}
		}
	}
	return samples
}

// SelectorPairNodes returns a placeholder node for each pair of selectors that could match the same node.
func (s *Set) SelectorPairNodes() (nodes []Node) {
	single := s.PlaceholderNodes()
	for i, a := range single {
		for _, b := range single[:i] {
			if !labels.Conflicts(a.Labels, b.Labels) {
				nodes = append(nodes, placeholderNode(labels.Merge(a.Labels, b.Labels)))
			}
		}
	}
	return nodes
}

// Matching returns the indexes of the templates that a node gets.
func (s *Set) Matching(node Node) (indexes []int) {
	for i, template := range s.ConfigTemplates {
		if template.NodeSelectors.Match(node.Labels) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// MostJoined is the number of items that JoinTruncated shows.
const MostJoined = 5

// JoinTruncated joins the first items and counts the rest.
func JoinTruncated(items []string, separator string) string {
	return JoinFirst(items, len(items), separator)
}

// JoinFirst is JoinTruncated for a caller that has only the first MostJoined of total items.
func JoinFirst(items []string, total int, separator string) string {
	if total > MostJoined {
		items = append(slices.Clip(items[:MostJoined]), "and "+strconv.Itoa(total-MostJoined)+" more")
	}
	return strings.Join(items, separator)
}
