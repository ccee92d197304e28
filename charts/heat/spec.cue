package heat

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "yaook.cloud", name: "HeatDeployment", singleton: true, maxNameLength: 30}

// Heat, OpenStack's orchestration service. The key to what it encrypts in its database outlives the resource.
#Spec: {
	common.#OpenStackService

	// The servers of Heat's own API.
	api!: {
		common.#WSGIAPI

		// Requests and limits, by container.
		resources?: {
			common.#TerminatorResources

			// uWSGI and Heat's workers.
			"heat-api"?: common.#Resources
		}
	}
	// The servers of the CloudFormation API, to which instances send their signals.
	apiCfn!: {
		common.#WSGIAPI

		// Requests and limits, by container.
		resources?: {
			common.#TerminatorResources

			// uWSGI and Heat's workers.
			"heat-api-cfn"?: common.#Resources
		}
	}
	// The engines, which do the work on stacks.
	engine: {
		common.#Worker

		// Seconds that a stopping engine gets for its work, and that an upgrade waits for stacks in progress before it
		// stops the engines. A change rolls all pods.
		drainSeconds: *300 | int & >=1 & <=86400 @new()
		// Requests and limits, by container.
		resources?: {
			// The engine's processes.
			"heat-engine"?: common.#Resources
		}
	}
	// The RabbitMQ server.
	messageQueue: common.#MessageQueue
	// The removal of deleted stacks.
	databaseCleanup: common.#DatabaseCleanup @new()
	// Options for heat.conf, by section. A change rolls all pods.
	heatConfig?: common.#Config
	// Options for heat.conf whose values are in Secrets. A changed value rolls all pods.
	heatSecrets?: [...common.#ConfigSecret]
	// Requests and limits, by Job container.
	jobResources?: {
		// Creates the schema.
		"heat-db-sync-job"?: common.#Resources
		// Checks the policy.
		"heat-policy-check-job"?: common.#Resources @new()
		// Checks that an upgrade can start.
		"heat-upgrade-check-job"?: common.#Resources @new()
		// Waits for the stacks in progress.
		"heat-upgrade-drain-job"?: common.#Resources @new()
		// Migrates the schema while all pods are stopped.
		"heat-db-upgrade-pre-job"?: common.#Resources
		// Removes the records of dead engines after an upgrade.
		"heat-db-upgrade-post-job"?: common.#Resources
		// Removes deleted stacks.
		"heat-db-cleanup-cronjob"?: common.#Resources
		// Removes the records of dead engines every hour.
		"heat-service-cleanup-cronjob"?: common.#Resources @new()
	}
} @unconfirmed()
