package compute

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "compute.yaook.cloud", name: "NovaComputeNode", perNode: true, maxNameLength: 63}

// libvirt and nova-compute on the node with the same name. The NovaDeployment creates this resource and reverts edits.
// Write access to it amounts to root on that node.
#Spec: {
	common.#HypervisorSettings
	common.#HypervisorPods
	common.#Images

	// OpenStack release to run.
	targetRelease!: string
	// Region in the service catalog.
	region!: {
		// Its name.
		name!: common.#RegionName
	}
	// The Keystone in which the node gets its user.
	keystoneRef!: common.#KeystoneReference
	// Counts the rotations of Nova's passwords. The node gets new logins when the number rises.
	passwordGeneration: *0 | int & >=0 & <=999999
	// Nova's queues, for which the node gets a login.
	queue!: {
		// The AMQPServer.
		server!: common.#ObjectName
		// The virtual host on it.
		virtualHost!: common.#VirtualHost
	}
	// Ceilometer's queues, if the namespace has a Ceilometer.
	notifications?: common.#NotificationsDestination
	// Host name and port of the noVNC proxy's public side.
	console!: {
		// The host name.
		fqdn!: common.#Hostname
		// The port.
		port!: common.#Port
	}
	// The node's addresses. Consoles use the first, and so do migrations unless they have an address of their own.
	nodeAddresses!: [...#Address]
	// The address at which the node receives migrations, from the Node's annotation windlass.dev/migration-address.
	migrationAddress?: #Address
} @new()

#Address: string @format(ip)
