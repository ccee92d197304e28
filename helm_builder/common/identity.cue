package common

import "strings"

#KeystoneReference: {
	// Name of the resource, in the same namespace.
	name!: #ObjectName
	// Its kind.
	kind: *"KeystoneDeployment" | "ExternalKeystoneDeployment"
}

#RegionName: string & =~"^[^\\s/]([^\\n/]*[^\\s/])?$" & strings.MaxRunes(255) @hint("Use one line with no '/' and no outer blanks.")

#Region: {
	// Name of the region.
	name: *"RegionOne" | #RegionName
	// Name of the parent region, which is made if it is missing.
	parent?: #RegionName @unconfirmed()
}

// The name of something in Keystone, such as a domain, a project or a role.
#IdentityName: string & =~"^\\S([^\\n]*\\S)?$" & strings.MaxRunes(64) @hint("Use one line of up to 64 characters with no outer blanks.")

#IdentityURL: string & =~"^https://[^\\s/?#@]+(/[^\\s?#]*)?/v3/?$" @hint("Give a URL such as https://keystone.example.com/v3, with no login in it.")

#PasswordReference: {
	// Name of the Secret.
	name!: #ObjectName
	// Key in the Secret.
	key: *"password" | #SecretKey
}
