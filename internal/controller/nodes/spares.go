package nodes

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
)

// spareSearchPause limits how often Nova is asked for its empty hypervisors, which is a long answer.
const spareSearchPause = time.Minute

const sparesTimeout = 15 * time.Second

func (r *setReconcile) hasSpares() bool {
	return r.set.Fencing != nil && slices.ContainsFunc(r.budgets, func(b disruption.Budget) bool { return b.SpareNodes != nil })
}

// keepSpares keeps the spareNodes of each budget disabled. It returns an error only if a spare node that is needed stays disabled.
func (r *setReconcile) keepSpares(ctx context.Context) error {
	if r.own.evacuator == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, sparesTimeout)
	defer cancel()
	budgets, groups := map[string]disruption.Budget{}, map[string][]disruption.SpareCandidate{}
	nodes, selected := r.own.Nodes(r.set, r.all)
	for _, node := range nodes {
		budget, member, report, stage := disruption.BudgetOf(r.budgets, node), r.own.member(node.Name), r.own.reports[node.Name], r.own.fenceOf(node.Name).Stage
		budgets[budget.Name] = budget
		groups[budget.Name] = append(groups[budget.Name], disruption.SpareCandidate{
			Name: node.Name, Spare: report.DisabledReason == openstack.SpareReason, Enabled: report.DisabledReason == "",
			Up:       selected[node.Name] && report.Up && !node.Unreachable,
			Replaced: member.Goal != "" || stage != "" && stage != ledger.PoweringOff,
		})
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		plan := budgets[name].PlanSpares(groups[name])
		for _, node := range plan.Enable {
			if err := r.own.evacuator.SetEnabled(ctx, node, true); err != nil {
				return err
			}
			r.setDisabledReason(node, "")
			r.RecordEvent(ctx, "SpareEnabled", "node %s: it is no longer kept as a spare", node)
		}
		if missing := plan.Missing - r.addSpares(ctx, plan); missing > 0 {
			r.memory.spareWarnings = append(r.memory.spareWarnings, fmt.Sprintf("%s lacks %d of its spareNodes, because too few of its hypervisors are empty; "+
				"drain a hypervisor to empty it", budgets[name], missing))
		}
	}
	return nil
}

// addSpares returns how many nodes it has disabled. After a failure, a later reconcile tries again.
func (r *setReconcile) addSpares(ctx context.Context, plan disruption.SparePlan) (added int) {
	if plan.Missing == 0 || len(plan.Candidates) == 0 {
		return 0
	}
	if r.emptyHosts == nil {
		if time.Since(r.memory.spareSearch) < min(spareSearchPause, r.Keystones.Period) {
			r.scheduleFull(spareSearchPause)
			return 0
		}
		r.memory.spareSearch, r.emptyHosts = time.Now(), map[string]bool{}
		empty, _ := r.own.evacuator.EmptyHosts(ctx)
		for _, host := range empty {
			r.emptyHosts[host] = true
		}
	}
	for _, node := range plan.Candidates {
		// The budget keeps one enabled hypervisor.
		if added < min(plan.Missing, len(plan.Candidates)-1) && r.emptyHosts[node] && r.own.evacuator.Disable(ctx, node, openstack.SpareReason) == nil {
			added++
			r.setDisabledReason(node, openstack.SpareReason)
			r.RecordEvent(ctx, "SpareKept", "node %s: it is empty, and is kept as a spare", node)
		}
	}
	return added
}

func (r *setReconcile) setDisabledReason(node, reason string) {
	// Other NodeSets share the reports.
	r.own.reports = maps.Clone(r.own.reports)
	report := r.own.reports[node]
	report.DisabledReason = reason
	r.own.reports[node] = report
}
