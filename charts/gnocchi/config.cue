package gnocchi

import "github.com/windlass-operator/windlass/helm_builder/common/oslo"

input: oslo.Input & {
	ceph?: {user!: string, pool!: string}
	s3?: {endpoint!: string, bucketPrefix!: string, region!: string, access!: string, secret!: string}
}

secretInputs: oslo.SecretInputs

files: "gnocchi.conf": (oslo.Service & {name: "gnocchi", from: input, databaseURL: ["indexer", "url"], usesOsloLog: false}).file & {
	// Gnocchi's default, basic, believes any user name and checks no password.
	owned: api: {auth_mode: "keystone", enable_proxy_headers_parsing: true}
	if input.ceph != _|_ {
		owned: storage: {driver: "ceph", ceph_pool: input.ceph.pool, ceph_username: input.ceph.user, ceph_conffile: "/etc/ceph/ceph.conf"}
	}
	if input.s3 != _|_ {
		owned: storage: {
			driver:               "s3"
			s3_endpoint_url:      input.s3.endpoint
			s3_bucket_prefix:     input.s3.bucketPrefix
			s3_access_key_id:     input.s3.access
			s3_secret_access_key: input.s3.secret
			if input.s3.region != "" {s3_region_name: input.s3.region}
		}
	}
	if input.ceph == _|_ && input.s3 == _|_ {
		owned: storage: {driver: "file", file_basepath: "/var/lib/gnocchi/measures"}
	}
	defaults: {
		// Without this, Gnocchi takes its locks in MariaDB, where the members of a cluster do not share them.
		DEFAULT: coordination_url: "memcached://\(input.memcached.servers[0])"
		// Both would follow the node's number of CPUs.
		DEFAULT: parallel_operations: 4
		metricd: workers:             1
	}
	refused: {
		"api.paste_config":    "another pipeline could leave out Keystone's check"
		"database.connection": "Gnocchi reads indexer.url, which windlass must own"
	}
}
