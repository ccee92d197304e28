package barbican

import "github.com/windlass-operator/windlass/helm_builder/common"

S=spec: _

findings: (common.#ServiceRules & {spec: S, configField: "barbicanConfig", workers: ["keystoneListener"]}).findings
