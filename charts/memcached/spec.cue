package memcached

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "infra.yaook.cloud", name: "MemcachedService", maxNameLength: 40}

// A set of memcached servers, each with a host name of its own.
#Spec: {
	common.#Memcached
	common.#Images

	// memcached release to run.
	targetRelease: *"1.6" | string
	// cert-manager Issuer of the servers' certificate.
	issuerRef?: common.#Reference @unused("memcached is reached without TLS")
}
