package mysql

import (
	"strings"

	"github.com/windlass-operator/windlass/helm_builder/common"
)

input: {}

// The user's text values, by option name.
given: [string]: string

files: "my.cnf": {
	owned: {
		"client-server": socket: "/run/mysqld/mysqld.sock"
		mysqld: {
			datadir:                  "/var/lib/mysql/data"
			socket:                   "/run/mysqld/mysqld.sock"
			pid_file:                 "/run/mysqld/mysqld.pid"
			tmpdir:                   "/tmp"
			port:                     3306
			bind_address:             "*"
			ssl:                      true
			ssl_cert:                 "/etc/windlass/tls/tls.crt"
			ssl_key:                  "/etc/windlass/tls/tls.key"
			require_secure_transport: true
			skip_name_resolve:        true
		}
	}

	refused: {
		"mysqld.init_file":         "windlass sets up the accounts at each start"
		"mysqld.user":              "the server runs as the pod's user"
		"mysqld.skip_grant_tables": "it would let anyone in without a password"
		"mysqld.skip_networking":   "no client could reach the server"
	}

	defaults: mysqld: {
		max_connections:          common.#MaxConnections
		default_storage_engine:   "InnoDB"
		binlog_format:            "ROW"
		innodb_autoinc_lock_mode: 2
		innodb_buffer_pool_size:  "128M"
		// All connections come from the proxy, whose health checks must never get it blocked.
		max_connect_errors: 4294967295

		// The server does not start with a collation of another character set, so each follows the other.
		character_set_server: [if _collation =~ "^[a-z0-9]+_" && _collation !~ "^uca" {strings.Split(_collation, "_")[0]}, "utf8mb3"][0]
		if _characterSet =~ "^(?i)utf8(mb3)?$" {collation_server: "utf8mb3_unicode_ci"}
	}
}

_characterSet: *given.character_set_server | "utf8mb3"
_collation:    *given.collation_server | ""
