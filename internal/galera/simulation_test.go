package galera_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/windlass-operator/windlass/hooks/members"
	"github.com/windlass-operator/windlass/internal/galera"
	"github.com/windlass-operator/windlass/internal/galera/report"
	"github.com/windlass-operator/windlass/internal/ledger"
	"github.com/windlass-operator/windlass/internal/testkit"
)

// node is a member's pod and volume. Its Seqno counts the acknowledged writes that it holds.
type node struct {
	report.Report
	order          string
	down, outdated bool
}

type world struct {
	t      *testing.T
	random *rand.Rand
	nodes  []*node
	record ledger.Members
	wanted int

	acknowledged int64
	names, seeds int
}

func (w *world) name() string { w.names++; return fmt.Sprint("n", w.names) }

func (w *world) in(state report.State) []*node {
	return slices.DeleteFunc(slices.Clone(w.nodes), func(n *node) bool { return n.State != state })
}

// stop ends a server. Without notice, the others keep their quorum only if they were a majority.
func (w *world) stop(n *node, notice bool) {
	if n.State == report.Synced && !notice && len(w.in(report.Synced)) <= 2 {
		for _, other := range w.in(report.Synced) {
			other.State = report.CutOff
		}
	}
	n.State, n.Attempt = report.Recovering, w.name()
}

// act takes a member one step on, as windlass-pod would.
func (w *world) act(n *node) {
	primary := w.in(report.Synced)
	switch {
	case n.down:
		n.down = w.random.IntN(4) > 0
	case n.State == report.Recovering:
		n.State = report.Waiting
	case n.order == report.Leave && n.State == report.Waiting:
	case n.order == report.Leave, n.State != report.Synced && n.order == n.Order(report.Stop), n.State == report.CutOff && len(primary) > 0:
		w.stop(n, true)
	case n.State == report.Waiting && (n.order == n.Order(report.Resume) || n.order == n.Order(report.Found)):
		w.seed(n)
	case n.State == report.Seeding:
		n.State = report.Synced
	case n.State == report.Waiting && len(primary) > 0:
		if n.State = report.Joining; n.Data != report.Whole || n.Seqno < w.acknowledged-3 {
			n.Data, n.Position = report.Torn, report.Position{}
		}
	case n.State == report.Joining && len(primary) > 0:
		n.State, n.Data, n.Position = report.Synced, report.Whole, primary[0].Position
	}
}

func (w *world) seed(n *node) {
	if len(w.in(report.Synced))+len(w.in(report.Seeding))+len(w.in(report.CutOff)) > 0 {
		w.t.Fatal("a cluster is seeded while a server runs")
	}
	if n.Seqno != w.acknowledged || n.Data == report.Torn {
		w.t.Fatalf("the seed is %s with %d of %d writes", n.Data, n.Seqno, w.acknowledged)
	}
	if n.order == n.Order(report.Found) {
		n.Cluster = w.name()
	}
	n.State, n.Data = report.Seeding, report.Whole
	w.seeds++
}

func (w *world) write() {
	for i, n := range w.in(report.Synced) {
		if n.Seqno++; i == 0 {
			w.acknowledged++
		}
	}
}

func (w *world) disturb(n *node) {
	switch w.random.IntN(7) {
	case 0:
		w.stop(n, false)
	case 1:
		for _, each := range w.nodes {
			w.stop(each, false)
		}
	case 2:
		w.replace(n, false)
	case 3:
		if primary := w.in(report.Synced); len(primary) > 2 {
			w.replace(n, false)
			n.Data, n.Position = report.Empty, report.Position{}
		}
	case 4:
		w.wanted = 1 + 2*w.random.IntN(3)
	case 5:
		for _, each := range w.nodes {
			each.outdated = true
		}
	case 6:
		if len(w.in(report.Synced)) > 2 && n.State == report.Synced {
			n.State = report.CutOff
		}
	}
}

func (w *world) replace(n *node, notice bool) {
	w.stop(n, notice)
	n.down, n.order, n.outdated = true, "", false
}

// pass is the operator's. When it is shaky, members move between two reports, and it may die after saving the ledger.
func (w *world) pass(shaky bool) members.Decision {
	w.nodes, w.record.Left = w.nodes[:min(len(w.nodes), w.record.Count)], nil
	for len(w.nodes) < w.record.Count {
		w.nodes = append(w.nodes, &node{Report: report.Report{Attempt: w.name(), State: report.Recovering, Data: report.Empty}, down: true})
	}
	view := members.View{Wanted: w.wanted, Record: &w.record, Now: testkit.Noon}
	for i, n := range w.nodes {
		m := members.Member{Ordinal: i, Exists: !n.down, Ready: n.State == report.Synced, Outdated: n.outdated, Order: n.order}
		if r, primary := n.Report, w.in(report.Synced); !n.down && (!shaky || w.random.IntN(20) > 0) {
			r.Size, r.Writer = len(primary), slices.Index(primary, n) == 0
			m.Report, _ = json.Marshal(r)
		}
		if view.Members = append(view.Members, m); shaky {
			w.act(w.nodes[w.random.IntN(len(w.nodes))])
			w.write()
		}
	}
	decision := galera.Decide(view)
	if shaky && w.random.IntN(5) == 0 {
		return decision
	}
	for i, n := range w.nodes {
		if n.order = decision.Orders[i]; slices.Contains(decision.Restart, i) {
			w.replace(n, true)
		}
	}
	return decision
}

func TestSimulation(t *testing.T) {
	var writes int64
	var seeds int
	for seed := range uint64(300) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			w := &world{t: t, random: rand.New(rand.NewPCG(seed, 0)), record: ledger.Members{Count: 3}, wanted: 3}
			for range 300 {
				if w.pass(true); w.random.IntN(12) == 0 {
					w.disturb(w.nodes[w.random.IntN(len(w.nodes))])
				}
			}
			for passes := 0; !w.pass(false).Outcome.IsDone(); passes++ {
				if passes > 500 {
					t.Fatalf("the cluster does not recover: %s", w.pass(false).Outcome.Message)
				}
				for _, n := range w.nodes {
					w.act(n)
				}
			}
			testkit.Equal(t, "members in sync", len(w.in(report.Synced)), w.wanted)
			testkit.Equal(t, "writes", w.nodes[0].Seqno, w.acknowledged)
			writes, seeds = writes+w.acknowledged, seeds+w.seeds
		})
	}
	if t.Logf("%d writes and %d seeds", writes, seeds); writes == 0 || seeds < 600 {
		t.Error("too little has happened to test anything")
	}
}
