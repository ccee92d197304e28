package nodes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
	"github.com/windlass-operator/windlass/internal/controller/nodes/fencing"
	"github.com/windlass-operator/windlass/internal/release/rollout"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/api/status"
)

// nodeResult is one node's part of the NodeSet's status.
type nodeResult struct {
	outcome.Outcome
	// upToDate says that the node runs its current spec and is up, regardless of any drain.
	upToDate bool
	// queued says that the node only waits for other nodes, whose messages show the cause.
	queued bool
}

// summarize lists the nodes that are not done, worst first. The set is Available once all nodes are up to date, which is what the
// parent's later waves wait for.
func (r *setReconcile) summarize(context.Context) (outcome.Outcome, error) {
	var pending []nodeResult
	upToDate, counted := 0, 0
	r.Report.Warnings = r.spareWarnings
	for _, plan := range r.plans {
		fence := r.fenced[plan.Name]
		if fence.State == fencing.Fenced {
			r.Report.Warnings = append(r.Report.Warnings, plan.message("%s", fence.Message))
		} else if plan.Skipped {
			r.Report.Warnings = append(r.Report.Warnings, plan.message("it is not waited for, as it is fenced, its Node is gone, or it has the annotation %s", annotation.Skip))
		}
		if plan.Skipped {
			continue
		}
		result := r.evaluate(plan)
		if fence.State != "" && fence.State != fencing.Fenced {
			result = nodeResult{Outcome: outcome.Waiting("%s", fence.Message)}
		}
		if counted++; result.upToDate {
			upToDate++
		}
		if !result.IsDone() {
			result.Message = plan.message("%s", result.Message)
			pending = append(pending, result)
		}
	}
	if len(r.plans) == 0 {
		r.Report.Warnings = []string{"no node has any of the labels " + strings.Join(r.set.SchedulingKeys, ", ")}
	} else {
		r.poll(r.Reconciliation, r.Keystones.Period)
	}
	r.Report.Available = upToDate == counted
	if pending == nil {
		return outcome.Done(), nil
	}
	slices.SortStableFunc(pending, worstFirst)
	var lines []string
	for _, result := range pending {
		lines = append(lines, result.Message)
	}
	overall := pending[0].Outcome
	if pending[0].queued {
		// Only something outside this set can free the budget.
		overall.Reason = outcome.Dependency
		r.poll(r.Reconciliation, shortPoll)
	}
	overall.Message = fmt.Sprintf("%d of %d nodes are up to date and up\n%s", upToDate, counted, nodespec.JoinTruncated(lines, "\n"))
	return overall, nil
}

func worstFirst(a, b nodeResult) int {
	rank := func(result, other nodeResult) int {
		switch {
		case result.queued:
			return 2
		case result.Worse(other.Outcome) != result.Outcome:
			return 1
		}
		return 0
	}
	return rank(a, b) - rank(b, a)
}

func (r *setReconcile) evaluate(plan *nodePlan) nodeResult {
	resource, step := r.own.Resources[plan.Name], plan.step
	var result nodeResult
	if resource != nil {
		s := status.Of(resource)
		health, why := r.own.health(plan.Name)
		// Remove the resource's kind and name from the start of the message.
		result.Outcome = rollout.Nested(resource).Outcome
		result.Message = strings.TrimPrefix(strings.TrimPrefix(result.Message, resource.GetKind()+" "+plan.Name+":"), " ")
		result.upToDate = s.ObservedGeneration == resource.GetGeneration() && s.Node.RolledOut && health == disruption.Up
		// A drained node that is switched off or leaving does not keep the set from being Available.
		drained := step.Goal != "" && s.Node.Drain == string(disruption.Drained)
		switch {
		case drained && step.Goal == disruption.Maintenance && health != disruption.Up:
			r.Report.Warnings = append(r.Report.Warnings, plan.message("it is drained, and not up"))
			return nodeResult{upToDate: true}
		case drained && step.Goal == disruption.Maintenance:
			r.Report.Warnings = append(r.Report.Warnings, plan.message("it is drained"))
		case plan.state.Terminating:
			result.Outcome, result.upToDate = cmp.Or(result.Outcome, outcome.Progressing("its resource is being deleted")), drained
		case step.Goal != "" && result.IsDone():
			result.Outcome = outcome.Progressing("it has the order %q", step.Goal)
		}
		if why != "" {
			result.Outcome = cmp.Or(result.Outcome, outcome.Waiting("%s", why))
			r.poll(r.Reconciliation, shortPoll)
		}
	}
	switch {
	case !plan.writeProblem.IsDone():
		result.Outcome, result.upToDate = plan.writeProblem, false
	case step.RestartPermit || plan.state.HasRestartPermit && result.Reason == outcome.Dependency && status.Of(resource).Is(status.Available):
		result.Outcome = outcome.Progressing("its pods restart")
	case step.WaitReason != "" && (resource == nil || plan.state.NeedsRestart || result.IsDone()):
		result.Outcome, result.queued = outcome.Waiting("%s", step.WaitReason), step.Queued
		if !step.NeedsApproval {
			r.poll(r.Reconciliation, shortPoll)
		}
	}
	return result
}
