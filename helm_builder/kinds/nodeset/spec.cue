package nodeset

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "infra.yaook.cloud", name: "NodeSet", maxNameLength: 63}

// Creates one resource of a per-node kind for each node that has a scheduling key. A service's chart creates the
// NodeSet. Write access to it allows running privileged pods on any node.
#Spec: {
	// The per-node kind. A namespace holds one NodeSet of each.
	kind!: string
	// A node with any one of these labels gets a resource.
	schedulingKeys!: [...string]
	// Another per-node kind that must be up on a node before this kind is created, and that stays until this kind is
	// removed.
	requires?: string
	// The part of the spec that all nodes share.
	template!: [string]: _
	// Parts of the spec for some nodes. All that match a node are merged.
	configTemplates?: [...{
		common.#NodeSelection

		// The fields to merge.
		settings: [string]: _
	}]
	// Guests that leave one node at a time.
	maxParallelMigrations: *2 | int & >=1 & <=1000
	// For a kind with guests. No node is fenced when left out.
	fencing?: common.#Fencing
}
