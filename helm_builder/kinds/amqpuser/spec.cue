package amqpuser

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "infra.yaook.cloud", name: "AMQPUser", maxNameLength: 63}

// A login on an AMQPServer, for one virtual host. Deleting it removes the login and no data.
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
	// What the login may do, as RabbitMQ's regular expressions. Everything in its virtual host when left out.
	permissions?: {
		// The queues and exchanges that it may declare and delete.
		configure!: string
		// The exchanges that it may publish to, and the queues that it may bind.
		write!: string
		// The queues that it may consume from, and the exchanges that it may bind to.
		read!: string
		// Limits on the routing keys of topic exchanges. An exchange that is not listed has no limit.
		topics?: [...{
			// Name of the exchange.
			exchange!: common.#AMQPName
			// The routing keys with which it may publish.
			write!: string
			// The routing keys with which it may bind a queue.
			read!: string
		}] @uniqueBy(exchange)
	} @new()
} @yaook()
