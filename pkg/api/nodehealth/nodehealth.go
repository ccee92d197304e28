// Package nodehealth is the HTTP protocol in which the pods of a node tell the kubelet and the operator how they are.
package nodehealth

import "net/http"

const (
	// PortName marks the container port that speaks this protocol.
	PortName = "node-health"

	// ReadyPath answers with 200, or with Starting or Faulty and the cause as text.
	ReadyPath = "/ready"
	// Starting clears by itself.
	Starting = http.StatusTooEarly
	// Faulty may need a person.
	Faulty = http.StatusServiceUnavailable

	// GatewayPath answers with a Gateway in JSON. Only ovn-controller's pod has this path.
	GatewayPath = "/gateway"

	// ConfinementPath answers with a Confinement in JSON. Only libvirt's pod has this path.
	ConfinementPath = "/confinement"
)

// Confinement says whether a hypervisor keeps its guests apart.
type Confinement struct {
	// AppArmor says that each new guest gets an enforced profile of its own.
	AppArmor bool `json:"appArmor"`
	// Unconfined is the number of running guests that were started without a profile.
	Unconfined int `json:"unconfined"`
}

// Gateway is what OVN's southbound database says of a node.
type Gateway struct {
	// Offered says that Neutron may place routers on the node.
	Offered bool `json:"offered"`
	// Routers is the number of routers whose external traffic passes through the node now.
	Routers int `json:"routers"`
	// AllRouters is the number of routers with an external gateway in the whole cloud.
	AllRouters int `json:"allRouters"`
}
