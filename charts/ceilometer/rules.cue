package ceilometer

import "github.com/windlass-operator/windlass/helm_builder/common"

S=spec: _

let shared = [
	common.#MessageQueueRules & {messageQueue: S.messageQueue},
	for name in ["central", "notification"] {common.#ImageRule & {workload: S[name], at: ["spec", name], targetRelease: S.targetRelease}},
]

findings: [
	for rule in shared for f in rule.findings {f},
	if S.central.replicas > 1 {
		severity: "warning"
		path: ["spec", "central", "replicas"]
		cause:  "each of the \(S.central.replicas) pods polls everything, which only adds load"
		remedy: "Set it to 1."
	},
	if S.archivePolicy == _|_ && S.pollingInterval < 300 {
		severity: "warning"
		path: ["spec", "pollingInterval"]
		cause:  "is shorter than the five minutes for which the default archive policy keeps one value"
		remedy: "Set archivePolicy to a finer policy, such as ceilometer-high-rate."
	},
]
