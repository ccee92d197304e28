package ceilometer

import "github.com/windlass-operator/windlass/helm_builder/common/oslo"

input: {
	release!:      string
	region!:       string
	identity!:     oslo.#IdentityInput
	login!:        oslo.#LoginInput
	messageQueue!: oslo.#QueueInput
	// Aodh's queues, if the namespace has an Aodh.
	notifications?: oslo.#QueueInput
	// Only the notification agent sends to Aodh. The central agent sends to the notification agent.
	listens: *false | bool
}

secretInputs: oslo.SecretInputs

let messaging = oslo.Messaging & {from: input.messageQueue, release: input.release}

files: "ceilometer.conf": {
	owned: {
		messaging.owned

		DEFAULT: transport_url: messaging.url
		service_credentials: (oslo.Login & {identity: input.identity, login: input.login}).options
		oslo_messaging_notifications: topics: ["notifications"]
	}
	defaults: {
		DEFAULT: {
			use_stderr:              true
			pipeline_cfg_file:       "/etc/windlass/pipelines/pipeline.json"
			event_pipeline_cfg_file: "/etc/windlass/pipelines/event_pipeline.json"
		}
		polling: cfg_file: "/etc/windlass/polling/polling.json"
		notification: messaging_urls: [messaging.url]
		service_credentials: {interface: input.identity.interface, region_name: input.region}
		service_types: cinder: "block-storage"
		// No service checks the signatures, and the secret's default is public.
		publisher: telemetry_secret: ""
	}
	if input.listens && input.notifications != _|_ {
		owned: oslo_messaging_notifications: transport_url: (oslo.Messaging & {from: input.notifications, release: input.release}).url
	}
	open: (oslo.Open & {sections: ["service_credentials", "gnocchi"]}).patterns
}
