package nodes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/internal/controller"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// Drain wraps the Logic of a per-node kind's chart, and carries out the NodeSet's drain orders. The chart is still reconciled
// during a drain, so that a stuck drain can get a fix. A drain stores no state: each reconcile reads its progress from Nova or OVN.
type Drain struct {
	controller.Logic
	*Shared
}

type drainReconcile struct {
	*Shared
	*controller.Reconciliation
	order disruption.Order
	// service is nil for a kind without an OpenStack service.
	service openstack.Hosts
}

// Converge implements controller.Logic.
func (d Drain) Converge(ctx context.Context, base *controller.Reconciliation) (outcome.Outcome, error) {
	// Without the reset, a reconcile that ends early would get this wrapper's warnings twice.
	installed, warnings := base.Report.Installed, base.Report.Warnings
	base.Report.Node.RolledOut, base.Report.Warnings = false, nil
	chart, err := d.Logic.Converge(ctx, base)
	if installed != "" && (err != nil || !chart.IsDone()) {
		// The ledger records the target release at once, but the pods run it only after their restart permit.
		base.Report.Installed = installed
	}
	if err != nil {
		base.Report.Warnings = warnings
		return chart, err
	}
	base.Report.Node.RolledOut = chart.IsDone()
	r := &drainReconcile{Shared: d.Shared, Reconciliation: base, order: disruption.OrderOf(base.Resource)}
	if HasGuests(base.Resource.GetKind()) {
		r.warnOfUnconfinedGuests(ctx)
	}
	// The NodeSet's message explains why the node is down. A node that is up again only has a warning.
	if fencing := object.Annotation(base.Resource, annotation.Fencing); fencing != "" && !base.Report.Available {
		chart = outcome.Waiting("%s\n%s", fencing, chart.Message)
	} else if fencing != "" {
		r.Report.Warnings = append(r.Report.Warnings, fencing)
	}
	if r.order.Goal == "" {
		r.Report.Node.Drain = ""
		if service := object.Annotation(base.Resource, annotation.ReportedDown); service != "" && chart.IsDone() {
			return outcome.Waiting("%s does not report it up", service), nil
		}
		return chart, nil
	}
	// Keep the last state while Nova does not answer, because Stuck is what lets the node's pods restart.
	r.Report.Node.Drain = cmp.Or(r.Report.Node.Drain, string(disruption.Moving))
	drain, err := controller.Run(ctx, r.connect, r.moveGuests, r.moveRouters, r.awaitRouters, r.finishDrain)
	switch drain.Reason {
	case "":
		return chart, err
	case outcome.InProgress:
		r.Report.Node.Drain = string(disruption.Moving)
		r.poll(r.Reconciliation, shortPoll)
	default:
		r.poll(r.Reconciliation, longPoll)
	}
	if !chart.IsDone() {
		drain = outcome.Outcome{Reason: drain.Worse(chart).Reason, Message: drain.Message + "\n" + chart.Message}
	}
	return drain, err
}

func (r *drainReconcile) connect(ctx context.Context) (result outcome.Outcome, err error) {
	spec, _ := r.Resource.Object["spec"].(map[string]any)
	r.service, result, err = r.openService(ctx, r.Reconciliation, r.Resource.GetKind(), spec)
	return result, err
}

// moveGuests is done when no guest is left or, after a cancellation, when no migration is running.
func (r *drainReconcile) moveGuests(ctx context.Context) (outcome.Outcome, error) {
	nova, hasGuests := r.service.(openstack.Hypervisors)
	if !hasGuests {
		return outcome.Done(), nil
	}
	var since time.Time
	if r.Report.Available {
		since = availableSince(r.Resource)
	}
	result, actions, err := advanceDrain(ctx, nova, r.Resource.GetName(), r.order, since, time.Now())
	for _, action := range actions {
		r.RecordEvent(ctx, "Draining", "%s", action)
	}
	if err != nil {
		return outcome.Waiting("its drain cannot go on: %v", err), nil
	}
	if result.Reason == outcome.Dependency {
		r.Report.Node.Drain = string(disruption.Stuck)
	}
	return result, nil
}

