package aodh

import "github.com/windlass-operator/windlass/helm_builder/common/checks"

file: checks.#File

findings: [...checks.#Finding] & [
	if !(checks.Value & {of: file, key: "DEFAULT.rest_notifier_ssl_verify", fallback: true}).is {
		options: ["DEFAULT.rest_notifier_ssl_verify"]
		severity: "warning"
		cause:    "the notifier would send tenants' tokens to servers that it has not verified"
		remedy:   "Remove the option, and add the servers' CA to caCertificates."
	},
	if file.options["DEFAULT.rest_notifier_certificate_key"] != _|_
	for f in (checks.Needs & {
		of:     file
		key:    "DEFAULT.rest_notifier_certificate_key"
		needed: "DEFAULT.rest_notifier_certificate_file"
		or:     "the notifier shows no client certificate"
	}).findings {f},
]
