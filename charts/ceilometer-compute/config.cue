package metering

import "github.com/windlass-operator/windlass/helm_builder/common/oslo"

input: {
	release!:       string
	node!:          string
	topic!:         string
	notifications!: oslo.#QueueInput
}

secretInputs: oslo.SecretInputs

let messaging = oslo.Messaging & {from: input.notifications, release: input.release}

files: "ceilometer.conf": {
	owned: {
		messaging.owned

		DEFAULT: {
			host:             input.node
			transport_url:    messaging.url
			control_exchange: "ceilometer"
			libvirt_uri:      "qemu+unix:///system?socket=/run/libvirt/libvirt-sock-ro"
		}
		oslo_messaging_notifications: topics: [input.topic]
		// The other methods ask Nova, for which the node has no login.
		compute: instance_discovery_method: "libvirt_metadata"
	}
	defaults: {
		DEFAULT: use_stderr:         true
		polling: cfg_file:           "/etc/ceilometer/polling.json"
		publisher: telemetry_secret: ""
	}
	refused: "polling.identity_name_discovery": "the node has no login in Keystone"
}
