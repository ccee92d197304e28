package common

#Kind: {
	group!: string
	name!:  string
	// A namespace holds at most one, because its objects have fixed names.
	singleton: *false | bool
	// It has no namespace. Only the operator's own chart may say so.
	cluster: *false | bool
	// It runs tests and reports on them in its status. Nothing of it outlives the resource.
	task: *false | bool
	// A NodeSet makes one for each node, and says when its pods may restart.
	perNode: *false | bool
	// Leaves room for the suffixes in the names of the resource's objects.
	maxNameLength!: int
}

// What a kind's rules give, beyond the constraints on single fields.
#Finding: {
	severity!: "error" | "warning"
	path!: [...string]
	cause!: string
	remedy: *"" | string
}

// Connections of a service to its database. The defaults also go into its config.
#Pool: {
	max_pool_size: 5
	max_overflow:  5
}

#MaxConnections: 500
