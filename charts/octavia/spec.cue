package octavia

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "yaook.cloud", name: "OctaviaDeployment", singleton: true, maxNameLength: 30}

// Octavia, OpenStack's load balancing, on the OVN of the namespace's Neutron.
#Spec: {
	common.#OpenStackService

	// The API servers.
	api!: {
		common.#WSGIAPI

		// Requests and limits, by container.
		resources?: {
			common.#TerminatorResources

			// uWSGI and Octavia's workers.
			"octavia-api"?: common.#Resources
			// Stores what the providers report.
			"octavia-driver-agent"?: common.#Resources @unconfirmed()
		}
	}
	// Removes deleted load balancers, and renews the certificates of amphorae.
	housekeeping: {
		common.#Workload

		// Number of pods.
		replicas: *1 | int & >=0 & <=1000
		// Requests and limits, by container.
		resources?: {
			// The service.
			"octavia-housekeeping"?: common.#Resources
		} @unconfirmed()
	}
	// Builds amphorae. It runs only with that provider.
	worker: {
		common.#Worker

		// Requests and limits, by container.
		resources?: {
			// The worker.
			"octavia-worker"?: common.#Resources
		} @unconfirmed()
	}
	// Takes the heartbeats of amphorae, and replaces those that fall silent. It runs only with that provider.
	health_manager: {
		common.#Worker

		// Requests and limits, by container.
		resources?: {
			// The manager.
			"octavia-health-manager"?: common.#Resources
		} @unconfirmed()
	}
	// The amphorae's network. With this block, amphora is the default provider; without, OVN is the only one.
	networking?: {
		// Addresses of the management network.
		managementSubnetCIDR?: common.#Prefix @unused("the management network, and the routes between it and the pods, are yours to make")
	}
	// The NeutronDeployment whose OVN the provider uses.
	neutronRef?: common.#Reference @unused("a namespace holds one Neutron, which is found without it")
	// The RabbitMQ server.
	messageQueue: common.#MessageQueue
	// Options for octavia.conf, by section. A change rolls all pods.
	octaviaConfig?: common.#Config
	// Options for octavia.conf whose values are in Secrets. A changed value rolls all pods.
	octaviaSecrets?: [...common.#ConfigSecret]
	// Requests and limits, by Job container.
	jobResources?: {
		// Creates the schema.
		"octavia-db-sync-job"?: common.#Resources
		// Checks the policy.
		"octavia-policy-check-job"?: common.#Resources @new()
		// Checks that an upgrade can start.
		"octavia-upgrade-check-job"?: common.#Resources @new()
		// Migrates the schema while all pods are stopped.
		"octavia-db-upgrade-pre-job"?: common.#Resources
		// Would finish an upgrade once the new release runs.
		"octavia-db-upgrade-post-job"?: common.#Resources @unused("Octavia's upgrade is complete before its pods start again")
	}
} @yaook()
