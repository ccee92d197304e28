package metering

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "compute.yaook.cloud", name: "CeilometerComputeNode", perNode: true, maxNameLength: 63}

// Ceilometer's agent on the hypervisor with the same name. The CeilometerDeployment creates this resource and reverts edits.
#Spec: {
	common.#MeteringSettings
	common.#MeteringPods
	common.#Images

	// OpenStack release to run.
	targetRelease!: string
	// Seconds between two measurements.
	pollingInterval: *300 | common.#PollingInterval
	// Counts the rotations of Ceilometer's passwords. The node gets a new login when the number rises.
	passwordGeneration: *0 | int & >=0 & <=999999
	// The queues of the notification agent.
	notifications!: common.#NotificationsDestination
} @new()
