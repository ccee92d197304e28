package externalkeystonedeployment

import "github.com/windlass-operator/windlass/helm_builder/common"

spec: _

findings: [...common.#Finding] & [
	if len(spec.caCertificates) == 0 {
		severity: "error"
		path: ["spec", "caCertificates"]
		cause:  "is empty, so no certificate would be trusted"
		remedy: "Give the CA of Keystone's certificate, even if it is a public one."
	},
]
