package octavia

import "github.com/windlass-operator/windlass/helm_builder/common"

S=spec: _

let shared = [
	common.#ServiceRules & {spec: S, configField: "octaviaConfig", workers: ["housekeeping", "worker", "health_manager"]},
	if S.octaviaSecrets != _|_ {
		common.#NotFromSecretsRule & {
			secrets:      S.octaviaSecrets
			secretsField: "octaviaSecrets"
			options: ["/api_settings/enabled_provider_drivers"]
			reason: "it decides which pods run"
			advice: "Set it in octaviaConfig."
		}
	},
]

findings: [for rule in shared for f in rule.findings {f}]