// advanceDrain carries out disruption.NextMoves, and returns a description of each action taken.
func advanceDrain(ctx context.Context, nova openstack.Hypervisors, name string, order disruption.Order, availableSince, now time.Time) (result outcome.Outcome, actions []string, err error) {
	host, err := nova.Read(ctx, name)
	if err != nil {
		return result, nil, err
	}
	moves := disruption.NextMoves(host, order, availableSince, now)
	if moves.Disable || moves.Enable {
		action := "Nova places no more guests here"
		if moves.Enable {
			action = "Nova may place guests here again"
		}
		if err := nova.SetEnabled(ctx, name, moves.Enable); err != nil {
			return result, nil, err
		}
		return outcome.Progressing("%s", action), []string{action}, nil
	}
	// A guest that Nova refuses must not keep the others from going.
	refused := func(guest string, err error) bool {
		_, is := errors.AsType[*openstack.RefusedError](err)
		if is {
			moves.Blocked = append(moves.Blocked, fmt.Sprintf("guest %s cannot move: %v", guest, err))
		}
		return is
	}
	for _, guest := range moves.Confirm {
		switch err := nova.Confirm(ctx, guest); {
		case err == nil, openstack.IsConflict(err): // A migration is finished a moment before its guest is in VERIFY_RESIZE.
		case refused(guest, err):
			moves.InFlight, moves.FreeSlots = moves.InFlight-1, moves.FreeSlots+1
		default:
			return result, nil, err
		}
	}
	for _, guest := range moves.ConfirmStale {
		if err := nova.Confirm(ctx, guest); err == nil {
			moves.InFlight, moves.FreeSlots = moves.InFlight+1, max(0, moves.FreeSlots-1)
		} else if !openstack.IsConflict(err) && !openstack.IsNotFound(err) && !refused(guest, err) {
			return result, nil, err
		}
	}
	for _, move := range moves.Start {
		if moves.FreeSlots == 0 {
			break
		}
		if err := nova.Migrate(ctx, move); refused(move.Guest.String(), err) {
			continue
		} else if err != nil {
			return result, actions, err
		}
		moves.InFlight, moves.FreeSlots = moves.InFlight+1, moves.FreeSlots-1
		actions = append(actions, fmt.Sprintf("guest %s migrates %s", move.Guest, map[bool]string{true: "live", false: "cold"}[move.Live]))
	}
	return describe(host, order, moves), actions, nil
}

func describe(host openstack.Host, order disruption.Order, moves disruption.Moves) outcome.Outcome {
	blocked := nodespec.JoinTruncated(slices.Sorted(slices.Values(moves.Blocked)), "; ")
	switch {
	case order.Goal == disruption.Cancel && moves.InFlight > 0:
		return outcome.Progressing("its drain is cancelled, and %d migrations are finishing", moves.InFlight)
	case order.Goal == disruption.Cancel:
	case moves.InFlight > 0 && blocked != "":
		return outcome.Progressing("it drains: %d guests are left, %d on their way; %s", len(host.Guests), moves.InFlight, blocked)
	case moves.InFlight > 0:
		return outcome.Progressing("it drains: %d guests are left, %d on their way", len(host.Guests), moves.InFlight)
	case blocked != "":
		return outcome.Waiting("its drain is stuck: %s", blocked)
	}
	return outcome.Done()
}

// finishDrain runs only if this same reconcile found the node empty, or its cancellation complete.
func (r *drainReconcile) finishDrain(ctx context.Context) (outcome.Outcome, error) {
	r.Report.Node.Drain = string(disruption.Drained)
	switch r.order.Goal {
	case disruption.Cancel:
		r.Report.Node.Drain = ""
		object.Annotate(r.Resource, annotation.DrainOrder, "")
		return outcome.Done(), r.Store.Save(ctx, r.Resource)
	case disruption.Leave:
		return outcome.Done(), r.beginRemoval(ctx)
	}
	// Keep polling, because an administrator may enable the host again.
	r.poll(r.Reconciliation, r.Keystones.Period)
	return outcome.Done(), nil
}
