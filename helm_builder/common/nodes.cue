package common

#NodeSelection: {
	// The nodes that this is for. One selector that matches is enough, and an empty list matches no node.
	nodeSelectors!: [...{
		// Labels that a node must all have. Every node matches when there are none.
		matchLabels: {[string]: string} @format(labels)
	}]
}
