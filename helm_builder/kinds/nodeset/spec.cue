package nodeset

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "infra.yaook.cloud", name: "NodeSet", maxNameLength: 63}

// One resource of a per-node kind for each node that has a scheduling key. A service's chart makes it. Whoever may write
// one can run privileged pods on any node.
#Spec: {
	// The per-node kind. A namespace holds one NodeSet of each.
	kind!: string
	// A node with any one of these labels gets a resource.
	schedulingKeys!: [...string]
	// Another per-node kind, which is up on a node before this one comes, and stays until this one has left.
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
}
