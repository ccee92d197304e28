package fencing

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"github.com/windlass-operator/windlass/internal/client/bmc"
	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
)

// cleared returns the part of a record that outlasts a fencing.
func cleared(record ledger.Fence) ledger.Fence {
	return ledger.Fence{ConfirmedOff: record.ConfirmedOff, FenceRequest: record.FenceRequest, UnfenceRequest: record.UnfenceRequest}
}

// started returns the record with which a fencing begins.
func started(node *Node) ledger.Fence {
	record := cleared(node.Record)
	record.Stage, record.AvailableSince = ledger.PoweringOff, node.AvailableSince.UTC()
	return record
}

func (p *Pass) save(ctx context.Context, node *Node, next ledger.Fence) error {
	if reflect.DeepEqual(node.Record, next) {
		return nil
	}
	if err := p.Cluster.Save(ctx, node.Name, node.Record, next); err != nil {
		return err
	}
	node.Record = next
	return nil
}

// setProblem records what keeps a node at its stage, or "".
func (p *Pass) setProblem(ctx context.Context, node *Node, problem string) error {
	next := node.Record
	next.Problem = problem
	return p.save(ctx, node, next)
}

// power is what is known of a node's power.
type power struct {
	off bool
	// problem says why the BMC has not answered. Otherwise client is set, unless a person has declared the node off.
	problem string
	client  bmc.Client
}

// readPower blocks nova-compute first, so that a node that is off now can start no guest later.
func (p *Pass) readPower(ctx context.Context, node *Node) (power, error) {
	if err := p.Cluster.BlockCompute(ctx, node.Name, true); err != nil {
		return power{}, err
	}
	if node.Record.DeclaredOff {
		return power{off: node.Unreachable}, nil
	}
	named, hasBMC := p.BMCs[node.Name]
	if !hasBMC {
		return power{problem: "it no longer has a BMC in eviction.bmcs"}, nil
	}
	client, err := p.Cluster.OpenBMC(ctx, named)
	if err != nil {
		return power{problem: fmt.Sprintf("its BMC cannot be used: %v", err)}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, nodeTimeout)
	defer cancel()
	off, err := client.IsOff(ctx)
	if err != nil {
		return power{problem: fmt.Sprintf("its BMC %s %v", named.Address, err)}, nil
	}
	return power{off: off, client: client}, nil
}

// hasLostItsCause reports whether a fencing that has not confirmed its node off is to be cancelled.
func (p *Pass) hasLostItsCause(node *Node) bool {
	switch record := node.Record; {
	case record.Manual && !record.DeclaredOff:
		return false
	case record.DeclaredOff, record.PowerCut:
		return node.isHeard()
	}
	return !node.isLost() || p.whyNotAutomatic(node) != ""
}

func (p *Pass) powerOff(ctx context.Context, node *Node) error {
	if p.hasLostItsCause(node) {
		return p.cancel(ctx, node)
	}
	found, err := p.readPower(ctx, node)
	next := node.Record
	switch {
	case err != nil:
		return err
	case found.problem != "":
		return p.setProblem(ctx, node, found.problem)
	case !found.off:
		return p.cutPower(ctx, node, found.client)
	case !node.Unreachable || !node.Nova.Silent:
		// The BMC may belong to another machine.
		return p.setProblem(ctx, node, "its BMC reports it off, but Kubernetes and Nova do not both report it down; "+
			"if that lasts over two minutes, check the BMC's address")
	}
	// The evacuation starts in the next pass, after a spare node has been enabled.
	next.Stage, next.ConfirmedOff, next.Problem = ledger.Evacuating, p.Now.UTC().Truncate(0), ""
	p.Cluster.Event(ctx, "PoweredOff", "node "+node.Name+": it is confirmed off")
	return p.save(ctx, node, next)
}

func (p *Pass) cutPower(ctx context.Context, node *Node, client bmc.Client) error {
	next := node.Record
	// A BMC that answers again may show that the network is repaired, before the node is heard.
	if !next.Manual && !next.PowerCut && next.Problem != "" && p.Timers.elapsed(node.Name+"/bmc", p.Uptime) < time.Minute {
		return p.setProblem(ctx, node, "its BMC has just begun to answer, so the node gets a minute to be heard again")
	}
	next.PowerCut = true
	if err := p.save(ctx, node, next); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, nodeTimeout)
	defer cancel()
	if err := client.PowerOff(limited); err != nil {
		return p.setProblem(ctx, node, fmt.Sprintf("its BMC %s %v", p.BMCs[node.Name].Address, err))
	}
	return p.setProblem(ctx, node, "")
}

// cancel ends a fencing whose cause has gone before the node was confirmed off.
func (p *Pass) cancel(ctx context.Context, node *Node) error {
	if err := p.Cluster.BlockCompute(ctx, node.Name, false); err != nil {
		return err
	}
	next := cleared(node.Record)
	if node.Nova.DisabledReason == openstack.FenceReason {
		// An earlier fencing of the node has not been lifted.
		next.Stage = ledger.Evacuated
	}
	p.Cluster.Event(ctx, "FencingCancelled", "node "+node.Name+": its fencing is cancelled, and no guest was evacuated")
	return p.save(ctx, node, next)
}

// markDown leaves the reason of an administrator who has disabled the host, so that the host stays disabled after the fencing.
func (p *Pass) markDown(ctx context.Context, node *Node) error {
	if !node.Nova.ForcedDown {
		if err := p.Nova.ForceDown(ctx, node.Name, true); err != nil {
			return err
		}
	}
	if reason := node.Nova.DisabledReason; reason == "" || reason == openstack.SpareReason || node.Nova.DisabledForDrain {
		return p.Nova.Disable(ctx, node.Name, openstack.FenceReason)
	}
	return nil
}

// unmarkDown returns why Nova refuses, or "".
func (p *Pass) unmarkDown(ctx context.Context, node *Node) (refusal string) {
	err := p.Nova.ForceDown(ctx, node.Name, false)
	if refused, is := errors.AsType[*openstack.RefusedError](err); is && refused.Status == http.StatusBadRequest {
		return "its nova-compute has not removed its copies of the evacuated guests yet, which it does when it starts"
	} else if err != nil {
		return err.Error()
	}
	node.Nova.ForcedDown = false
	return ""
}

func (p *Pass) awaitReturn(ctx context.Context, node *Node) error {
	if err := p.Cluster.BlockCompute(ctx, node.Name, false); err != nil {
		return err
	}
	if node.Unreachable || node.AvailableSince.IsZero() || node.AvailableSince.Equal(node.Record.AvailableSince) || p.Nova == nil {
		return p.setProblem(ctx, node, "")
	}
	limited, cancel := context.WithTimeout(ctx, nodeTimeout)
	defer cancel()
	next := node.Record
	if next.Problem = p.unmarkDown(limited, node); next.Problem == "" {
		next.Stage = ledger.Returned
		p.Cluster.Event(ctx, "Returned", "node "+node.Name+": it is back, and has removed its copies of the evacuated guests")
	}
	return p.save(ctx, node, next)
}
