package neutron

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "yaook.cloud", name: "NeutronDeployment", singleton: true, maxNameLength: 30}

// Neutron, OpenStack's networking, with OVN. Write access to this resource amounts to root on the nodes that run its
// agents.
#Spec: {
	common.#OpenStackService

	// The API servers.
	api!: {
		common.#WSGIAPI

		// Requests and limits, by container.
		resources?: {
			common.#TerminatorResources

			// uWSGI and Neutron's workers.
			"neutron-api"?: common.#Resources
		}
	}
	// Runs the periodic tasks of Neutron's plugins.
	periodicWorkers: {
		common.#Workload

		// Number of pods.
		replicas: *1 | int & >=0 & <=1000
		// Requests and limits, by container.
		resources?: {
			// The workers.
			"neutron-periodic-workers"?: common.#Resources
		}
	} @new()
	// Repairs what differs between Neutron's database and OVN's. One pod works at a time.
	maintenanceWorker: {
		common.#Workload

		// Number of pods.
		replicas: *1 | int & >=0 & <=1000
		// Requests and limits, by container.
		resources?: {
			// The worker.
			"neutron-ovn-maintenance-worker"?: common.#Resources
		}
	} @new()
	// The RabbitMQ server. With OVN it carries only notifications.
	messageQueue: common.#MessageQueue
	// The NovaDeployment whose metadata service the guests get. Without one there are no metadata agents.
	novaRef?: common.#Reference
	// MTU of the network that carries the tunnels, and of the physical networks. 1500 when left out. Tenant networks get 58 bytes
	// less, or 78 over IPv6. Existing networks keep their MTU.
	mtu?: common.#MTU @new()
	// Name servers for the guests of a subnet that has none of its own. Without any, such guests get no name server.
	dnsServers?: [...#Address] @new()
	// The back end.
	setup: {
		// OVN, the only supported back end.
		ovn: {
			// The northbound database, in which Neutron stores the logical network.
			northboundOVSDB: common.#OVSDB
			// The southbound database, from which the nodes read their flows.
			southboundOVSDB: {
				common.#OVSDB

				// The relays through which the nodes connect. When left out, there are as many as the database has members.
				ovnRelay?: common.#OVNRelay
			}
			// ovn-northd, which translates the northbound database into the southbound one. One pod is active at a time.
			northd: {
				common.#Worker

				// Number of threads that compute flows.
				threads: *1 | int & >=1 & <=256
				// Milliseconds of inactivity after which ovn-northd probes a database connection.
				remoteInactivityProbeMs: *60000 | common.#Milliseconds
				// Requests and limits, by container.
				resources?: {
					// ovn-northd.
					northd?: common.#Resources
				}
			}
			// The agents on each hypervisor and network node.
			controller: {
				common.#ChassisPods

				// Settings for some nodes. All that match a node are merged, and must agree.
				configTemplates?: [...{
					common.#NodeSelection
					common.#ChassisSettings
				}]
			}
		}
	}
	// Options for neutron.conf, by section. A change rolls the API and the workers.
	neutronConfig?: common.#Config
	// Options of the ML2 plugin, by section. They go into the same file.
	neutronML2Config?: common.#Config
	// Options for neutron.conf whose values are in Secrets.
	neutronSecrets?: [...common.#ConfigSecret]
	// Requests and limits, by Job container.
	jobResources?: {
		// Creates the schema.
		"neutron-db-sync-job"?: common.#Resources
		// Checks the policy.
		"neutron-policy-check-job"?: common.#Resources @new()
		// Checks that an upgrade can start.
		"neutron-upgrade-check-job"?: common.#Resources @new()
		// Checks that the old release can run on the new schema.
		"neutron-migration-check-job"?: common.#Resources @new()
		// Expands the schema.
		"neutron-db-upgrade-pre-job"?: common.#Resources
		// Would finish an upgrade once the new release runs.
		"neutron-db-upgrade-post-job"?: common.#Resources @unused("no supported release contracts the schema")
		// Stores northd's settings in the northbound database.
		"neutron-northd-options-job"?: common.#Resources @new()
	}
} @yaook()

#Address: string @format(ip)
