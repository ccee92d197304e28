package amqpuser

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "infra.yaook.cloud", name: "AMQPUser", maxNameLength: 63}

// A login on an AMQPServer, with every right in one virtual host. Deleting it removes the login and no data.
#Spec: {
	// Name of the login.
	user!: common.#AMQPName
	// The AMQPServer.
	serverRef!: common.#Reference
	// Where the password is. You make the Secret, and a changed value is picked up.
	passwordSecretKeyRef!: {
		// Name of the Secret.
		name!: common.#ObjectName
		// Key in the Secret.
		key: *"password" | common.#SecretKey
	}
	// Virtual host of the login. It is made if it is missing, and never deleted.
	virtualHost: *"/" | common.#VirtualHost @new()
	// Topics whose queues TOPIC.* are deleted, with their messages, after 30 minutes with no consumer. For services that
	// name a durable queue after each pod or process.
	expiringQueues?: [...common.#AMQPName] @new()
} @yaook()
