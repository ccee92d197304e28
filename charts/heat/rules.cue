package heat

import "github.com/windlass-operator/windlass/helm_builder/common"

S=spec: _

let shared = common.#ServiceRules & {spec: S, configField: "heatConfig", apis: ["api", "apiCfn"], workers: ["engine"]}

findings: [...common.#Finding] & [
	for f in shared.findings {f},
	if S.api.ingress.fqdn == S.apiCfn.ingress.fqdn if S.api.ingress.port == S.apiCfn.ingress.port {
		severity: "error"
		path: ["spec", "apiCfn", "ingress", "fqdn"]
		cause:  "is the host of api.ingress too, so requests could not tell the two APIs apart"
		remedy: "Give each API a host of its own."
	},
]
