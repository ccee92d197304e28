package nodespec

// Fencing is a common.#Fencing block.
type Fencing struct {
	// BMCs is keyed by node name.
	BMCs              map[string]BMC `json:"bmcs"`
	RebuildLocalDisks bool           `json:"rebuildLocalDisks"`
	Manager           FencingManager `json:"manager"`
}

// BMC names a node's baseboard management controller.
type BMC struct {
	Address    string `json:"address"`
	SecretName string `json:"secretName"`
}

// FencingManager has the settings for fencing without a person.
type FencingManager struct {
	// Enabled is on if it is nil.
	Enabled         *bool `json:"enabled"`
	LostSeconds     int   `json:"lostSeconds"`
	MaxLostNodes    int   `json:"maxLostNodes"`
	MaxPerHour      int   `json:"max_per_hour"`
	IntervalSeconds int   `json:"interval"`
}
