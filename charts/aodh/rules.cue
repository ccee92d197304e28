package aodh

import "github.com/windlass-operator/windlass/helm_builder/common"

S=spec: _

let shared = common.#ServiceRules & {spec: S, configField: "aodhConfig", workers: ["evaluator", "listener", "notifier"]}

findings: [
	for f in shared.findings {f},
	if S.notifier.allowedNetworks != _|_ && S.notifier.deniedNetworks == _|_ for i, network in S.notifier.allowedNetworks if network =~ "/0$" {
		severity: "warning"
		path: ["spec", "notifier", "allowedNetworks", "[\(i)]"]
		cause:  "lets every tenant send requests to the cluster's pods, Services and nodes"
		remedy: "List only the networks that alarms must reach, or add the cluster's networks to deniedNetworks."
	},
]
