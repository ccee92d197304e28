package ironic

import "github.com/windlass-operator/windlass/helm_builder/common"

S=spec: _

findings: (common.#ServiceRules & {spec: S, configField: "ironicConfig", workers: ["conductor"]}).findings
