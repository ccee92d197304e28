// Package common holds the blocks that the specs of all kinds share.
package common

import "strings"

#ObjectName: string & =~"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$" & strings.MaxRunes(253) @hint("Use lower-case letters, digits, '-' and '.'.")

#ShortName: string & =~"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$" & strings.MaxRunes(40) @hint("Use up to 40 lower-case letters, digits and '-'.")

#SecretKey: string & =~"^[-._a-zA-Z0-9]+$" & strings.MaxRunes(253) @hint("Use letters, digits, '-', '_' and '.'.")

#SQLName: string & =~"^[A-Za-z0-9_][-A-Za-z0-9_]*$" & strings.MaxRunes(64) @hint("Use up to 64 letters, digits, '_' and '-'.")

#Image: string & =~"^[A-Za-z0-9][-A-Za-z0-9._:/@]*$" @hint("Give an image reference with a tag or a digest.")

#Hostname: string @format(hostname)

#Cron: string @format(cron)

#Certificate: string @format(pem)

#Quantity: int | string @format(quantity)

#Port: int & >=1 & <=65535

#Reference: {
	// Name of the object, in the same namespace.
	name!: #ObjectName
}

// Section, then option, then value.
#Config: [string]: [string]: _

#ConfigSecret: {
	// Secret that holds the values.
	secretName!: #ObjectName @unconfirmed()
	// Which key of the Secret sets which option.
	items!: [...{
		// Key in the Secret.
		key!: #SecretKey
		// The option to set, as /SECTION/OPTION.
		path!: string & =~"^/[^/]+/[^/]+$" @hint("Write it as /SECTION/OPTION, such as /ldap/password.")
	}] @unconfirmed()
}
