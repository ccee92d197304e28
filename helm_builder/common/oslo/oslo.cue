// Package oslo holds what the config.cue of every service shares.
package oslo

import (
	"strings"

	"github.com/windlass-operator/windlass/helm_builder/common"
)

// The inputs that charts/library gives. A chart may add its own.
#DatabaseInput: {host!: string, name!: string, user!: string, password!: string, timeoutClient!: int}

#IdentityInput: {authURL!: string, publicURL!: string, interface!: string, region!: string}

#QueueInput: {host!: string, port!: int, virtualHost!: string, user!: string, password!: string, tlsSecret!: string}

#LoginInput: {user!: string, password!: string}

Input: {
	release!:  string
	region!:   string
	database!: #DatabaseInput
	memcached!: servers!: [...string]
	identity!: #IdentityInput
	login!:    #LoginInput
	messageQueue?:  #QueueInput
	notifications?: #QueueInput
}

// The CAs that a pod trusts.
Trust: "/etc/windlass/trust/ca-bundle.crt"

// The options of a privsep helper, which would otherwise have one thread for each CPU of the node.
Privsep: thread_pool_size: 16

// For a chart's secretInputs, if the chart writes a password without Escaped.
PlainPassword: {accept: =~"^[A-Za-z0-9]+$", want: "a password of letters and digits only"}

// The inputs that charts/library gives take any password.
SecretInputs: {}

// The options of a service's database section.
Database: {
	from: #DatabaseInput

	let escaped = Escaped & {password: from.password}

	// SQLAlchemy passes these two to PyMySQL, which then verifies the chain and the host name. Adding PyMySQL's own
	// ssl_verify_cert or ssl_verify_identity would make it drop the CA.
	let tls = "ssl_ca=\(Trust)&ssl_check_hostname=true"
	owned: connection: "mysql+pymysql://\(from.user):\(escaped.sqlalchemy)@\(from.host):3306/\(from.name)?charset=utf8&\(tls)"
	defaults: {
		for name, value in common.#Pool {(name): value}

		// Drops a connection before the proxy does.
		connection_recycle_time: div(from.timeoutClient*9, 10)
		// A worker serves one request at a time, so it must not wait long for a database that is down.
		max_retries:    3
		retry_interval: 2
		db_max_retries: 3
	}
}

// The options of oslo.messaging, by section. A queue's type is fixed once it exists, so users cannot change it.
Messaging: {
	from:    #QueueInput
	release: string

	let virtualHost = strings.Replace(from.virtualHost, "/", "%2F", -1)
	let escaped = Escaped & {password: from.password}
	url: "rabbit://\(from.user):\(escaped.messaging)@\(from.host):\(from.port)/\(virtualHost)"
	owned: oslo_messaging_rabbit: {
		ssl:                           true
		ssl_ca_file:                   Trust
		rabbit_quorum_queue:           true
		rabbit_transient_quorum_queue: true
		// Later releases always do this.
		if release < "2026.2" {ssl_enforce_hostname_verification: true}
	}
}

// The options that send a service's notifications to their reader, by section.
Notifications: N={
	from:    #QueueInput
	release: string

	let messaging = Messaging & {from: N.from, release: N.release}
	owned: messaging.owned
	// While the reader's broker is down, a notification is dropped after a few seconds. oslo.messaging's default blocks the request.
	defaults: oslo_messaging_notifications: {driver: ["messagingv2"], transport_url: messaging.url, retry: 2}
}

// keystoneauth's options, for any section through which a service logs in.
Login: {
	identity: #IdentityInput
	login:    #LoginInput

	// Without a scope, as for a trustee.
	unscoped: {
		auth_type:        "password"
		auth_url:         identity.authURL
		username:         login.user
		password:         login.password
		user_domain_name: "Default"
	}
	options: {
		unscoped

		project_name:        "service"
		project_domain_name: "Default"
		cafile:              Trust
	}
}

// Patterns that allow keystoneauth's options in these sections, since no option schema lists them.
Open: {
	sections: [...string]
	patterns: [
		for section in sections
		for name in ["auth_type", "auth_url", "username", "password", "user_domain_*", "project_*", "system_scope", "cafile"] {"\(section).\(name)"},
	]
}

// The main config file of a service. Unify file with what is particular to the service.
Service: S={
	from: Input
	name: string
	// Where the service looks for its database's options.
	databaseSection: *"database" | string
	// The section and the option of the database's URL.
	databaseURL: *[databaseSection, "connection"] | [string, string]
	// Whether the service logs through oslo.log.
	usesOsloLog: *true | bool
	// Further sections with the service's own login, such as service_user.
	logins: *[] | [...string]
	// Further patterns of options that no schema lists.
	open: *[] | [...string]

	let database = Database & {from: S.from.database}
	let authOptions = (Login & {identity: S.from.identity, login: S.from.login}).options

	file: {
		if from.notifications != _|_ {
			let notifications = Notifications & {from: S.from.notifications, release: S.from.release}
			owned:    notifications.owned
			defaults: notifications.defaults
		}
		owned: {
			(databaseURL[0]): (databaseURL[1]): database.owned.connection
			oslo_policy: policy_file:                      "/etc/\(name)/policy.yaml"
			oslo_middleware: enable_proxy_headers_parsing: true
			keystone_authtoken: {
				authOptions

				memcached_servers: from.memcached.servers
			}
			for section in logins {(section): authOptions}
			if from.messageQueue != _|_ {
				let messaging = Messaging & {from: S.from.messageQueue, release: S.from.release}
				DEFAULT: transport_url: messaging.url
				messaging.owned
			}
		}
		defaults: {
			// The root file system is read-only.
			if usesOsloLog {DEFAULT: use_stderr: true}
			// Only oslo.db's own section has db_max_retries.
			(databaseSection): {for name, value in database.defaults if name != "db_max_retries" || databaseSection == "database" {(name): value}}
			keystone_authtoken: {
				www_authenticate_uri: from.identity.publicURL
				interface:            from.identity.interface
				region_name:          from.identity.region
				service_token_roles: ["service"]
				service_token_roles_required: true
				// Treat a cache that is down as a miss, without waiting for it.
				memcache_use_advanced_pool:   true
				memcache_pool_dead_retry:     10
				memcache_pool_socket_timeout: 1
			}
		}
		refused: "\(databaseSection).connection_parameters": "it is appended to the URL of the database, which windlass must own"
		open: [for pattern in (Open & {sections: ["keystone_authtoken", for section in logins {section}]}).patterns {pattern}, for pattern in S.open {pattern}]
	}
}
