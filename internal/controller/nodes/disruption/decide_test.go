package disruption

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/windlass-operator/windlass/test/testkit"
)

func budgetOf(limit string) Budget {
	return Budget{Name: "b", MaxUnavailable: new(intstr.Parse(limit))}
}

func TestWhatABudgetAllows(t *testing.T) {
	for limit, want := range map[string]int{"3": 3, "0": 0, "10%": 2, "1%": 1, "0%": 0, "101%": 0, "-1": 0, "many": 0} {
		testkit.Equal(t, limit+" of 25", budgetOf(limit).AllowedUnavailable(25), want)
	}
	testkit.Equal(t, "the default", Budget{}.AllowedUnavailable(25), 1)
}

// nodeStates parses one word per node: "up", or the letters w (waits to restart), h (has a permit), d (down), u (unknown), l
// (leaves), a (drain annotation) and s (skipped).
func nodeStates(budget Budget, words string) (nodes []NodeState) {
	for i, word := range strings.Fields(words) {
		has := func(letter string) bool { return word != "up" && strings.Contains(word, letter) }
		node := NodeState{Name: fmt.Sprint("n", i), Budget: budget, Selected: !has("l"), DrainRequested: has("a"), Skipped: has("s")}
		node.Member = Member{Exists: true, HasLedger: true, Installed: true, Health: Up, NeedsRestart: has("w"), HasRestartPermit: has("h")}
		if has("d") || has("h") {
			node.Health = Down
		} else if has("u") {
			node.Health = Unknown
		}
		nodes = append(nodes, node)
	}
	return nodes
}

func describeSteps(nodes []NodeState) string {
	steps := Decide(nodes, nil)
	var words []string
	for _, node := range nodes {
		switch step := steps[node.Name]; {
		case step.RestartPermit:
			words = append(words, "restart")
		case step.Goal != "":
			words = append(words, string(step.Goal))
		case step.NeedsApproval:
			words = append(words, "due")
		default:
			words = append(words, "-")
		}
	}
	return strings.Join(words, " ")
}

func TestDecide(t *testing.T) {
	manual := budgetOf("1")
	manual.PreventDeletion = true
	for name, tc := range map[string]struct {
		budget      Budget
		nodes, want string
	}{
		"one at a time":                        {Budget{}, "w w w", "restart - -"},
		"in batches":                           {budgetOf("2"), "w w w", "restart restart -"},
		"a permit uses the budget":             {Budget{}, "h w", "- -"},
		"a change that broke one node stops":   {Budget{}, "d w w", "- - -"},
		"a fix goes first to the broken node":  {Budget{}, "w wd", "- restart"},
		"an outage does not restart all":       {Budget{}, "wd wd wd", "restart - -"},
		"nothing moves while Nova is down":     {Budget{}, "wu wu", "- -"},
		"a dead node can be skipped":           {Budget{}, "ds w w", "- restart -"},
		"an edit drains nothing":               {budgetOf("100%"), "w w", "restart restart"},
		"drains and restarts share the budget": {Budget{}, "w l a", "- leave -"},
		"nothing restarts under a drain":       {budgetOf("3"), "w l wd", "- leave restart"},
		"none may go":                          {budgetOf("0"), "w l a", "- - -"},
		"preventDeletion only marks":           {manual, "w l up", "due due -"},
		"two budgets block a node":             {Budget{Name: "b", ConfigError: "it is in both"}, "w l", "- -"},
	} {
		testkit.Equal(t, name, describeSteps(nodeStates(tc.budget, tc.nodes)), tc.want)
	}
}

func TestTheAgentComesFirstAndLeavesLast(t *testing.T) {
	testkit.Equal(t, "a compute with no agent", Decide([]NodeState{{Name: "n", Selected: true, MissingKind: "Agent"}}, nil)["n"], Step{WaitReason: "its Agent is not up"})
	agent := nodeStates(Budget{}, "l")
	agent[0].NeededBy = "Compute"
	testkit.Equal(t, "an agent under a compute", Decide(agent, nil)["n0"], Step{Keep: true, WaitReason: "it leaves after its Compute", Queued: true})
}

func TestANodeOfAnotherKindAloneCounts(t *testing.T) {
	nodes := append(nodeStates(Budget{}, "w"), NodeState{Name: "gateway", Others: []Member{{Exists: true, Installed: true, HasRestartPermit: true}}})
	testkit.Equal(t, "the steps", describeSteps(nodes), "- -")
}

func TestADrainThatIsNoLongerRequestedIsCancelled(t *testing.T) {
	nodes := nodeStates(Budget{}, "up")
	nodes[0].Goal, nodes[0].Drain = Maintenance, Stuck
	testkit.Equal(t, "the step", describeSteps(nodes), "cancel")
}

func TestNoDecisionExceedsTheBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	choices := strings.Fields("up up w w w l a wl wa d wd h u wu")
	taken := 0
	for range 2000 {
		var words []string
		for range 1 + random.IntN(8) {
			words = append(words, choices[random.IntN(len(choices))])
		}
		limit := 1 + random.IntN(3)
		nodes := nodeStates(budgetOf(fmt.Sprint(limit)), strings.Join(words, " "))
		steps := Decide(nodes, nil)
		down, more := 0, 0
		for _, node := range nodes {
			if step := steps[node.Name]; node.Health == Down {
				down++
			} else if step.RestartPermit || step.Goal.drains() {
				more++
			}
		}
		if taken += more; more > max(0, limit-down) {
			t.Fatalf("%v with a budget of %d: %s", words, limit, describeSteps(nodes))
		}
	}
	if taken == 0 {
		t.Error("no node was ever admitted")
	}
}

func TestNoNodeRestartsForAnOutdatedSpec(t *testing.T) {
	for _, outdated := range []bool{false, true} {
		nodes := nodeStates(Budget{}, "w")
		nodes[0].Outdated = outdated
		testkit.Equal(t, "the node restarts", Decide(nodes, nil)[nodes[0].Name].RestartPermit, !outdated)
	}
}

func TestIdleNodesNeedOnlyBeCounted(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	choices := strings.Fields("up up up up up w w l a wl d wd h u s")
	for range 2000 {
		var words []string
		for range 1 + random.IntN(20) {
			words = append(words, choices[random.IntN(len(choices))])
		}
		nodes := nodeStates(budgetOf(fmt.Sprint(10*random.IntN(6), "%")), strings.Join(words, " "))
		all := Decide(nodes, nil)
		active := slices.DeleteFunc(nodes, func(node NodeState) bool { return node.IsIdle() && all[node.Name] == Step{Keep: true} })
		for name, step := range Decide(active, map[string]int{"b": len(words) - len(active)}) {
			testkit.Equal(t, fmt.Sprint(name, " of ", words), step, all[name])
		}
	}
}
