package barbican

import "github.com/windlass-operator/windlass/helm_builder/common/oslo"

input: oslo.Input & {kek!: string}

secretInputs: oslo.SecretInputs & {
	kek: {accept: =~"^[-_+/A-Za-z0-9]{43}=$", want: "32 bytes in base64"}
}

files: "barbican.conf": (oslo.Service & {name: "barbican", from: input}).file & {
	owned: simple_crypto_plugin: kek: input.kek
	defaults: {
		// Links then follow the request, and so lead back through the side that it came in by.
		DEFAULT: host_href: ""
		keystone_notifications: enable: true
		// Under the old rules, which Barbican still prefers, a project's members cannot store a secret.
		oslo_policy: enforce_new_defaults: true
	}
}
