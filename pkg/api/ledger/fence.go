package ledger

import "time"

// FenceStage says how far the fencing of a hypervisor has come. It is empty for a node that is not fenced.
type FenceStage string

// The stages, in their order.
const (
	// PoweringOff lasts until the node is confirmed off.
	PoweringOff FenceStage = "PoweringOff"
	Evacuating  FenceStage = "Evacuating"
	// Evacuated says that no further guest will be evacuated. The node may be powered on.
	Evacuated FenceStage = "Evacuated"
	// Returned says that the node runs again and has removed its stale copies. It takes no guests yet.
	Returned FenceStage = "Returned"
)

// Fence is the record of a hypervisor's fencing. Each step is recorded before it is taken.
type Fence struct {
	Stage FenceStage `json:"stage,omitempty"`
	// Manual says that a person has asked for the fencing, and DeclaredOff that the person has said that the node is off.
	Manual      bool `json:"manual,omitempty"`
	DeclaredOff bool `json:"declaredOff,omitempty"`
	// PowerCut says that the BMC has been asked to power the node off. From then on, no brake cancels the fencing.
	PowerCut bool `json:"powerCut,omitempty"`
	// ConfirmedOff is when the node was last confirmed off. It outlasts the fencing, for the limit an hour.
	ConfirmedOff time.Time `json:"confirmedOff,omitzero"`
	// AvailableSince is when the node's pods had last become available before the fencing. Another value shows that the node is back.
	AvailableSince time.Time `json:"availableSince,omitzero"`
	// Guests has an entry for each guest that was on the node, by ID.
	Guests map[string]Evacuation `json:"guests,omitempty"`
	// Problem says what keeps the fencing at its stage.
	Problem string `json:"problem,omitempty"`

	// FenceRequest and UnfenceRequest are the last processed values of the two annotations. Refusal says why the later one was refused.
	FenceRequest   string `json:"fenceRequest,omitempty"`
	UnfenceRequest string `json:"unfenceRequest,omitempty"`
	Refusal        string `json:"refusal,omitempty"`
}

// Evacuation is the record of one guest. Unless Left is set, its evacuation has been requested, or is about to be.
type Evacuation struct {
	Name string `json:"name"`
	// After is the ID of the guest's newest migration before the request. A later migration shows that the request has arrived.
	After int `json:"after,omitempty"`
	// Destinations has the hosts that windlass has chosen, the last for the present request. It is empty if the scheduler chooses.
	Destinations []string `json:"destinations,omitempty"`
	// Left says why the guest stays on the node.
	Left string `json:"left,omitempty"`
}
