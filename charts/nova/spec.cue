package nova

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "yaook.cloud", name: "NovaDeployment", singleton: true, maxNameLength: 24}

// Nova, OpenStack's compute service, with Placement. Write access to this resource amounts to root on the hypervisors.
#Spec: {
	common.#Service

	// The Keystone in which Nova and Placement get their users and their endpoints.
	keystoneRef!: common.#KeystoneReference
	// The MariaDB servers.
	database: {
		// For flavors, key pairs and the map of the cells.
		api: common.#ServiceDatabase
		// For the guests that found no host.
		cell0: common.#ServiceDatabase
		// For all other guests.
		cell1: common.#ServiceDatabase
		// For Placement.
		placement: common.#ServiceDatabase
	}
	// The RabbitMQ servers.
	messageQueue: {
		// For the control plane and the hypervisors.
		cell1: common.#MessageQueue
	}
	// The cache servers.
	memcached: common.#Memcached
	// The API servers.
	api!: {
		common.#WSGIAPI

		// Requests and limits, by container.
		resources?: {
			common.#TerminatorResources

			// uWSGI and Nova's workers.
			"nova-api"?: common.#Resources
		}
	}
	// Placement's API servers.
	placement!: {
		common.#WSGIAPI

		// Requests and limits, by container.
		resources?: {
			common.#TerminatorResources

			// uWSGI and Placement's workers.
			placement?: common.#Resources
		}
	}
	// The noVNC proxy, through which browsers reach the guests' screens.
	vnc!: {
		common.#API

		// List it in Keystone's catalog.
		publishEndpoint: *true | bool @unused("clients get a console's URL from Nova")
		// Requests and limits, by container.
		resources?: {
			common.#TerminatorResources

			// The proxy.
			"nova-novncproxy"?: common.#Resources
		}
	}
	// The metadata service, which Neutron's agents query on behalf of the guests.
	metadata: {
		common.#Worker

		// Worker processes in each pod.
		wsgiProcesses: *2 | int & >=1 & <=256 @unconfirmed()
		// Requests and limits, by container.
		resources?: {
			// uWSGI and Nova's workers.
			"nova-metadata"?: common.#Resources
			// TLS for the agents.
			"ssl-terminator"?: common.#Resources
			// Reloads renewed certificates.
			"service-reload"?: common.#Resources
		}
	}
	// The conductor, which accesses the database for the hypervisors, and coordinates builds and migrations.
	conductor: {
		common.#Worker

		// Requests and limits, by container.
		resources?: {
			// The conductor.
			"nova-conductor"?: common.#Resources
		}
	}
	// Chooses each guest's hypervisor. One more pod with these settings adds new hypervisors to the cell.
	scheduler: {
		common.#Worker

		// Requests and limits, by container.
		resources?: {
			// The scheduler.
			"nova-scheduler"?: common.#Resources
			// Adds new hypervisors to the cell.
			"nova-host-discovery"?: common.#Resources @new()
		}
	}
	// The hypervisors, which are the nodes with the label compute.yaook.cloud/hypervisor.
	compute?: {
		common.#HypervisorPods

		// Settings for some nodes. All that match a node are merged, and must agree.
		configTemplates?: [...{
			common.#NodeSelection
			common.#HypervisorSettings
		}]
	}
	// How a hypervisor is drained, and what happens when it is lost.
	eviction: {
		common.#Fencing

		// Guests that leave one hypervisor at a time in a drain.
		maxParallelMigrations: *2 | int & >=1 & <=1000
		// Seconds for which a guest's volumes are locked.
		volumeLockDurationSeconds?: int @unused("Nova guards a guest's volumes while that migrates")
		// Mark a dead node in NetBox.
		netboxSetFailed: *false | bool @unused("windlass does not use NetBox")
		// Powers a dead node off through Ironic.
		ironicNodeShutdown?: _ @unused("windlass powers a node off through the BMC in eviction.bmcs")
	}
	// The removal of deleted rows.
	databaseCleanup: {
		common.#DatabaseCleanup

		// Also remove the actions of guests that still exist.
		clearAllEvents: *false | bool @unused("a guest's actions go with the guest")
		// Also remove their migrations' actions.
		clearOnlyMigrationEvents: *false | bool @unused("a guest's actions go with the guest")
	}
	// The removal of allocations in Placement that no guest and no migration holds.
	placementCleanup?: {
		// When to do it, in cron's format and UTC.
		schedule!: common.#Cron
	}
	// Options for the control plane's nova.conf, by section. A change rolls its pods, and no hypervisor's.
	novaConfig?: common.#Config
	// Options for that file whose values are in Secrets.
	novaSecrets?: [...common.#ConfigSecret]
	// Options for placement.conf, by section.
	placementConfig?: common.#Config @unconfirmed()
	// Options for that file whose values are in Secrets.
	placementSecrets?: [...common.#ConfigSecret] @unconfirmed()
	// Policy rules that replace Placement's own, by rule name.
	placementPolicy?: {[string]: string} @unconfirmed()
	// Requests and limits, by Job container.
	jobResources?: {
		// Checks Nova's policy.
		"nova-policy-check-job"?: common.#Resources
		// Checks Placement's policy.
		"placement-policy-check-job"?: common.#Resources
		// Checks that Nova's upgrade can start.
		"nova-upgrade-check-job"?: common.#Resources
		// Checks that Placement's upgrade can start.
		"placement-upgrade-check-job"?: common.#Resources
		// Creates Placement's schema.
		"placement-db-sync-job"?: common.#Resources
		// Migrates it.
		"placement-db-upgrade-pre-job"?: common.#Resources
		// Migrates its data once no old pod is left.
		"placement-db-upgrade-post-job"?: common.#Resources
		// Creates the API's schema.
		"nova-api-db-sync-job"?: common.#Resources
		// Migrates it.
		"nova-api-db-upgrade-pre-job"?: common.#Resources
		// Tells the API where the cells are.
		"nova-map-cells-job"?: common.#Resources
		// Creates the cells' schemas.
		"nova-db-sync-job"?: common.#Resources
		// Migrates them.
		"nova-db-upgrade-pre-job"?: common.#Resources
		// Migrates their data once no old pod is left.
		"nova-db-upgrade-post-job"?: common.#Resources
		// Removes deleted rows.
		"nova-db-cleanup-cronjob"?: common.#Resources
		// Removes orphaned allocations.
		"placement-cleanup-cronjob"?: common.#Resources
	} @unconfirmed()
} @yaook()
