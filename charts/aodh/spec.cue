package aodh

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "yaook.cloud", name: "AodhDeployment", singleton: true, maxNameLength: 30}

// Aodh, OpenStack's alarms on Gnocchi's metrics and on Ceilometer's events.
#Spec: {
	common.#OpenStackService

	// The API servers.
	api!: {
		common.#WSGIAPI

		// Requests and limits, by container.
		resources?: {
			common.#TerminatorResources

			// uWSGI and Aodh's workers.
			"aodh-api"?: common.#Resources
		}
	}
	// Compares the metrics with the alarms' thresholds.
	evaluator: {
		common.#Worker

		// Requests and limits, by container.
		resources?: {
			// The evaluator.
			"aodh-evaluator"?: common.#Resources
		}
	}
	// Matches Ceilometer's events with the event alarms. With no replica, Ceilometer sends no events.
	listener: {
		common.#Worker

		// Requests and limits, by container.
		resources?: {
			// The listener.
			"aodh-listener"?: common.#Resources
		}
	}
	// Calls the URLs that tenants have given their alarms. It calls only public addresses that are not the cluster's.
	notifier: {
		common.#Workload

		// Number of pods. With none, the calls would fill the broker.
		replicas: *3 | int & >=1 & <=1000
		// Further networks that the URLs may lead to, such as those of floating IPs or of the ingress. Every tenant can then make
		// the notifier send a request there.
		allowedNetworks?: [...common.#Prefix]
		// Public networks that the URLs must not lead to, such as that of the nodes. They take precedence over allowedNetworks.
		deniedNetworks?: [...common.#Prefix]
		// Requests and limits, by container.
		resources?: {
			// The notifier.
			"aodh-notifier"?: common.#Resources
		}
	}
	// The RabbitMQ server.
	messageQueue: common.#MessageQueue
	// The removal of the alarms' old history.
	databaseCleanup: common.#DatabaseCleanup
	// Options for aodh.conf, by section. A change rolls all pods.
	aodhConfig?: common.#Config
	// Options for aodh.conf whose values are in Secrets. A changed value rolls all pods.
	aodhSecrets?: [...common.#ConfigSecret]
	// Requests and limits, by Job container.
	jobResources?: {
		// Creates the schema.
		"aodh-db-sync-job"?: common.#Resources
		// Checks the policy.
		"aodh-policy-check-job"?: common.#Resources
		// Checks that an upgrade can start.
		"aodh-upgrade-check-job"?: common.#Resources
		// Migrates the schema while all pods are stopped.
		"aodh-db-upgrade-pre-job"?: common.#Resources
		// Would finish an upgrade once the new release runs.
		"aodh-db-upgrade-post-job"?: common.#Resources @unused("Aodh's upgrade is complete before its pods start again")
		// The expirer, which removes old history.
		"aodh-db-cleanup-cronjob"?: common.#Resources
	}
} @new()
