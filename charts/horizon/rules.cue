package horizon

import "github.com/windlass-operator/windlass/helm_builder/common"

spec: _

findings: [...common.#Finding] & (common.#APIRules & {api: spec, at: ["spec"], targetRelease: spec.targetRelease}).findings
