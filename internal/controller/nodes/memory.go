package nodes

import (
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/controller/nodes/fencing"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
)

// A reconcile of a NodeSet is full or partial. A full reconcile reads every node from the API server, and is the only kind that
// fences. A partial reconcile reads the nodes that have changed and those that it is about to write, and takes the others from the
// set's memory. So the work for one event does not grow with the number of nodes that are idle.

// setMemory is what a NodeSet keeps between reconciles. Without it, the next reconcile is full, and the waits start again. The
// namespace's lock guards all fields except changed.
type setMemory struct {
	// inputs is the digest of what all nodes' plans depend on. The next reconcile is full if the digest differs, or at nextFull.
	inputs   string
	nextFull time.Time

	plans map[string]*nodePlan
	// active has the plans that are not idle. idle counts the other plans by budget, and idleOwn those that are the set's own.
	active  map[string]*nodePlan
	idle    map[string]int
	idleOwn int
	// kinds is keyed by the per-node kind.
	kinds map[string]*kindMemory

	// fenced has the nodes that are lost or fenced.
	fenced        map[string]fencing.Status
	timers        fencing.Timers
	spareSearch   time.Time
	spareWarnings []string
	// guestsAsked is when Nova was last asked whether guests run, and messageChanged when the status last got a new message.
	guestsAsked, messageChanged time.Time

	mutex   sync.Mutex
	changed map[string]bool
}

// kindMemory is what a NodeSet knows of one per-node kind.
type kindMemory struct {
	// ledgers has only the fields that the NodeSet reads, as of the last full reconcile.
	ledgers map[string]*ledger.Ledger
	// resources names the nodes that have a resource.
	resources map[string]bool
	// answer is the one that the plans are based on, or nil.
	answer *hostsAnswer
}

func (s *Shared) memoryOf(set client.ObjectKey) *setMemory {
	stored, _ := s.memories.LoadOrStore(set, &setMemory{})
	return stored.(*setMemory)
}

// markChanged has the NodeSets of a namespace, or of all namespaces, read a node again.
func (s *Shared) markChanged(namespace, node string) {
	for key, stored := range s.memories.Range {
		if m := stored.(*setMemory); namespace == "" || key.(client.ObjectKey).Namespace == namespace {
			m.mutex.Lock()
			if m.changed == nil {
				m.changed = map[string]bool{}
			}
			m.changed[node] = true
			m.mutex.Unlock()
		}
	}
}

func (m *setMemory) takeChanged() map[string]bool {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	changed := m.changed
	m.changed = nil
	return changed
}

// forgetFencing is for a NodeSet that no longer fences.
func (m *setMemory) forgetFencing(namespace string) {
	if m.fenced != nil {
		setFencingMetrics(namespace, nil)
	}
	m.fenced, m.spareWarnings = nil, nil
}

// clearPlans returns the plans that it has removed.
func (m *setMemory) clearPlans() map[string]*nodePlan {
	before := m.plans
	m.plans, m.active, m.idle, m.idleOwn = map[string]*nodePlan{}, map[string]*nodePlan{}, map[string]int{}, 0
	return before
}

// put stores a plan as active. plan is nil for a node that no longer concerns the set.
func (m *setMemory) put(node string, plan *nodePlan) {
	if old := m.plans[node]; old != nil && m.active[node] == nil {
		m.countIdle(old, -1)
	}
	if plan == nil {
		delete(m.plans, node)
		delete(m.active, node)
		return
	}
	m.plans[node], m.active[node] = plan, plan
}

func (m *setMemory) markIdle(plan *nodePlan) {
	delete(m.active, plan.Name)
	m.countIdle(plan, 1)
}

func (m *setMemory) countIdle(plan *nodePlan, change int) {
	if m.idle[plan.state.Budget.Name] += change; plan.own {
		m.idleOwn += change
	}
}

// pause is the least time between two pieces of work whose cost grows with the number of nodes.
func (m *setMemory) pause() time.Duration {
	const perNode = 10 * time.Millisecond
	return min(time.Duration(len(m.plans))*perNode, hostsPoll)
}
