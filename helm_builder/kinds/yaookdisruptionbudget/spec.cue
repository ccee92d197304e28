package yaookdisruptionbudget

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "yaook.cloud", name: "YaookDisruptionBudget", maxNameLength: 63}

// How many of a group of nodes may restart or be drained at a time. A node may be in one budget, and the nodes that are
// in none go one at a time.
#Spec: {
	common.#NodeSelection

	// Number of nodes, or a share such as "10%", which is rounded down but is at least one node. 0 stops all restarts and drains.
	maxUnavailable: *1 | int | string
	// Do not restart or remove any node automatically. The resources that are due get a label, and a person approves each.
	preventDeletion: *false | bool
	// Migrate running guests cold too, which reboots them.
	disruptiveMaintenance: *false | bool
	// Drain a node for as long as it is cordoned.
	drainOnCordon: *false | bool @new()
	// Number of empty hypervisors, or a share such as "10%", to keep disabled. One is enabled for each node that is fenced or drained.
	spareNodes?: int | string @unconfirmed()
} @yaook()
