// Package disruption decides which nodes join, restart, drain or leave within their disruption budgets, and which guests a
// drain migrates next. Its functions are pure; package nodes carries out the decisions.
package disruption

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/windlass-operator/windlass/pkg/api/annotation"
)

// Health says whether a node's resource is serving.
type Health int

// A resource is Up when its pods are available and OpenStack has had a heartbeat from them.
const (
	Down Health = iota
	// Unknown means that the pods are available but OpenStack does not answer.
	Unknown
	Up
)

// Member is the state of one per-node kind on one node.
type Member struct {
	// Exists says that the resource exists. Its ledger is deleted only when the node has left the cloud.
	Exists, HasLedger bool
	Terminating       bool
	// Installed says that the pods have rolled out once. Until then, being down does not count against the budget.
	Installed bool
	Health    Health
	// NeedsRestart says that the current spec waits for a restart permit. HasRestartPermit stays set until the restart is over.
	NeedsRestart, HasRestartPermit bool
	Goal                           Goal
	Drain                          DrainState
	// DisabledForDrain says that windlass has disabled the host in OpenStack.
	DisabledForDrain bool
	// Evacuating says that the node's guests are being started on other nodes.
	Evacuating bool
}

func (m Member) draining() bool { return m.Goal.drains() }

func (m Member) moving() bool {
	return m.draining() && m.Drain != Stuck && m.Drain != Drained || m.Goal == Cancel || m.Evacuating
}

// NodeState is one node as one NodeSet sees it.
type NodeState struct {
	Name   string
	Budget Budget
	// Selected says that the node has a scheduling key of the set.
	Selected, DrainRequested, Skipped bool
	// Outdated says that the node is about to get another spec, so a restart now would be followed by a second.
	Outdated bool
	// MissingKind must be up on the node before this kind is installed. NeededBy must leave the node before this kind does.
	MissingKind, NeededBy string
	Member
	// Others are the other kinds' members.
	Others []Member
}

// Step is the change to a node's resource. Each Step is safe without those of other nodes, so any write may fail.
type Step struct {
	// Keep creates or updates the resource.
	Keep          bool
	RestartPermit bool
	Goal          Goal
	// NeedsApproval says that only preventDeletion blocks a restart or removal.
	NeedsApproval bool
	// WaitReason says why a pending change is not made yet.
	WaitReason string
	// Queued says that the node waits only for other nodes or kinds.
	Queued bool
}

func (s NodeState) any(test func(Member) bool) bool {
	return test(s.Member) || slices.ContainsFunc(s.Others, test)
}

// outOfService reports whether a node is certainly not serving, so that restarting or draining it costs no capacity.
func (s NodeState) outOfService(stuckCounts bool) bool {
	return s.any(func(m Member) bool {
		return m.Installed && m.Health == Down || m.HasRestartPermit || m.draining() && (stuckCounts || m.Drain != Stuck)
	})
}

func (s NodeState) unavailable(stuckCounts bool) bool {
	return s.outOfService(stuckCounts) || s.any(func(m Member) bool { return m.Installed && m.Health == Unknown })
}

// restarting is also true of a node that has the new spec and is not up, because the spec may have broken the node.
func (s NodeState) restarting() bool {
	return s.any(func(m Member) bool { return m.HasRestartPermit }) || s.Installed && s.Health != Up && !s.NeedsRestart
}

// IsIdle reports whether a node needs no step, and affects the other nodes only by being in their budget.
func (s NodeState) IsIdle() bool {
	return !s.Skipped && !s.DrainRequested && !s.unavailable(true) && !s.restarting() &&
		!s.any(func(m Member) bool { return m.moving() || m.Goal != "" || m.Terminating }) && !s.NeedsRestart && !s.DisabledForDrain
}

// WritesTheSameAs reports whether two steps differ at most in what they say about a wait.
func (s Step) WritesTheSameAs(other Step) bool {
	s.WaitReason, s.Queued = other.WaitReason, other.Queued
	return s == other
}

