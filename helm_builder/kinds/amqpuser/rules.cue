package amqpuser

import (
	"list"

	"github.com/windlass-operator/windlass/helm_builder/common"
)

spec: _

findings: [...common.#Finding] & [
	if list.Contains(["yaook-sys-maint", "windlass", "guest"], spec.user) {
		severity: "error"
		path: ["spec", "user"]
		cause:  "the server or windlass itself has this login"
		remedy: "Choose another name."
	},
]
