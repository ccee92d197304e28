package testenv

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/internal/client/bmc"
	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/pkg/api/nodehealth"
)

// BMCPassword is the password of every BMC. The BMC of node NAME is ipmi://NAME.
const BMCPassword = "bmc-password"

// confinement is operator.Options.Confinement. Only the node n1 lacks AppArmor.
func confinement(_ context.Context, pod *corev1.Pod) (nodehealth.Confinement, error) {
	return nodehealth.Confinement{AppArmor: !strings.HasPrefix(pod.Name, "libvirt-n1-")}, nil
}

// dialBMC is operator.Options.BMCs.
func (h *Hypervisors) dialBMC(address string, login bmc.Login) (bmc.Client, error) {
	return fakeBMC{h, strings.TrimPrefix(address, "ipmi://"), login.Password}, nil
}

type fakeBMC struct {
	*Hypervisors
	node, password string
}

func (b fakeBMC) IsOff(context.Context) (off bool, _ error) {
	if b.password != BMCPassword {
		return false, errors.New("refuses the login")
	}
	b.withHost(b.node, func(*openstack.Host) { off = slices.Contains(b.off, b.node) })
	return off, nil
}

func (b fakeBMC) PowerOff(context.Context) error {
	b.withHost(b.node, func(*openstack.Host) { b.off, b.log = append(b.off, b.node), append(b.log, b.node+" is powered off") })
	return nil
}

func (n nova) Disable(_ context.Context, name, reason string) error {
	n.withHost(name, func(host *openstack.Host) {
		host.Enabled, n.reasons[name], n.log = false, reason, append(n.log, name+" is "+reason)
	})
	return nil
}

func (nova) ForceDown(context.Context, string, bool) error { return nil }

func (n nova) Evacuate(_ context.Context, id, _ string) error {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for _, host := range n.hosts {
		host.Guests = slices.DeleteFunc(host.Guests, func(guest openstack.Guest) bool { return guest.ID == id })
	}
	n.log = append(n.log, fmt.Sprintf("guest %s is evacuated", id))
	return nil
}

func (n nova) EmptyHosts(context.Context) (names []string, _ error) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for name, host := range n.hosts {
		if len(host.Guests) == 0 {
			names = append(names, name)
		}
	}
	return names, nil
}
