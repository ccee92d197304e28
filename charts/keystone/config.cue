package keystone

import "github.com/windlass-operator/windlass/helm_builder/common"

input: {
	release!: string
	database!: {host!: string, name!: string, user!: string, password!: string, timeoutClient!: int}
	memcached!: servers!: [...string]
}

// Keystone hands the URL to alembic, which takes a % for interpolation. So nothing in it may need encoding.
secretInputs: "database.password": {accept: =~"^[A-Za-z0-9]+$", want: "a password of letters and digits only"}

files: "keystone.conf": {
	let db = input.database

	owned: {
		// SQLAlchemy passes these two to PyMySQL, which then verifies the chain and the host name. Adding PyMySQL's
		// own ssl_verify_cert or ssl_verify_identity would make it drop the CA.
		let tls = "ssl_ca=/etc/windlass/trust/ca-bundle.crt&ssl_check_hostname=true"
		database: connection: "mysql+pymysql://\(db.user):\(db.password)@\(db.host):3306/\(db.name)?charset=utf8&\(tls)"

		fernet_tokens: key_repository:                 "/etc/keystone-keys/fernet"
		fernet_receipts: key_repository:               "/etc/keystone-keys/fernet"
		credential: key_repository:                    "/etc/keystone-keys/credential"
		oslo_policy: policy_file:                      "/etc/keystone/policy.yaml"
		oslo_middleware: enable_proxy_headers_parsing: true
		cache: memcache_servers:                       input.memcached.servers
	}

	refused: "database.connection_parameters": "it is appended to the URL of the database, which windlass must own"

	defaults: {
		// The root file system is read-only.
		DEFAULT: use_stderr: true
		// A Secret's volume always looks world-readable, and fernet_utils would warn of that with every token.
		DEFAULT: default_log_levels: [
			for name in ["amqp", "keystonemiddleware", "routes.middleware", "sqlalchemy", "stevedore", "urllib3"] {"\(name)=WARN"},
			for name in ["dogpile", "oslo.cache", "oslo.messaging", "oslo_messaging", "oslo_policy"] {"\(name)=INFO"},
			"keystone.common.fernet_utils=ERROR",
		]
		cache: {
			enabled: true
			// This backend takes a dead server for a miss. dogpile.cache.pymemcache fails the request.
			backend:             "oslo_cache.memcache_pool"
			memcache_dead_retry: 10
			if input.release < "2026.2" {memcache_socket_timeout: 0.5}
			if input.release >= "2026.2" {socket_timeout: 0.5}
		}
		database: {
			common.#Pool

			// Drops a connection before the proxy does.
			connection_recycle_time: div(db.timeoutClient*9, 10)
			// A worker serves one request at a time, so it must not wait long for a database that is down.
			max_retries:    3
			retry_interval: 2
			db_max_retries: 3
		}
		// The image keeps it here, as /etc/keystone is for the generated files.
		federation: sso_callback_template: "/usr/local/share/windlass/sso_callback_template.html"
		token: {
			expiration:           3600
			allow_expired_window: 172800
		}
	}

	// Each federation protocol has a section of its name, and each authentication method an option that names its
	// plugin.
	open: ["*.remote_id_attribute", "openid.*", "saml2.*", "mapped.*", "auth.openid", "auth.saml2", "auth.totp", "auth.kerberos", "auth.x509"]
}
