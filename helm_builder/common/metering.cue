package common

// Settings that can differ between the hypervisors' metering agents. They have no defaults, because several templates are merged.
#MeteringSettings: {
	// What to measure of each guest, as the names of Ceilometer's pollsters. CPU, memory, power state, and the traffic of disks and
	// ports when left out.
	meters?: [...#Meter] @new()
	// Options for the agent's ceilometer.conf, by section. A change restarts the agent.
	ceilometerComputeConfig?: #Config @unconfirmed()
}

// Pod settings that the metering agents of all hypervisors share.
#MeteringPods: {
	// PriorityClass of the pods. system-node-critical when left out.
	priorityClassName?: #ObjectName @new()
	// Volumes for the agent.
	extraVolumes?: [...#ExtraVolume] @uniqueBy(name, mountPath) @new()
	// Requests and limits, by container.
	resources?: {
		// The agent.
		"ceilometer-compute"?: #Resources @unconfirmed()
	}
}

#Meter: string & =~"^[a-z*][-a-z0-9_.*]{0,99}$" @hint("Give the name of a pollster, such as cpu, or a pattern such as disk.*.")

#PollingInterval: int & >=1 & <=86400
