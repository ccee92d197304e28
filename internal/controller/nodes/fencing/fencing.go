// Package fencing powers lost hypervisors off, and evacuates their guests.
//
// Three rules keep a guest from running in two places. A guest is evacuated only in a pass that has confirmed its node off.
// Before that confirmation, nova-compute is blocked on the node, so a node that boots again starts no guest until the last
// evacuation has ended. And each request is in the ledger before Nova gets it, so no request is repeated while it may arrive.
package fencing

import (
	"context"
	"time"

	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/client/bmc"
	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
)

// nodeTimeout keeps a BMC or Nova that hangs from using up the reconcile's time.
const nodeTimeout = 15 * time.Second

// Node is a hypervisor at the start of a pass. The pass updates Record and Nova.
type Node struct {
	Name   string
	Record ledger.Fence
	// Unreachable says that Kubernetes does not hear from the node, and SilentInOVN that OVN does not.
	Unreachable, SilentInOVN bool
	Nova                     openstack.HostReport
	// Exempt marks a node that is expected to be off. It is neither counted nor fenced automatically.
	Exempt bool
	// AvailableSince is when the node's pods last became available, or zero if they are not.
	AvailableSince time.Time
	// SharedDisks identifies the Ceph pool with the disks of the node's guests. It is empty if the disks are on the node.
	SharedDisks string
	// FenceRequest and UnfenceRequest are the values of the two annotations.
	FenceRequest, UnfenceRequest string
}

func (n *Node) isLost() bool { return n.Unreachable && n.SilentInOVN && n.Nova.Silent && !n.Exempt }

// isHeard is not the opposite of isLost: both are false while Nova or Neutron does not answer.
func (n *Node) isHeard() bool { return !n.Unreachable || n.Nova.Up }

// Cluster is what a pass does in Kubernetes.
type Cluster interface {
	// Save writes a node's record. It fails unless the ledger still has the record from before.
	Save(ctx context.Context, node string, before, after ledger.Fence) error
	// BlockCompute keeps nova-compute from starting on a node, or lets it start again.
	BlockCompute(ctx context.Context, node string, blocked bool) error
	// OpenBMC reads the BMC's Secret.
	OpenBMC(ctx context.Context, named nodespec.BMC) (bmc.Client, error)
	Event(ctx context.Context, reason, message string)
}

// Timers has the waits that are under way. They are kept in memory and use the operator's uptime, so a restart of the operator
// or a jump of its clock never shortens a wait.
type Timers struct{ started, running map[string]time.Duration }

// elapsed returns for how long every pass has asked for a timer.
func (t *Timers) elapsed(name string, uptime time.Duration) time.Duration {
	start, known := t.started[name]
	if !known {
		start = uptime
	}
	t.running[name] = start
	return uptime - start
}

// Pass takes the next step for each node.
type Pass struct {
	nodespec.Fencing
	Cluster Cluster
	// Nova is nil while Nova does not answer. NovaError then says why.
	Nova      openstack.Evacuator
	NovaError string
	Nodes     []*Node
	Timers    *Timers
	Now       time.Time
	Uptime    time.Duration

	// massLoss says why no node is fenced automatically, if many are unreachable.
	massLoss string
}

// Run returns the status of each node that is lost or fenced. Only a failure in Kubernetes is an error.
func (p *Pass) Run(ctx context.Context) (map[string]Status, error) {
	p.Timers.started, p.Timers.running = p.Timers.running, map[string]time.Duration{}
	p.massLoss = p.checkMassLoss()
	statuses := map[string]Status{}
	for _, node := range p.Nodes {
		waiting, err := p.step(ctx, node)
		if err != nil {
			return nil, err
		}
		if status := statusOf(node, waiting); status.State != "" {
			statuses[node.Name] = status
		}
	}
	return statuses, nil
}

// step returns the status of a lost node whose fencing has not begun.
func (p *Pass) step(ctx context.Context, node *Node) (waiting Status, _ error) {
	if err := p.takeRequests(ctx, node); err != nil {
		return waiting, err
	}
	if stage := node.Record.Stage; node.isLost() && (stage == "" || stage == ledger.Returned) {
		if waiting = p.checkBrakes(node); waiting.State != "" {
			return waiting, nil
		}
		p.Cluster.Event(ctx, "Fencing", "node "+node.Name+": Kubernetes, Nova and OVN have lost it, so it is powered off")
		if err := p.save(ctx, node, started(node)); err != nil {
			return waiting, err
		}
	}
	switch node.Record.Stage {
	case ledger.PoweringOff:
		return waiting, p.powerOff(ctx, node)
	case ledger.Evacuating:
		return waiting, p.evacuate(ctx, node)
	case ledger.Evacuated:
		return waiting, p.awaitReturn(ctx, node)
	default:
		return waiting, nil
	}
}
