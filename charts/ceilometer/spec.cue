package ceilometer

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "yaook.cloud", name: "CeilometerDeployment", singleton: true, maxNameLength: 29}

// Ceilometer, which measures the use of the cloud and stores it in the namespace's Gnocchi. While this resource exists, the other
// services send notifications to it. Creating or deleting it therefore restarts their pods.
#Spec: {
	common.#ServiceWithoutAPI

	// The Keystone in which Ceilometer gets its user.
	keystoneRef!: common.#KeystoneReference
	// Region of the services.
	region: {
		// Name of the region.
		name: *"RegionOne" | common.#RegionName
		// Name of the parent region.
		parent?: common.#RegionName @unused("Ceilometer has no entry in the catalog")
	}
	// The RabbitMQ server, which takes the notifications of all services.
	messageQueue: common.#MessageQueue
	// Seconds between two measurements.
	pollingInterval: *300 | common.#PollingInterval @new()
	// Archive policy in Gnocchi for all new metrics. When left out, they keep one value for each five minutes, for 30 days.
	archivePolicy?: string & =~"^[-A-Za-z0-9_.]{1,255}$" @hint("Give the name of a policy, such as ceilometer-high-rate.") @new()
	// The central agent, which polls the APIs.
	central: {
		common.#Workload

		// Number of pods. Each polls everything.
		replicas: *1 | int & >=0 & <=1000
		// What to measure, as the names of Ceilometer's pollsters. The sizes of images, volumes, snapshots and backups, and the floating
		// IPs when left out.
		meters?: [...common.#Meter] @new()
		// Requests and limits, by container.
		resources?: {
			// The agent.
			"ceilometer-central"?: common.#Resources
		}
	}
	// The notification agent, which sends all measurements and events to Gnocchi.
	notification: {
		common.#Workload

		// Number of pods. With none, the notifications would fill the broker.
		replicas: *3 | int & >=1 & <=1000
		// Requests and limits, by container.
		resources?: {
			// The agent.
			"ceilometer-notification"?: common.#Resources
		}
	}
	// The agents on the hypervisors, which are the nodes with the label compute.yaook.cloud/hypervisor.
	ceilometerCompute?: {
		common.#MeteringPods

		// Settings for some nodes. All that match a node are merged, and must agree.
		configTemplates?: [...{
			common.#NodeSelection
			common.#MeteringSettings
		}]
	}
	// The NovaDeployment to listen to.
	novaRef?: common.#Reference @unused("the services of the namespace find Ceilometer by themselves")
	// The NeutronDeployment to listen to.
	neutronRef?: common.#Reference @unused("the services of the namespace find Ceilometer by themselves")
	// The CinderDeployment to listen to.
	cinderRef?: common.#Reference @unused("the services of the namespace find Ceilometer by themselves")
	// Options for the ceilometer.conf of the central and the notification agent, by section. A change rolls those pods.
	ceilometerConfig?: common.#Config
	// Options for that file whose values are in Secrets. A changed value rolls those pods.
	ceilometerSecrets?: [...common.#ConfigSecret]
	// Requests and limits, by Job container.
	jobResources?: {
		// Checks that an upgrade can start.
		"ceilometer-upgrade-check-job"?: common.#Resources
		// Creates the release's resource types in Gnocchi.
		"ceilometer-resource-types-job"?: common.#Resources
	}
} @unconfirmed()
