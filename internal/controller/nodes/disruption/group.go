package disruption

import (
	"fmt"

	"github.com/windlass-operator/windlass/internal/chart/nodespec"
)

// group has the nodes of one budget. Their states are updated as restarts and drains are granted.
type group struct {
	nodes []*NodeState
	// idle counts the budget's further nodes.
	idle int
	// counts has the busy and the unavailable nodes for each kind of disruption. It is emptied when a node's state changes.
	counts [2]*struct{ busy, unavailable tally }
}

// disruptionKind is byRestart or byDrain. A stuck drain counts against the budget only for another drain.
type disruptionKind int

const (
	byRestart disruptionKind = iota
	byDrain
)

func (d disruptionKind) isBusy(node *NodeState) bool {
	if d == byDrain {
		return node.draining()
	}
	return node.restarting()
}

// tally counts nodes, and has enough of their names for a message that leaves out one node.
type tally struct {
	count int
	first []string
}

func (t *tally) addIf(counts bool, node *NodeState) {
	if !counts {
		return
	}
	if t.count++; len(t.first) <= nodespec.MostJoined {
		t.first = append(t.first, node.Name)
	}
}

// without leaves out a node, if that node has been counted.
func (t tally) without(isCounted bool, node *NodeState) tally {
	if !isCounted {
		return t
	}
	rest := tally{count: t.count - 1}
	for _, name := range t.first {
		if name != node.Name {
			rest.first = append(rest.first, name)
		}
	}
	return rest
}

func (g *group) recount() { clear(g.counts[:]) }

// others returns the busy and the unavailable nodes beside one that is not skipped.
func (g *group) others(node *NodeState, kind disruptionKind) (busy, unavailable tally) {
	if g.counts[kind] == nil {
		g.counts[kind] = &struct{ busy, unavailable tally }{}
		for _, other := range g.nodes {
			g.counts[kind].busy.addIf(!other.Skipped && kind.isBusy(other), other)
			g.counts[kind].unavailable.addIf(!other.Skipped && other.unavailable(kind == byDrain), other)
		}
	}
	return g.counts[kind].busy.without(kind.isBusy(node), node), g.counts[kind].unavailable.without(node.unavailable(kind == byDrain), node)
}

// checkBudget returns why the budget does not allow disrupting a node, or "" if it does. For a node that is already out of
// service only the busy nodes count, so that an outage in which all nodes look down does not restart them all.
func (g *group) checkBudget(node *NodeState, kind disruptionKind) string {
	if node.Skipped {
		return ""
	}
	if node.Budget.ConfigError != "" {
		return node.Budget.ConfigError
	}
	limit := node.Budget.AllowedUnavailable(len(g.nodes) + g.idle)
	if limit == 0 {
		return fmt.Sprintf("%s allows no node to be unavailable", node.Budget)
	}
	busy, unavailable := g.others(node, kind)
	if node.outOfService(kind == byDrain) {
		unavailable = busy
	}
	if unavailable.count >= limit || busy.count >= limit {
		return fmt.Sprintf("%s allows %d unavailable, and has %s", node.Budget, limit, nodespec.JoinFirst(unavailable.first, unavailable.count, ", "))
	}
	return ""
}
