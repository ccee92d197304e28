package common

import (
	"encoding/json"
	"strings"
)

#AMQPName: string & =~"^[A-Za-z0-9_][-A-Za-z0-9_.]*$" & strings.MaxRunes(100) @hint("Use up to 100 letters, digits, '_', '-' and '.'.")

#VirtualHost: string & =~"^(/|/?[A-Za-z0-9_][-A-Za-z0-9_.]{0,99})$" @hint("Use '/', or up to 100 letters, digits, '_', '-' and '.'.")

#Broker: {
	#Workload

	// Number of brokers, each with a replica of every quorum queue. It changes one member at a time, both ways.
	replicas: *1 | int & >=1 & <=7
	// Size of each member's volume. It can grow where the StorageClass allows, and never shrinks.
	storageSize: *"8Gi" | #Quantity @format(size)
	// StorageClass of the volumes. The cluster's default when left out. Fixed once a volume exists.
	storageClassName?: #ObjectName
	// Serve Prometheus metrics over TLS, on each pod's port 15691, and make a monitor for them.
	enableExporter: *true | bool
	// The NetworkPolicies, which admit only the server's clients.
	networkPolicy?: #NetworkPolicy @new()
	// Count the brokers as healthy while a node is down.
	tolerateNodeDown: *false | bool @unused("a cluster with a majority always counts as available")
	// Requests and limits, by container.
	resources?: {
		// The broker. It blocks publishers at 60% of its memory limit.
		rabbitmq?: #Resources
		// Checks a new image before any broker gets it, in a Job.
		"release-check"?: #Resources @new()
	}
}

#MessageQueue: {
	#Broker

	// An existing AMQPServer, on which the service gets a virtual host and a user. The other fields are then refused.
	serverRef?: #Reference @new()
}

// Where a node sends notifications. The node gets a login of its own there.
#NotificationsDestination: {
	// The AMQPServer.
	server!: #ObjectName
	// The virtual host on it.
	virtualHost!: #VirtualHost
	// The topic that is read.
	topic!: #AMQPName
}

// For the rules.cue of a service with a #MessageQueue.
#MessageQueueRules: Q={
	messageQueue!: _
	at: *["spec", "messageQueue"] | [...string]

	let shared = messageQueue.serverRef != _|_

	findings: [
		if !shared for f in (#QuorumRule & {replicas: messageQueue.replicas, at: [for part in Q.at {part}, "replicas"]}).findings {f},
		if shared for name, value in messageQueue if name != "serverRef" && name != "tolerateNodeDown"
		if [if #Broker[name] != _|_ {json.Marshal(#Broker[name])}, ""][0] != json.Marshal(value) {
			severity: "error"
			path: [for part in at {part}, name]
			cause:  "has no effect with serverRef"
			remedy: "Set it on the AMQPServer \(messageQueue.serverRef.name)."
		},
	]
}
