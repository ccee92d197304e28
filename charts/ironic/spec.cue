package ironic

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "yaook.cloud", name: "IronicDeployment", singleton: true, maxNameLength: 30}

// Ironic, OpenStack's bare-metal service, for servers with IPMI or Redfish.
#Spec: {
	common.#OpenStackService

	// The API servers.
	api!: {
		common.#WSGIAPI

		// Requests and limits, by container.
		resources?: {
			common.#TerminatorResources

			// uWSGI and Ironic's workers.
			"ironic-api"?: common.#Resources
		}
	}
	// The conductors, which control the servers' BMCs, and serve the files that the servers boot from.
	conductor: {
		common.#Worker

		// Port on each conductor's node at which servers and BMCs fetch their boot files. When left out, they must be able to reach the
		// pod's own address.
		hostPort?: common.#Port @new()
		// Seconds in which a pod that stops may finish its work on servers.
		terminationGracePeriod: *600 | int & >=90 & <=86400 @new()
		// Requests and limits, by container.
		resources?: {
			// The conductor.
			"ironic-conductor"?: common.#Resources
			// The HTTP server of the boot files.
			"boot-files"?: common.#Resources @new()
		}
	}
	// The RabbitMQ server.
	messageQueue: common.#MessageQueue
	// Options for ironic.conf, by section. A change rolls all pods.
	ironicConfig?: common.#Config
	// Options for ironic.conf whose values are in Secrets. A changed value rolls all pods.
	ironicSecrets?: [...common.#ConfigSecret]
	// Requests and limits, by Job container.
	jobResources?: {
		// Creates the schema.
		"ironic-db-sync-job"?: common.#Resources
		// Checks the policy.
		"ironic-policy-check-job"?: common.#Resources
		// Checks that an upgrade can start.
		"ironic-upgrade-check-job"?: common.#Resources
		// Migrates the schema.
		"ironic-db-upgrade-pre-job"?: common.#Resources
		// Migrates the data once no pod is pinned to the old release.
		"ironic-db-upgrade-post-job"?: common.#Resources
	}
} @unconfirmed()
