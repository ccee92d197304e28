package nova

import "github.com/windlass-operator/windlass/helm_builder/common"

S=spec: _

let config = [if S.novaConfig != _|_ {S.novaConfig}, {}][0]

let shared = [
	for name, block in S.database {common.#ServerRules & {database: block, at: ["spec", "database", name]}},
	for name in ["api", "placement", "vnc"] {common.#APIRules & {api: S[name], at: ["spec", name], targetRelease: S.targetRelease}},
	for name in ["metadata", "conductor", "scheduler"] {common.#ImageRule & {workload: S[name], at: ["spec", name], targetRelease: S.targetRelease}},
	common.#MessageQueueRules & {messageQueue: S.messageQueue.cell1, at: ["spec", "messageQueue", "cell1"]},
]

findings: [
	for rule in shared for f in rule.findings {f},
	if S.vnc.internal != _|_ if S.vnc.internal.ingress.port != 443 {
		severity: "warning"
		path: ["spec", "vnc", "internal", "ingress", "port"]
		cause:  "has no effect: the URL of a console is always the public one"
		remedy: "Remove it."
	},
	if S.database.cell0.timeoutClient < S.database.cell1.timeoutClient {
		severity: "warning"
		path: ["spec", "database", "cell0", "timeoutClient"]
		cause:  "is below cell1's, and Nova keeps the connections of both cells for as long"
		remedy: "Give both the same value."
	},
	for option, field in {osapi_compute_workers: "api", metadata_workers: "metadata"} if config.DEFAULT[option] != _|_ {
		severity: "warning"
		path: ["spec", "novaConfig", "DEFAULT", option]
		cause:  "has no effect under uWSGI"
		remedy: "Use \(field).wsgiProcesses."
	},
]
