package nodes

import (
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/chart/gateway"
	"github.com/windlass-operator/windlass/internal/controller/nodes/disruption"
	"github.com/windlass-operator/windlass/pkg/api/nodehealth"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// routerMoveTime allows for the kubelet, which shows a pod a new ConfigMap within about two minutes.
const routerMoveTime = 5 * time.Minute

// GatewayProbe asks ovn-controller's pod about its routers.
type GatewayProbe func(context.Context, *corev1.Pod) (nodehealth.Gateway, error)

// ProbeGateway is the GatewayProbe for real pods.
func ProbeGateway(ctx context.Context, pod *corev1.Pod) (state nodehealth.Gateway, err error) {
	err = askPod(ctx, pod, nodehealth.GatewayPath, &state)
	return state, err
}

// drainMark is the ConfigMap that tells ovn-controller's pod to stop being a gateway. The pod mounts it, so it also counts after a
// reboot.
func drainMark(resource *object.Object) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: resource.GetNamespace(), Name: "gateway-drain-" + resource.GetName(), OwnerReferences: object.OwnedBy(resource)},
		Data:       map[string]string{"drain": "true"},
	}
}

// moveRouters is done when no router leaves the cloud through the node, and Neutron places none there.
func (r *drainReconcile) moveRouters(ctx context.Context) (outcome.Outcome, error) {
	if r.Resource.GetKind() != gateway.Kind {
		return outcome.Done(), nil
	}
	if r.order.Goal == disruption.Cancel {
		return outcome.Done(), client.IgnoreNotFound(r.Client.Delete(ctx, drainMark(r.Resource)))
	}
	if len(gateway.Of(r.Resource).GatewayBridges()) == 0 {
		return outcome.Done(), nil
	}
	state, probeErr := r.askGateway(ctx)
	if probeErr != nil && r.Report.Available {
		return r.stuck("%v", probeErr), nil
	}
	mark := &corev1.ConfigMap{}
	marked, err := r.Store.Get(ctx, drainMark(r.Resource).Name, mark)
	switch {
	case err != nil:
		return outcome.Done(), err
	case !marked:
		// The routers of another node may be on their way here. And the switch goes on forwarding while ovn-controller is down.
		return r.markDrained(ctx, state.AllRouters > 0 || probeErr != nil)
	case !state.Offered && state.Routers == 0:
		return outcome.Done(), nil
	case r.Now.Sub(mark.CreationTimestamp.Time) > routerMoveTime:
		return r.stuck("Neutron has not moved %d routers; check that their availability zones have other gateways", state.Routers), nil
	}
	return outcome.Progressing("it drains: it is still a gateway, with %d routers", state.Routers), nil
}

// stuck lets the pods of all nodes restart again, which may be what the drain needs.
func (r *drainReconcile) stuck(format string, args ...any) outcome.Outcome {
	r.Report.Node.Drain = string(disruption.Stuck)
	return outcome.Waiting("its drain is stuck: "+format, args...)
}

func (r *drainReconcile) askGateway(ctx context.Context) (nodehealth.Gateway, error) {
	pod, err := r.podOf(ctx, "ovn_controller")
	if err != nil {
		return nodehealth.Gateway{}, err
	}
	return r.Gateways(ctx, pod)
}

// markDrained refuses to take the last gateway of a network away from its routers.
func (r *drainReconcile) markDrained(ctx context.Context, cloudHasRouters bool) (outcome.Outcome, error) {
	// Two gateways must not each leave their routers to the other.
	unlock, locked := r.lock(ctx, r.Resource.GetNamespace())
	if !locked {
		return outcome.Progressing("its drain waits for another reconcile"), nil
	}
	defer unlock()
	all, err := list(ctx, r.Store, r.Resource.GroupVersionKind())
	if err != nil {
		return outcome.Done(), err
	}
	for _, bridge := range gateway.Of(r.Resource).GatewayBridges() {
		others := slices.DeleteFunc(slices.Clone(all), func(o object.Object) bool {
			return o.GetName() == r.Resource.GetName() || !gateway.Of(&o).Replaces(bridge)
		})
		replaced, err := r.anyTakesRouters(ctx, others)
		if err != nil {
			return outcome.Done(), err
		}
		if !replaced && cloudHasRouters {
			return r.stuck("it is the last working gateway to physical network %s", bridge.Network), nil
		}
	}
	r.RecordEvent(ctx, "Draining", "the node stops being a gateway")
	return outcome.Progressing("it stops being a gateway"), r.Store.Save(ctx, drainMark(r.Resource))
}

