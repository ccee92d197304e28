package mysqluser

import (
	"list"
	"strings"

	"github.com/windlass-operator/windlass/helm_builder/common"
)

spec: _

findings: [...common.#Finding] & [
	if list.Contains(["yaook-sys-maint", "windlass", "root", "mysql", "public"], strings.ToLower(spec.user)) {
		severity: "error"
		path: ["spec", "user"]
		cause:  "the server or windlass itself has this login"
		remedy: "Choose another name."
	},
]
