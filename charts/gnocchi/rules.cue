package gnocchi

import "github.com/windlass-operator/windlass/helm_builder/common"

S=spec: _

let shared = [
	common.#ServiceRules & {spec: S, configField: "gnocchiConfig", workers: ["metricd"]},
	if S.backends.ceph != _|_ {common.#CephRules & {client: S.backends.ceph, at: ["spec", "backends", "ceph"]}},
]

findings: [
	for rule in shared for f in rule.findings {f},
	if S.backends.file != _|_ if S.backends.file.accessMode == "ReadWriteOnce" for name in ["api", "metricd"] if S[name].replicas > 1 {
		severity: "error"
		path: ["spec", name, "replicas"]
		cause:  "\(S[name].replicas) pods would all have to run on the node of the ReadWriteOnce volume, which then could not be drained"
		remedy: "Set it to 1, or use ReadWriteMany in backends.file.accessMode."
	},
]
