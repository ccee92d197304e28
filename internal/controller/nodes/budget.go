package nodes

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/controller"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
)

// Budgets is the controller.Logic of YaookDisruptionBudget. It only validates budgets; the NodeSets enforce them.
type Budgets struct {
	*Shared
	Kind *catalog.Kind
}

// Sources implements controller.Watcher.
func (b Budgets) Sources() []source.Source {
	return []source.Source{
		b.watch(&corev1.Node{}, nodespec.BudgetKind, predicate.LabelChangedPredicate{}),
		b.watch(metadataOf(nodespec.BudgetKind), nodespec.BudgetKind, predicate.GenerationChangedPredicate{}),
	}
}

// Converge implements controller.Logic.
func (b Budgets) Converge(ctx context.Context, base *controller.Reconciliation) (outcome.Outcome, error) {
	_, findings := b.Kind.Check(base.Resource.Object)
	nodes, err := b.nodes(ctx)
	if err != nil {
		return outcome.Done(), err
	}
	budgets, err := ReadBudgets(ctx, base.Store)
	if err != nil {
		return outcome.Done(), err
	}
	own, err := disruption.ReadBudget(base.Resource)
	if err != nil {
		return outcome.Done(), err
	}
	sorted := slices.SortedFunc(maps.Values(nodes), func(a, b nodespec.Node) int { return cmp.Compare(a.Name, b.Name) })
	findings = append(findings, own.Overlaps(budgets, sorted)...)
	if !slices.ContainsFunc(sorted, func(node nodespec.Node) bool { return own.NodeSelectors.Match(node.Labels) }) {
		findings = append(findings, finding.Warnf(finding.Dotted("spec.nodeSelectors"), "they match no node"))
	}
	base.Report.Available = !findings.Failed()
	return base.ReportFindings(findings), nil
}

// Finalize implements controller.Logic.
func (Budgets) Finalize(context.Context, *controller.Reconciliation) (outcome.Outcome, error) {
	return outcome.Done(), nil
}
