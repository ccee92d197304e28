package keystoneuser

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "yaook.cloud", name: "KeystoneUser", maxNameLength: 63}

// The user NAME.NAMESPACE.CLUSTER-DOMAIN in Keystone, with the roles admin and service on the project service. Its login
// is in the Secret NAME-idcreds-*. By default, deleting it only disables the user, which keeps its ID until a purge.
#Spec: {
	// The Keystone that has the user.
	keystoneRef!: common.#KeystoneReference
	// Where the password is. You make the Secret, and a changed value is picked up. A password is generated when left out.
	passwordSecretKeyRef?: common.#PasswordReference @new()
	// Domain of the user, which is made if it is missing. The user then has the role admin on it, and none on a project.
	// Changing it makes another user.
	domain?: common.#IdentityName @new()
	// Roles to make if they are missing. The user does not get them, and they are never deleted.
	createRoles?: [...common.#IdentityName] @new()
	// What becomes of the user when the resource is deleted. Disable when left out. Delete suits a user that owns nothing.
	deletionPolicy?: "Disable" | "Delete" @new()
} @yaook()
