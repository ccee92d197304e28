package disruption

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// Budget is a YaookDisruptionBudget. The zero value is the default for nodes that match no budget.
type Budget struct {
	Name                  string              `json:"-"`
	NodeSelectors         nodespec.Selectors  `json:"nodeSelectors"`
	MaxUnavailable        *intstr.IntOrString `json:"maxUnavailable"`
	PreventDeletion       bool                `json:"preventDeletion"`
	DisruptiveMaintenance bool                `json:"disruptiveMaintenance"`
	DrainOnCordon         bool                `json:"drainOnCordon"`
	SpareNodes            any                 `json:"spareNodes"`

	// ConfigError, if set, says why the node may neither restart nor drain.
	ConfigError string `json:"-"`
}

// ReadBudget reads a YaookDisruptionBudget.
func ReadBudget(o *object.Object) (Budget, error) {
	typed, err := object.As[struct {
		Spec Budget `json:"spec"`
	}](o)
	if err != nil {
		return Budget{}, err
	}
	typed.Spec.Name = o.GetName()
	return typed.Spec, nil
}

// BudgetOf returns the budget that matches a node. ConfigError is set if several match.
func BudgetOf(budgets []Budget, node nodespec.Node) (found Budget) {
	for _, budget := range budgets {
		switch {
		case !budget.NodeSelectors.Match(node.Labels):
		case found.Name == "":
			found = budget
		default:
			found.ConfigError = fmt.Sprintf("it is in both %s and %s", found, budget.Name)
			return found
		}
	}
	return found
}

func (b Budget) String() string {
	if b.Name == "" {
		return "the default budget"
	}
	return nodespec.BudgetKind.Kind + " " + b.Name
}

// AllowedUnavailable returns how many of the budget's nodes may be unavailable. An invalid maxUnavailable allows none.
func (b Budget) AllowedUnavailable(nodes int) int {
	return share(*cmp.Or(b.MaxUnavailable, new(intstr.FromInt32(1))), nodes)
}

// share returns a number of nodes, or a percentage of them, which is at least one node. An invalid value gives 0.
func share(limit intstr.IntOrString, nodes int) int {
	percent, err := intstr.GetScaledValueFromIntOrPercent(&limit, 100, false)
	switch {
	case err != nil || percent <= 0:
		return 0
	case limit.Type == intstr.Int:
		return limit.IntValue()
	case percent > 100:
		return 0
	}
	return max(1, nodes*percent/100)
}

// DrainRequested reports whether a user has requested a drain of the node.
func (b Budget) DrainRequested(node nodespec.Node) bool {
	return node.DrainRequested || node.Cordoned && b.DrainOnCordon
}

// Overlaps returns an error finding for each other budget that shares a node with b.
func (b Budget) Overlaps(budgets []Budget, nodes []nodespec.Node) (findings finding.List) {
	for _, other := range budgets {
		var shared []string
		for _, node := range nodes {
			if other.Name != b.Name && b.NodeSelectors.Match(node.Labels) && other.NodeSelectors.Match(node.Labels) {
				shared = append(shared, node.Name)
			}
		}
		if shared != nil {
			findings = append(findings, finding.Errorf(finding.Dotted("spec.nodeSelectors"), "%s also matches %s", other, nodespec.JoinTruncated(shared, ", ")).
				Fix("Put each node in one budget; until then these neither restart nor drain."))
		}
	}
	return findings
}