// Decide returns a step for each node. idle counts, by the name of their budget, the idle nodes that the caller has left out.
func Decide(nodes []NodeState, idle map[string]int) map[string]Step {
	var sorted []*NodeState
	for _, node := range nodes {
		sorted = append(sorted, &node)
	}
	slices.SortFunc(sorted, func(a, b *NodeState) int { return cmp.Compare(a.Name, b.Name) })
	groups := map[string]*group{}
	// Nodes that are out of service come first, since the change may fix them.
	var queue, serving []*NodeState
	for _, node := range sorted {
		if groups[node.Budget.Name] == nil {
			groups[node.Budget.Name] = &group{idle: idle[node.Budget.Name]}
		}
		groups[node.Budget.Name].nodes = append(groups[node.Budget.Name].nodes, node)
		if node.outOfService(false) {
			queue = append(queue, node)
		} else {
			serving = append(serving, node)
		}
	}
	queue = append(queue, serving...)

	steps := make(map[string]Step, len(queue))
	for _, node := range queue {
		steps[node.Name] = groups[node.Budget.Name].planResource(node)
	}
	migrating := slices.ContainsFunc(queue, func(s *NodeState) bool { return !s.Skipped && s.any(Member.moving) })
	for _, node := range queue {
		if step := steps[node.Name]; step.Keep && node.NeedsRestart {
			steps[node.Name] = groups[node.Budget.Name].planRestart(node, step, migrating)
		}
	}
	return steps
}

// planResource decides whether a node has a resource, and which drain order the resource gets.
func (g *group) planResource(node *NodeState) Step {
	switch {
	case node.Terminating, !node.Exists && !node.HasLedger && !node.Selected:
		return Step{}
	case !node.Exists && !node.HasLedger && node.MissingKind != "":
		return Step{WaitReason: "its " + node.MissingKind + " is not up"}
	}
	step, goal := Step{Keep: node.Exists || node.Selected}, Goal("")
	switch {
	case node.Selected:
	case node.NeededBy != "":
		step.Keep, step.WaitReason, step.Queued = true, "it leaves after its "+node.NeededBy, true
	// A user approves a removal by deleting the resource.
	case node.Budget.PreventDeletion && node.Exists && node.Goal != Leave:
		step.NeedsApproval, step.WaitReason = true, fmt.Sprintf("it is to leave, which %s prevents until its resource is deleted", node.Budget)
	default:
		goal = Leave
	}
	if goal == "" && node.DrainRequested {
		goal = Maintenance
	}
	if goal != "" && !node.draining() {
		if reason := g.checkBudget(node, byDrain); reason != "" {
			step.WaitReason, step.Queued, goal = "its drain waits: "+reason, node.Budget.ConfigError == "", ""
		} else {
			node.Drain = Moving
		}
	}
	if goal != "" {
		step.Keep = true
	} else if node.Goal != "" || node.DisabledForDrain {
		goal = Cancel
	}
	step.Goal = goal
	// A cancelled drain counts against the budget until the cancellation has been written.
	if goal.drains() && node.Goal != goal {
		node.Goal = goal
		g.recount()
	}
	return step
}

// planRestart decides whether a node's pods restart now. A stuck drain does not count against the budget here, because its fix
// may be needed on the migrations' destination nodes.
func (g *group) planRestart(node *NodeState, step Step, migrating bool) Step {
	var reason string
	switch {
	case node.Outdated:
		reason = "its service has another change for it, in a later wave"
	case node.any(Member.moving):
		reason = "its guests are moving"
	case migrating && !node.outOfService(false):
		reason = "another node's guests may be moving to it"
	case node.Budget.PreventDeletion && !node.Skipped && !node.draining():
		step.NeedsApproval, step.WaitReason = true, cmp.Or(step.WaitReason, fmt.Sprintf("it is to restart, which %s prevents until its resource has the annotation %s with its status.node.pendingRestart", node.Budget, annotation.RestartPermit))
		return step
	default:
		reason = g.checkBudget(node, byRestart)
	}
	if reason == "" {
		step.RestartPermit, node.HasRestartPermit = true, true
		g.recount()
	} else if step.WaitReason == "" {
		step.WaitReason, step.Queued = "its restart waits: "+reason, node.Budget.ConfigError == ""
	}
	return step
}
