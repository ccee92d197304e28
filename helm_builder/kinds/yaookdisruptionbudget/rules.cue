package yaookdisruptionbudget

import "github.com/windlass-operator/windlass/helm_builder/common"

spec: _

findings: [...common.#Finding] & [
	for field in ["maxUnavailable", "spareNodes"] if spec[field] != _|_ if (spec[field] & (int & >=0 | =~"^(100|[1-9]?[0-9])%$")) == _|_ {
		severity: "error"
		path: ["spec", field]
		cause:  "it is neither a number of nodes nor a share of them"
		remedy: "Give a whole number from 0 with no quotes, or a share up to \"100%\"."
	},
]
