package keystoneendpoint

import "github.com/windlass-operator/windlass/helm_builder/common"

spec: _

findings: [...common.#Finding] & [
	if spec.region.parent != _|_ if spec.region.parent == spec.region.name {
		severity: "error"
		path: ["spec", "region", "parent"]
		cause:  "a region cannot be its own parent"
		remedy: "Name another region, or remove the field."
	},
]
