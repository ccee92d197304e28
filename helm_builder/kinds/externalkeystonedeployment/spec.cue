package externalkeystonedeployment

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "yaook.cloud", name: "ExternalKeystoneDeployment", maxNameLength: 63}

// A Keystone that runs elsewhere, for a keystoneRef to name. It is Ready while its login works. Deleting it changes
// nothing in that Keystone.
#Spec: {
	// Where the operator and the services reach it.
	authURL!: common.#IdentityURL @unconfirmed()
	// Where users reach it. authURL when left out.
	publicAuthURL?: common.#IdentityURL @new()
	// A user with the role admin on the project.
	username!: string & =~"^\\S([^\\n]*\\S)?$" @hint("Use one line with no outer blanks.") @unconfirmed()
	// Where its password is. You make the Secret, and a changed value is picked up.
	passwordRef!: common.#PasswordReference @unconfirmed()
	// Domain of the user.
	userDomainName: *"Default" | common.#IdentityName @unconfirmed()
	// Project to log in to.
	projectName: *"admin" | common.#IdentityName @unconfirmed()
	// Domain of the project.
	projectDomainName: *"Default" | common.#IdentityName @unconfirmed()
	// CA certificates, in PEM, that vouch for it. No others are trusted, so give even a public root.
	caCertificates!: [...common.#Certificate] @unconfirmed()
	// Region in whose part of the catalog services look for Keystone.
	region: {
		// Name of the region.
		name: *"RegionOne" | common.#RegionName
	} @new()
	// Which of Keystone's endpoints in the catalog they use.
	interface: *"public" | "internal" | "admin" @new()
} @yaook()
