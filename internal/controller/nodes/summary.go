package nodes

import (
	"cmp"
	"fmt"
	"maps"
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
	node string
	// upToDate says that the node runs its current spec and is up, regardless of any drain.
	upToDate bool
	// queued says that the node only waits for other nodes, whose messages show the cause.
	queued bool
}

// resourceSummary is what the NodeSet's status needs of a node's resource.
type resourceSummary struct {
	exists, available, rolledOut, drained bool
	outcome                               outcome.Outcome
	health                                disruption.Health
	// whyNotUp is set only if the pods are available.
	whyNotUp string
}

func (r *setReconcile) summarizeResource(node string) resourceSummary {
	resource := r.own.Resources[node]
	if resource == nil {
		return resourceSummary{}
	}
	s := status.Of(resource)
	summary := resourceSummary{
		exists: true, available: s.Is(status.Available), drained: s.Node.Drain == string(disruption.Drained),
		rolledOut: s.ObservedGeneration == resource.GetGeneration() && s.Node.RolledOut, outcome: rollout.Nested(resource).Outcome,
	}
	// Remove the resource's kind and name from the start of the message.
	summary.outcome.Message = strings.TrimPrefix(strings.TrimPrefix(summary.outcome.Message, resource.GetKind()+" "+node+":"), " ")
	summary.health, summary.whyNotUp = r.own.healthOf(resource, s)
	return summary
}

// summarize lists the nodes that are not done, worst first. The set is Available once all nodes are up to date, which is what the
// parent's later waves wait for. summarize also finds the plans that have become idle.
func (r *setReconcile) summarize() outcome.Outcome {
	var pending []nodeResult
	upToDate, counted, own := r.memory.idleOwn, r.memory.idleOwn, r.memory.idleOwn
	r.Report.Warnings = slices.Clone(r.memory.spareWarnings)
	for _, name := range slices.Sorted(maps.Keys(r.memory.active)) {
		plan, fence := r.memory.active[name], r.memory.fenced[name]
		isIdle := plan.state.IsIdle() && !plan.awaitsReport
		if !plan.own {
			if isIdle {
				r.memory.markIdle(plan)
			}
			continue
		}
		if own++; fence.State == fencing.Fenced {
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
		if result.node = name; !result.IsDone() {
			pending = append(pending, result)
		} else if isIdle && result.upToDate && fence.State == "" && plan.step == (disruption.Step{Keep: true}) {
			r.memory.markIdle(plan)
		}
	}
	if own == 0 {
		r.Report.Warnings = []string{"no node has any of the labels " + strings.Join(r.set.SchedulingKeys, ", ")}
	} else {
		r.Alarm.Set(r.memory.nextFull)
	}
	r.Report.Available = upToDate == counted
	if pending == nil {
		return outcome.Done()
	}
	return r.keepRecentMessage(r.describePending(pending, fmt.Sprintf("%d of %d nodes are up to date and up", upToDate, counted)))
}

func (r *setReconcile) describePending(pending []nodeResult, headline string) outcome.Outcome {
	slices.SortStableFunc(pending, worstFirst)
	var lines []string
	for _, result := range pending[:min(len(pending), nodespec.MostJoined)] {
		lines = append(lines, "node "+result.node+": "+result.Message)
	}
	overall := pending[0].Outcome
	if pending[0].queued {
		// Only something outside this set can free the budget.
		overall.Reason = outcome.Dependency
		r.poll(r.Reconciliation, shortPoll)
	}
	overall.Message = headline + "\n" + nodespec.JoinFirst(lines, len(pending), "\n")
	return overall
}

// keepRecentMessage delays a change of the message alone, because each change makes the parent check all nodes' labels.
func (r *setReconcile) keepRecentMessage(next outcome.Outcome) outcome.Outcome {
	ready := status.Of(r.Resource).Condition(status.Ready)
	if ready.Message == next.Message {
		return next
	}
	if due := r.memory.messageChanged.Add(r.memory.pause()); r.Now.Before(due) &&
		ready.Reason == string(next.Reason) && ready.ObservedGeneration == r.Resource.GetGeneration() {
		r.Alarm.Set(due)
		next.Message = ready.Message
		return next
	}
	r.memory.messageChanged = r.Now
	return next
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
	resource, step := plan.resource, plan.step
	var result nodeResult
	if resource.exists {
		health, why := resource.health, resource.whyNotUp
		result.Outcome, result.upToDate = resource.outcome, resource.rolledOut && health == disruption.Up
		// A drained node that is switched off or leaving does not keep the set from being Available.
		drained := step.Goal != "" && resource.drained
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
		result.Outcome, result.upToDate, result.queued = plan.writeProblem, false, plan.awaitsWrite
		if plan.awaitsWrite {
			r.poll(r.Reconciliation, shortPoll)
		}
	case step.RestartPermit || plan.state.HasRestartPermit && result.Reason == outcome.Dependency && resource.available:
		result.Outcome = outcome.Progressing("its pods restart")
	case step.WaitReason != "" && (!resource.exists || plan.state.NeedsRestart || result.IsDone()):
		result.Outcome, result.queued = outcome.Waiting("%s", step.WaitReason), step.Queued
		if !step.NeedsApproval {
			r.poll(r.Reconciliation, shortPoll)
		}
	}
	return result
}
