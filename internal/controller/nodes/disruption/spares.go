package disruption

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/intstr"
)

// SpareCandidate is a hypervisor of a budget.
type SpareCandidate struct {
	Name string
	// Spare says that windlass has disabled the hypervisor as a spare.
	Spare, Enabled, Up bool
	// Replaced says that the hypervisor is drained or fenced, so that a spare takes its place.
	Replaced bool
}

// SparePlan is the change to the spare nodes of a budget.
type SparePlan struct {
	Enable []string
	// Missing is the number of Candidates that are to become spares, if they are empty.
	Missing    int
	Candidates []string
}

// PlanSpares keeps spareNodes hypervisors disabled, less one for each hypervisor that is replaced.
func (b Budget) PlanSpares(nodes []SpareCandidate) (plan SparePlan) {
	// The field once took any type.
	wanted := share(intstr.Parse(fmt.Sprint(b.SpareNodes)), len(nodes))
	var spares []string
	for _, node := range nodes {
		switch {
		case node.Replaced:
			wanted--
		case node.Spare && node.Up:
			spares = append(spares, node.Name)
		case node.Enabled && node.Up:
			plan.Candidates = append(plan.Candidates, node.Name)
		}
	}
	wanted = max(0, wanted)
	plan.Enable, plan.Missing = spares[min(wanted, len(spares)):], max(0, wanted-len(spares))
	return plan
}
