package fencing

import (
	"context"
	"strings"

	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
)

// takeRequests carries out or refuses what a person has asked for. No request is left waiting, because it could take effect
// long after the person has looked at the node.
func (p *Pass) takeRequests(ctx context.Context, node *Node) error {
	if request := node.FenceRequest; request != "" && request != node.Record.FenceRequest {
		if err := p.takeFence(ctx, node, request); err != nil {
			return err
		}
	}
	if request := node.UnfenceRequest; request != "" && request != node.Record.UnfenceRequest {
		return p.takeUnfence(ctx, node, request)
	}
	return nil
}

func (p *Pass) takeFence(ctx context.Context, node *Node, request string) error {
	next := node.Record
	declaredOff := strings.HasSuffix(request, annotation.PoweredOff)
	switch _, hasBMC := p.BMCs[node.Name]; {
	case declaredOff && node.isHeard():
		next.Refusal = "Kubernetes or Nova still reports the node as up; if it is off, ask again in a minute"
	case !declaredOff && !hasBMC:
		next.Refusal = "the node has no BMC in eviction.bmcs; power it off yourself, and then add --powered-off"
	default:
		if next.Stage != ledger.PoweringOff && next.Stage != ledger.Evacuating {
			next = started(node)
		}
		next.Manual, next.DeclaredOff, next.Refusal = true, declaredOff, ""
		p.Cluster.Event(ctx, "Fencing", "node "+node.Name+": it is fenced on request")
	}
	next.FenceRequest = request
	return p.save(ctx, node, next)
}

func (p *Pass) takeUnfence(ctx context.Context, node *Node, request string) error {
	next := node.Record
	if next.Refusal = p.readmit(ctx, node); next.Refusal == "" {
		if err := p.Cluster.BlockCompute(ctx, node.Name, false); err != nil {
			return err
		}
		next = cleared(next)
		p.Cluster.Event(ctx, "Unfenced", "node "+node.Name+": it is no longer fenced")
	}
	next.UnfenceRequest = request
	return p.save(ctx, node, next)
}

// readmit undoes the fencing in Nova, or returns why that is refused.
func (p *Pass) readmit(ctx context.Context, node *Node) (refusal string) {
	switch {
	case node.Record.Stage == ledger.Evacuating:
		return "its guests are being evacuated; ask again when that has ended"
	case p.Nova == nil:
		return p.NovaError
	}
	ctx, cancel := context.WithTimeout(ctx, nodeTimeout)
	defer cancel()
	if node.Nova.ForcedDown && node.Record.Stage != "" {
		if refusal = p.unmarkDown(ctx, node); refusal != "" {
			return refusal
		}
	}
	if node.Nova.DisabledReason == openstack.FenceReason {
		if err := p.Nova.SetEnabled(ctx, node.Name, true); err != nil {
			return err.Error()
		}
		node.Nova.DisabledReason = ""
	}
	return ""
}
