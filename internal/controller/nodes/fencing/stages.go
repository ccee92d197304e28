package fencing

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"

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

// confirmOff blocks nova-compute, and then finds out whether the node is off. If cut is set, it powers a running node off.
func (p *Pass) confirmOff(ctx context.Context, node *Node, cut bool) (off bool, problem string, _ error) {
	if err := p.Cluster.BlockCompute(ctx, node.Name, true); err != nil {
		return false, "", err
	}
	if node.Record.DeclaredOff {
		return node.Unreachable, "", nil
	}
	named, hasBMC := p.BMCs[node.Name]
	if !hasBMC {
		return false, "it no longer has a BMC in eviction.bmcs", nil
	}
	client, err := p.Cluster.OpenBMC(ctx, named)
	if err != nil {
		return false, fmt.Sprintf("its BMC cannot be used: %v", err), nil
	}
	if off, err = readPower(ctx, client, cut); err != nil {
		return false, fmt.Sprintf("its BMC %s %v", named.Address, err), nil
	}
	return off, "", nil
}

func readPower(ctx context.Context, client bmc.Client, cut bool) (off bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, nodeTimeout)
	defer cancel()
	if off, err = client.IsOff(ctx); err != nil || off || !cut {
		return off, err
	}
	return false, client.PowerOff(ctx)
}

func (p *Pass) powerOff(ctx context.Context, node *Node) error {
	record := node.Record
	if !record.Manual && (!node.isLost() || p.whyNotAutomatic(node) != "") || record.DeclaredOff && !node.Unreachable {
		return p.cancel(ctx, node)
	}
	off, problem, err := p.confirmOff(ctx, node, true)
	if err != nil || !off {
		return errors.Join(err, p.setProblem(ctx, node, problem))
	}
	// The evacuation starts in the next pass, after a spare node has been enabled.
	record.Stage, record.ConfirmedOff, record.Problem = ledger.Evacuating, p.Now.UTC().Truncate(0), ""
	p.Cluster.Event(ctx, "PoweredOff", "node "+node.Name+": it is confirmed off")
	return p.save(ctx, node, record)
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