func (r *drainReconcile) anyTakesRouters(ctx context.Context, gateways []object.Object) (bool, error) {
	for i := range gateways {
		if !runsItsSpec(&gateways[i]) {
			continue
		}
		if err := r.Client.Get(ctx, client.ObjectKeyFromObject(drainMark(&gateways[i])), &corev1.ConfigMap{}); err != nil {
			return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
		}
	}
	return false, nil
}

func runsItsSpec(resource *object.Object) bool {
	s := status.Of(resource)
	return s.ObservedGeneration == resource.GetGeneration() && s.Node.RolledOut
}

// awaitRouters keeps an empty hypervisor from saying Drained while the same node is still a gateway.
func (r *drainReconcile) awaitRouters(ctx context.Context) (outcome.Outcome, error) {
	kind, err := r.Pipeline.Catalog.Named(gateway.Kind)
	if err != nil || r.order.Goal != disruption.Maintenance || !HasGuests(r.Resource.GetKind()) {
		return outcome.Done(), nil //nolint:nilerr // An operator without that kind has no gateways.
	}
	agent := &object.Object{}
	agent.SetGroupVersionKind(kind.GVK())
	if found, err := r.Store.Get(ctx, r.Resource.GetName(), agent); !found || len(gateway.Of(agent).GatewayBridges()) == 0 || metav1.GetControllerOf(agent) == nil {
		return outcome.Done(), err
	}
	switch s := status.Of(agent); disruption.DrainState(s.Node.Drain) {
	case disruption.Drained:
		return outcome.Done(), nil
	case disruption.Stuck:
		r.Report.Node.Drain = string(disruption.Stuck)
		cause, _, _ := strings.Cut(s.Condition(status.Ready).Message, "\n")
		return outcome.Waiting("%s", cause), nil
	default:
		return outcome.Progressing("it has no guests, and waits for its routers to move"), nil
	}
}

// keepLastGateway holds back a spec that takes a gateway off a node, until another node is ready to take the routers. So neither an edit
// that moves a gateway nor a removed label leaves a physical network without a gateway.
func (r *setReconcile) keepLastGateway(plan *nodePlan, live, next *object.Object) outcome.Outcome {
	if !plan.state.Selected || plan.Skipped {
		return outcome.Done()
	}
	for _, bridge := range gateway.Of(live).GatewayBridges() {
		if gateway.Of(next).Replaces(bridge) {
			continue
		}
		if r.dependsOnAllNodes = true; !r.isFull {
			r.Alarm.Set(r.Now)
			return outcome.Progressing("its bridges are about to change")
		}
		var planned, ready bool
		for _, other := range r.plans {
			if other.state.Selected && !other.Skipped && gateway.Of(r.set.Merge(other.Node).Resource(r.own.Kind.Kind, "")).Replaces(bridge) {
				resource := r.own.Resources[other.Name]
				planned, ready = true, ready || gateway.Of(resource).Replaces(bridge) && runsItsSpec(resource) && disruption.OrderOf(resource).Goal == ""
			}
		}
		switch {
		// A broken gateway may use up the budget that the new gateway needs for its restart.
		case ready, planned && !status.Of(live).Is(status.Available):
		case planned:
			return outcome.Waiting("it stays a gateway to physical network %s until another one is ready", bridge.Network)
		case r.hasTemplateFor(bridge) && !strings.Contains(r.set.Confirmed, gateway.LastGatewayChange(bridge.Network)):
			return outcome.Waiting("its labels have changed, but it keeps its settings as the last gateway to physical network %s; "+
				"label another node, or remove the bridge from the configTemplates", bridge.Network)
		}
	}
	return outcome.Done()
}

func (r *setReconcile) hasTemplateFor(bridge gateway.Bridge) bool {
	for _, node := range r.set.PlaceholderNodes() {
		if gateway.Of(r.set.Merge(node).Resource(r.own.Kind.Kind, "")).Replaces(bridge) {
			return true
		}
	}
	return false
}
