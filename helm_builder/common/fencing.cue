package common

// How a lost hypervisor is powered off, and its guests are evacuated.
#Fencing: {
	// The BMCs of the hypervisors, by the name of the Node. A node without a BMC is evacuated only on your word that it is off.
	bmcs?: {[string]: #BMC} @new()
	// Also evacuate the guests whose disks are on the node. They are rebuilt from their images, and the data on those disks is lost.
	rebuildLocalDisks?: bool @new()
	// Fencing without a person.
	manager: {
		// Fence a lost node that has a BMC. On when left out.
		enabled?: bool
		// Seconds for which Kubernetes, Nova and OVN must all have lost a node.
		lostSeconds: *120 | int & >=10 & <=86400 @new()
		// With more unreachable hypervisors than this, or more than half of all, none is fenced. A single lost node never trips this limit.
		maxLostNodes: *2 | int & >=1 & <=100000 @new()
		// Nodes that are fenced in an hour.
		max_per_hour: *5 | int & >=0 & <=100000
		// Seconds between two checks while a node is unreachable.
		interval: *15 | int & >=1 & <=3600
		// Delete a fenced node.
		deleteNode: *true | bool @unused("a fenced node stays, so that it can remove its copies of the evacuated guests")
	}
}

#BMC: {
	// ipmi://HOST[:PORT] for IPMI 2.0, or redfish://HOST[:PORT][/PATH] for Redfish over HTTPS. PATH names the system, if the BMC has several.
	address!: string & =~"^(ipmi://([A-Za-z0-9][-A-Za-z0-9.]*|\\[[0-9A-Fa-f:.]+\\])(:[0-9]{1,5})?|redfish://([A-Za-z0-9][-A-Za-z0-9.]*|\\[[0-9A-Fa-f:.]+\\])(:[0-9]{1,5})?(/[-A-Za-z0-9._~/]*)?)$" @hint("Give ipmi://HOST, or redfish://HOST/redfish/v1/Systems/ID. An IPv6 address goes in brackets.")
	// Secret with the keys username and password. Redfish also needs ca.crt, with the BMC's own certificate or its CA.
	secretName!: #ObjectName
}
