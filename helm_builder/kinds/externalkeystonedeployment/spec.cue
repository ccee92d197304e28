package externalkeystonedeployment

import "github.com/windlass-operator/windlass/helm_builder/common"

kind: common.#Kind & {group: "yaook.cloud", name: "ExternalKeystoneDeployment", maxNameLength: 63}

// A Keystone that runs elsewhere, for a keystoneRef to name. It is Ready while its login works. Deleting it changes
// nothing in that Keystone.
#Spec: {
	// Where the operator and the services reach it.
	authURL!: common.#IdentityURL
	// Where users reach it. authURL when left out.
	publicAuthURL?: common.#IdentityURL
	// A user with the role admin on the project.
	username!: string & =~"^\\S([^\\n]*\\S)?$" @hint("Use one line with no outer blanks.")
	// Where its password is. You make the Secret, and a changed value is picked up.
	passwordRef!: common.#PasswordReference
	// Domain of the user.
	userDomainName: *"Default" | common.#IdentityName
	// Project to log in to.
	projectName: *"admin" | common.#IdentityName
	// Domain of the project.
	projectDomainName: *"Default" | common.#IdentityName
	// CA certificates, in PEM, that vouch for it. No others are trusted, so give even a public root.
	caCertificates!: [...common.#Certificate]
	// Region in whose part of the catalog services look for Keystone.
	region: {
		// Name of the region.
		name: *"RegionOne" | common.#RegionName
	}
	// Which of Keystone's endpoints in the catalog they use.
	interface: *"public" | "internal" | "admin"
}
