package gnocchi

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "yaook.cloud", name: "GnocchiDeployment", singleton: true, maxNameLength: 30}

// Gnocchi, the time series database of OpenStack's metering. It keeps measures on a volume, in Ceph or in S3.
#Spec: {
	common.#OpenStackService

	// The API servers.
	api!: {
		common.#WSGIAPI

		// Requests and limits, by container.
		resources?: {
			common.#TerminatorResources

			// uWSGI and Gnocchi's workers.
			"gnocchi-api"?: common.#Resources
		}
	}
	// Aggregates the measures that the API has received.
	metricd: {
		common.#Worker

		// Requests and limits, by container.
		resources?: {
			// The daemon and its workers.
			"gnocchi-metricd"?: common.#Resources
		}
	}
	// Where the measures are kept. The database's backups do not include them.
	backends!: {
		// On a claim that outlives the resource.
		file?: {
			// Size of the volume. It can grow where the StorageClass allows, and never shrinks.
			storageSize: *"8Gi" | common.#Quantity @format(size)
			// StorageClass of the volume. The cluster's default when left out.
			storageClassName?: common.#ObjectName
			// ReadWriteOnce allows one API pod and one metricd pod, which then share a node. It cannot be changed.
			accessMode: *"ReadWriteMany" | "ReadWriteOnce"
		} @new()
		// In a Ceph pool.
		ceph?: {
			common.#CephClient

			// The pool.
			keyringPoolname!: common.#CephName
		}
		// In the buckets PREFIX-aggregates and PREFIX-measure, which Gnocchi creates.
		s3?: {
			// URL of the store. Add its CA to caCertificates.
			endpoint!: string & =~"^https://([-A-Za-z0-9.]+|\\[[0-9A-Fa-f:]+\\])(:[0-9]+)?/?$" @hint("Give an HTTPS URL without a path, such as https://s3.example.org.")
			// Secret with the keys access and secret.
			credentialRef!: common.#Reference
			// Start of the buckets' names.
			bucketPrefix: *"gnocchi" | string & =~"^[a-z0-9][-a-z0-9]{0,25}$" @hint("Use up to 26 lower-case letters, digits and '-'.")
			// Region of the buckets. The store's default when left out.
			region?: string & =~"^[-A-Za-z0-9_]+$" @hint("Use letters, digits, '-' and '_'.")
		}
	} @oneOf(file, ceph, s3)
	// Options for gnocchi.conf, by section. A change rolls all pods.
	gnocchiConfig?: common.#Config
	// Options for gnocchi.conf whose values are in Secrets. A changed value rolls all pods.
	gnocchiSecrets?: [...common.#ConfigSecret]
	// Requests and limits, by Job container.
	jobResources?: {
		// Creates the schema, and prepares the storage.
		"gnocchi-db-sync-job"?: common.#Resources
		// Checks the policy.
		"gnocchi-policy-check-job"?: common.#Resources
		// Checks that the new release can read the storage.
		"gnocchi-upgrade-check-job"?: common.#Resources
		// Migrates the schema and the storage while metricd is stopped.
		"gnocchi-db-upgrade-pre-job"?: common.#Resources
		// Would finish an upgrade once the new release runs.
		"gnocchi-db-upgrade-post-job"?: common.#Resources @unused("Gnocchi's upgrade is complete before its pods start again")
	}
} @unconfirmed()
