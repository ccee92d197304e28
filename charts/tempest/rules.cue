package tempest

import (
	"regexp"
	"github.com/windlass-operator/windlass/helm_builder/common"
)

spec: _

findings: [...common.#Finding] & [
	for name, pattern in spec.target if name == "regex" || name == "excludeRegex"
	if (pattern & regexp.Valid) == _|_ {
		severity: "error"
		path: ["spec", "target", name]
		cause:  "is not a regular expression"
		remedy: "Write one without lookarounds or back references, and put a backslash before a bracket that stands for itself."
	},
]
