package keystone

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "yaook.cloud", name: "KeystoneDeployment", singleton: true, maxNameLength: 30}

// Keystone, OpenStack's identity service, with a database and a cache of its own.
#Spec: {
	common.#Service

	// The API servers.
	api!: {
		common.#API

		// Worker processes in each pod. Each serves one request at a time.
		wsgiProcesses: *4 | int & >=1 & <=256
		// Requests and limits, by container.
		resources?: {
			common.#TerminatorResources

			// Apache and Keystone's workers.
			keystone?: common.#Resources
		}
	}
	// The MariaDB server.
	database: common.#ServiceDatabase
	// The cache servers.
	memcached: common.#Memcached
	// Announce changes, such as a deleted project, on a broker. Barbican's listener then deletes that project's secrets.
	notifications?: {
		// The AMQPServer. Barbican's own is RESOURCE-barbican.
		serverRef!: common.#Reference
		// Virtual host of the listeners. On a shared server, Barbican's is RESOURCE-barbican.
		virtualHost: *"/" | common.#VirtualHost
	} @new()
	// The removal of trusts that are deleted or have expired.
	databaseCleanup: {
		// When to remove them, in cron's format and UTC. It does not run during an upgrade.
		schedule: *"0 0 * * *" | common.#Cron
	} @new()
	// Options for keystone.conf, by section. A change rolls the API.
	keystoneConfig?: common.#Config
	// Options for keystone.conf whose values are in Secrets. A changed value rolls the API.
	keystoneSecrets?: [...common.#ConfigSecret]
	// When to rotate the token keys, in cron's format and UTC. Old keys stay until their last token has expired.
	keyRotationSchedule: *"0 0 * * *" | common.#Cron
	// When to rotate the keys that encrypt stored credentials, in cron's format and UTC. Only on request when left
	// out, because a database backup is readable only with the keys of its time.
	credentialKeyRotationSchedule?: common.#Cron @new()
	// Files for /etc/keystone-extra. Apache reads keystone-api-vhost.conf there as part of the virtual host. A
	// changed file rolls the API.
	extraProjected?: common.#Projected
	// Requests and limits, by Job container.
	jobResources?: {
		// Creates the schema.
		"keystone-db-sync-job"?: common.#Resources @unconfirmed()
		// Creates the administrator and the catalog entry.
		"keystone-bootstrap-job"?: common.#Resources @new()
		// Checks the policy.
		"keystone-policy-check-job"?: common.#Resources @new()
		// Checks that an upgrade can start.
		"keystone-upgrade-check-job"?: common.#Resources @new()
		// Expands the schema before the new release rolls out.
		"keystone-db-upgrade-pre-job"?: common.#Resources @unconfirmed()
		// Contracts the schema once the old release is gone.
		"keystone-db-upgrade-post-job"?: common.#Resources @unconfirmed()
		// Encrypts stored credentials with the newest key.
		"keystone-credential-migrate-job"?: common.#Resources @new()
		// Removes trusts.
		"keystone-db-cleanup-cronjob"?: common.#Resources @unconfirmed()
	}
} @yaook()
