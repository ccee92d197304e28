package mysqluser

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "infra.yaook.cloud", name: "MySQLUser", maxNameLength: 63}

#Privilege: string & =~"^[A-Za-z_]+( [A-Za-z_]+)*$" @hint("Name one privilege, such as SELECT or ALL PRIVILEGES.")

// A login on a MySQLService, over TLS only. Deleting it removes the login and no data.
#Spec: {
	// Name of the login.
	user!: common.#SQLName
	// The MySQLService.
	serviceRef!: common.#Reference
	// Where the password is. You make the Secret, and a changed value is picked up.
	passwordSecretKeyRef!: {
		// Name of the Secret.
		name!: common.#ObjectName
		// Key in the Secret.
		key: *"password" | common.#SecretKey
	}
	// Schema of the login, which is created if it is missing and never dropped. The service's own when left out.
	database?: common.#SQLName @new()
	// Privileges on the schema.
	databasePrivileges: *["ALL PRIVILEGES"] | [...#Privilege]
	// Privileges on the whole server.
	globalPrivileges: *[] | [...#Privilege]
} @yaook()
