package testenv

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/pkg/api/nodehealth"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// Hypervisors stands in for Nova and Neutron. It reports every Node up, and a migration is over at once.
type Hypervisors struct {
	client client.Client

	mutex sync.Mutex
	hosts map[string]*openstack.Host
	// down has the hosts that Nova reports as down.
	down []string
	log  []string
	// silent keeps Nova from saying whether guests run.
	silent bool
	// reasons has the hosts that are disabled other than for a drain, and off those that are powered off.
	reasons map[string]string
	off     []string
}

// SetSilent sets whether Nova fails to say whether guests run.
func (h *Hypervisors) SetSilent(silent bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.silent = silent
}

// Empty deletes the guests of a host.
func (h *Hypervisors) Empty(host string) {
	h.withHost(host, func(host *openstack.Host) { host.Guests = nil })
}

// Put gives a host a guest. A guest with the status ERROR cannot migrate.
func (h *Hypervisors) Put(host string, guest openstack.Guest) {
	h.withHost(host, func(host *openstack.Host) { host.Guests = append(host.Guests, guest) })
}

// SetDown names the hosts that Nova reports as down.
func (h *Hypervisors) SetDown(hosts ...string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.down = hosts
}

// Log lists the requests to Nova and Neutron, except reads.
func (h *Hypervisors) Log() []string {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return slices.Clone(h.log)
}

func (h *Hypervisors) withHost(name string, do func(*openstack.Host)) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.hosts[name] == nil {
		h.hosts[name] = &openstack.Host{Enabled: true}
	}
	h.hosts[name].Up = !slices.Contains(h.down, name)
	do(h.hosts[name])
}

// forKind is operator.Options.Hosts.
func (h *Hypervisors) forKind(kind string) openstack.Hosts {
	if kind == "NovaComputeNode" {
		return nova{service{h, "Nova"}}
	}
	return service{h, "Neutron"}
}

// gateway is operator.Options.Gateways. Every gateway has a router until it is drained.
func (h *Hypervisors) gateway(ctx context.Context, pod *corev1.Pod) (nodehealth.Gateway, error) {
	err := h.client.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: "gateway-drain-" + object.ParentOf(pod).Name}, &corev1.ConfigMap{})
	if err == nil {
		return nodehealth.Gateway{}, nil
	}
	return nodehealth.Gateway{Offered: true, Routers: 1, AllRouters: 1}, client.IgnoreNotFound(err)
}

type service struct {
	*Hypervisors
	name string
}

func (s service) Reports(ctx context.Context) (map[string]openstack.HostReport, error) {
	nodes := &metav1.PartialObjectMetadataList{}
	nodes.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("NodeList"))
	err := s.client.List(ctx, nodes)
	reports := map[string]openstack.HostReport{}
	for _, node := range nodes.Items {
		s.withHost(node.Name, func(host *openstack.Host) {
			ofNova := s.name == "Nova"
			report := openstack.HostReport{Up: host.Up || !ofNova, Silent: !host.Up, DisabledForDrain: host.DisabledForDrain && ofNova}
			report.DisabledReason = s.reasons[node.Name]
			reports[node.Name] = report
		})
	}
	return reports, err
}

func (s service) Remove(_ context.Context, name string) error {
	s.withHost(name, func(*openstack.Host) {
		delete(s.hosts, name)
		s.log = append(s.log, s.name+" removes "+name)
	})
	return nil
}

type nova struct{ service }

func (n nova) Read(_ context.Context, name string) (copied openstack.Host, _ error) {
	n.withHost(name, func(host *openstack.Host) { copied, copied.Guests = *host, slices.Clone(host.Guests) })
	return copied, nil
}

func (n nova) GuestsRun(context.Context) (running bool, _ error) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	if n.silent {
		return false, openstack.ErrUnreachable
	}
	for _, host := range n.hosts {
		running = running || slices.ContainsFunc(host.Guests, func(guest openstack.Guest) bool { return guest.Status == "ACTIVE" })
	}
	return running, nil
}

func (n nova) SetEnabled(_ context.Context, name string, enabled bool) error {
	n.withHost(name, func(host *openstack.Host) {
		host.Enabled, host.DisabledForDrain = enabled, !enabled
		delete(n.reasons, name)
		n.log = append(n.log, fmt.Sprintf("%s enabled: %t", name, enabled))
	})
	return nil
}

func (n nova) Migrate(_ context.Context, move openstack.Move) error {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for _, host := range n.hosts {
		host.Guests = slices.DeleteFunc(host.Guests, func(guest openstack.Guest) bool { return guest.ID == move.Guest.ID })
	}
	n.log = append(n.log, fmt.Sprintf("%s migrates, live: %t", move.Guest.Name, move.Live))
	return nil
}

func (nova) Confirm(context.Context, string) error { return nil }
