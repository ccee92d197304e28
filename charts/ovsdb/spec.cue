package ovsdb

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "infra.yaook.cloud", name: "OVSDBService", maxNameLength: 36}

// One of OVN's databases, as a Raft cluster that admits only clients with its certificate. Its volumes outlive it.
#Spec: {
	common.#OVSDB
	common.#Images

	// Which of the two it is. Fixed once it has data.
	dbSchema!: "northbound" | "southbound"
	// OVN release to run.
	targetRelease: *"25.03" | string
	// Relays, which take the clients of the Service NAME-ovsdb-frontend off the members.
	ovnRelay?: common.#OVNRelay
} @unconfirmed()
