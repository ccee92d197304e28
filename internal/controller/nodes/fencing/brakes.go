package fencing

import (
	"fmt"
	"time"

	"github.com/windlass-operator/windlass/pkg/api/ledger"
)

// checkMassLoss counts every node that Kubernetes has lost, because Nova and OVN may notice later.
func (p *Pass) checkMassLoss() string {
	var unreachable, all int
	for _, node := range p.Nodes {
		if node.Exempt || node.Record.Stage == ledger.Evacuated {
			continue
		}
		if all++; node.Unreachable {
			unreachable++
		}
	}
	if unreachable <= 1 || unreachable <= p.Manager.MaxLostNodes && 2*unreachable <= all {
		return ""
	}
	return fmt.Sprintf("%d of %d hypervisors are unreachable, so the network is the likelier cause", unreachable, all)
}

// whyNotAutomatic says why only a person may fence a node now, or returns "".
func (p *Pass) whyNotAutomatic(node *Node) string {
	switch _, hasBMC := p.BMCs[node.Name]; {
	case !hasBMC:
		return "it has no BMC in eviction.bmcs"
	case p.Manager.Enabled != nil && !*p.Manager.Enabled:
		return "eviction.manager.enabled is false"
	}
	return p.massLoss
}

// checkBrakes returns the zero Status if a lost node is to be fenced now.
func (p *Pass) checkBrakes(node *Node) Status {
	// The nodes of a repaired network are heard again one after another, so the wait begins only when few are left.
	var lostFor time.Duration
	if p.massLoss == "" {
		lostFor = p.Timers.elapsed(node.Name, p.Uptime)
	}
	cause := p.whyNotAutomatic(node)
	if fenced := p.fencedInLastHour(); cause == "" && fenced >= p.Manager.MaxPerHour {
		cause = fmt.Sprintf("%d nodes were fenced in the last hour, and eviction.manager.max_per_hour is %d", fenced, p.Manager.MaxPerHour)
	}
	switch {
	case cause != "":
		return Status{State: Blocked, Message: "it is lost, and is not fenced: " + cause + "; to recover its guests, see windlass nodes fence --help"}
	case lostFor < time.Duration(p.Manager.LostSeconds)*time.Second:
		return Status{State: Lost, Message: fmt.Sprintf("it is lost, and is fenced if it stays so for %d seconds", p.Manager.LostSeconds)}
	}
	return Status{}
}

func (p *Pass) fencedInLastHour() (count int) {
	for _, node := range p.Nodes {
		// A time in the future is from before a jump of the clock.
		if node.Record.Stage == ledger.PoweringOff || p.Now.Sub(node.Record.ConfirmedOff).Abs() < time.Hour {
			count++
		}
	}
	return count
}
