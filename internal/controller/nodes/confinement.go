package nodes

import (
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/pkg/api/nodehealth"
	"github.com/windlass-operator/windlass/pkg/api/status"
)

// notConfined begins each warning about AppArmor.
const notConfined = "guests are not kept apart: "

// ConfinementProbe asks libvirt's pod whether its guests have AppArmor profiles.
type ConfinementProbe func(context.Context, *corev1.Pod) (nodehealth.Confinement, error)

// ProbeConfinement is the ConfinementProbe for real pods.
func ProbeConfinement(ctx context.Context, pod *corev1.Pod) (state nodehealth.Confinement, err error) {
	err = askPod(ctx, pod, nodehealth.ConfinementPath, &state)
	return state, err
}

// warnOfUnconfinedGuests keeps the last warning while the pod does not answer.
func (r *drainReconcile) warnOfUnconfinedGuests(ctx context.Context) {
	var state nodehealth.Confinement
	pod, err := r.podOf(ctx, "libvirt")
	if err == nil {
		state, err = r.Confinement(ctx, pod)
	}
	switch {
	case err != nil:
		for _, warning := range status.Of(r.Resource).Warnings {
			if strings.HasPrefix(warning, notConfined) {
				r.Report.Warnings = append(r.Report.Warnings, warning)
			}
		}
	case !state.AppArmor:
		r.Report.Warnings = append(r.Report.Warnings, notConfined+"the node's kernel or the image has no AppArmor, or hostDevices is false")
	case state.Unconfined > 0:
		r.Report.Warnings = append(r.Report.Warnings, notConfined+fmt.Sprintf("%d were started without an AppArmor profile, "+
			"and get one with their next migration or hard reboot", state.Unconfined))
		r.poll(r.Reconciliation, r.Keystones.Period)
	}
}
