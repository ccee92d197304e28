package mysqlbackup

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "infra.yaook.cloud", name: "MySQLBackup", maxNameLength: 63}

// Takes one backup of a MySQLService, once. Deleting it leaves the backup.
#Spec: {
	// The MySQLService.
	serviceRef!: common.#Reference
} @new()
