package aodh

import "github.com/windlass-operator/windlass/helm_builder/common/oslo"

input: oslo.Input

secretInputs: oslo.SecretInputs

files: "aodh.conf": (oslo.Service & {name: "aodh", from: input, logins: ["service_credentials"]}).file & {
	owned: {
		api: auth_mode:              "keystone"
		listener: event_alarm_topic: "alarm.all"
	}
	defaults: {
		service_credentials: {interface: input.identity.interface, region_name: input.region}
		// files/notifier.py writes this file, with the public CAs and the service's own.
		DEFAULT: rest_notifier_ca_bundle_certificate_path: "/tmp/notifier-ca-bundle.crt"
		// Each tenant's alarms cost the evaluators time, and Aodh has no limit of its own.
		api: {project_alarm_quota: 1000, alarm_max_actions: 20}
	}
	refused: {
		"api.paste_config":                    "another pipeline could leave out Keystone's check"
		"database.alarm_history_time_to_live": "it follows databaseCleanup.deletionTimeRange"
	}
}
