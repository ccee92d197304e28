package nova

import (
	"list"
	"strings"

	"github.com/windlass-operator/windlass/helm_builder/common"
)

S=spec: _

let options = [if S.novaConfig != _|_ {S.novaConfig}, {}][0]
let downTime = (common.#NumberOption & {config: options, section: "default", name: "^service_down_time$", fallback: 60}).value

// Each of these connects to all three of Nova's databases.
let novaClients = [
	for name in ["api", "metadata"] {at: [name], replicas: S[name].replicas, processes: S[name].wsgiProcesses},
	for program in ["conductor", "scheduler"] {
		at: [program]
		replicas:  S[program].replicas
		processes: (common.#NumberOption & {config: options, section: program, name: "^workers$", fallback: 2}).value
	},
]

let shared = [
	for name, key in {api: "api_database", cell0: "database", cell1: "database"} {
		common.#DatabaseRules & {database: S.database[name], at: ["spec", "database", name], serviceConfig: options, configField: "novaConfig", section: key, clients: novaClients}
	},
	common.#DatabaseRules & {
		database: S.database.placement
		at: ["spec", "database", "placement"]
		serviceConfig: [if S.placementConfig != _|_ {S.placementConfig}, {}][0]
		configField: "placementConfig"
		section:     "placement_database"
		clients: [{at: ["placement"], replicas: S.placement.replicas, processes: S.placement.wsgiProcesses}]
	},
	for name in ["api", "placement", "vnc"] {common.#APIRules & {api: S[name], at: ["spec", name], targetRelease: S.targetRelease}},
	for name in ["metadata", "conductor", "scheduler"] {common.#ImageRule & {workload: S[name], at: ["spec", name], targetRelease: S.targetRelease}},
	common.#MessageQueueRules & {messageQueue: S.messageQueue.cell1, at: ["spec", "messageQueue", "cell1"]},
]

let bmcs = [if S.eviction.bmcs != _|_ {S.eviction.bmcs}, {}][0]
let nodesByBMC = {for node, bmc in bmcs {(strings.ToLower(bmc.address)): (node): true}}

findings: [
	for _, sharing in nodesByBMC if len(sharing) > 1
	let nodes = list.SortStrings([for node, _ in sharing {node}]) {
		severity: "error"
		path: ["spec", "eviction", "bmcs", nodes[1], "address"]
		cause:  "is also the BMC of \(nodes[0]), so fencing could power off the wrong node"
		remedy: "Give each node the address of its own BMC."
	},
	if S.eviction.manager.enabled != _|_ if S.eviction.manager.enabled && len(bmcs) == 0 {
		severity: "warning"
		path: ["spec", "eviction", "manager", "enabled"]
		cause:  "has no effect while no node has a BMC"
		remedy: "Name the BMCs in eviction.bmcs."
	},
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
	if S.compute.configTemplates != _|_ for i, template in S.compute.configTemplates if template.novaComputeConfig != _|_
	for f in (common.#NumberOption & {config: template.novaComputeConfig, section: "default", name: "^report_interval$"}).found if f.value >= downTime {
		severity: "error"
		path: ["spec", "compute", "configTemplates", "[\(i)]", "novaComputeConfig", for name in f.path {name}]
		cause:  "is not below service_down_time (\(downTime)), so Nova would keep taking these hypervisors for down"
		remedy: "Lower it, or raise DEFAULT.service_down_time in novaConfig."
	},
]
