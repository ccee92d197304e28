package cloud

import (
	"list"
	"strings"

	"github.com/windlass-operator/windlass/helm_builder/common"
)

S=spec: _

let names = [for name, _ in S.services {name}]
let blocks = {for name, block in S.services if (block & {...}) != _|_ {(name): block}}
let hasVolumes = list.Contains(names, "cinder")

// The fields that have no effect without a service.
let needs = [
	if S.externalNetwork != _|_ {at: ["externalNetwork"], service: "neutron"},
	if S.ceph.images != _|_ {at: ["ceph", "images"], service: "glance"},
	if S.ceph.volumes != _|_ {at: ["ceph", "volumes"], service: "cinder"},
	if S.ceph.guests != _|_ {at: ["ceph", "guests"], service: "nova"},
	if S.ceph.metrics != _|_ {at: ["ceph", "metrics"], service: "gnocchi"},
	if S.services.ceilometer != _|_ {at: ["services", "ceilometer"], service: "gnocchi"},
	for field, name in {flavors: "nova", images: "glance", networks: "neutron"}
	if S.content[field] != _|_ if len(S.content[field]) > 0 {at: ["content", field], service: name},
	if S.content.projects != _|_ for i, project in S.content.projects
	for field, name in {compute: "nova", network: "neutron", volume: "cinder"}
	if project.quotas[field] != _|_ {at: ["content", "projects", "[\(i)]", "quotas", field], service: name},
]

findings: [
	if len(names) == 0 {
		severity: "error"
		path: ["spec", "services"]
		cause:  "lists no service"
		remedy: "Add keystone: {}. To remove all services, delete the Cloud."
	},
	for name in names if blocks[name] == _|_ {
		severity: "error"
		path: ["spec", "services", name]
		cause:  "is not a mapping"
		remedy: "Write \(name): {} to take the preset as it is."
	},
	if S.exporter != _|_ if (S.exporter & {...}) == _|_ {
		severity: "error"
		path: ["spec", "exporter"]
		cause:  "is not a mapping"
		remedy: "Write exporter: {} to run it with its defaults."
	},
	if !list.Contains(names, "keystone") for name, block in blocks if block.keystoneRef == _|_ {
		severity: "error"
		path: ["spec", "services", name]
		cause:  "needs Keystone, which services does not list"
		remedy: "Add keystone: {}, or name another Keystone in keystoneRef."
	},
	for name, block in blocks if block.targetRelease != _|_ {
		severity: "warning"
		path: ["spec", "services", name, "targetRelease"]
		cause:  "keeps the service out of the Cloud's upgrades, and makes the services after it wait"
		remedy: "Remove it once the service may follow spec.targetRelease."
	},
	for need in needs if !list.Contains(names, need.service) {
		severity: "error"
		path: ["spec", for name in need.at {name}]
		cause:  "needs the service \(need.service), which services does not list"
		remedy: "Add the service, or remove this field."
	},
	if S.upgrade.pauseBefore != _|_ for i, name in S.upgrade.pauseBefore if !list.Contains(names, name) {
		severity: "error"
		path: ["spec", "upgrade", "pauseBefore", "[\(i)]"]
		cause:  "is not one of the Cloud's services, so the upgrade would not pause"
		remedy: "Choose among \(strings.Join(names, ", "))."
	},
	if S.ceph != _|_ if len(S.ceph.monitors) == 0 {
		severity: "error"
		path: ["spec", "ceph", "monitors"]
		cause:  "lists no monitor"
		remedy: "Give the address of at least one."
	},
	if S.ceph != _|_ if !hasVolumes && !list.Contains(names, "glance") && !list.Contains(names, "nova") && !list.Contains(names, "gnocchi") {
		severity: "warning"
		path: ["spec", "ceph"]
		cause:  "has no effect without the services glance, nova, cinder and gnocchi"
		remedy: "Remove it."
	},
	if S.ceph.guests != _|_ if S.ceph.localDisks != _|_ if S.ceph.localDisks {
		severity: "error"
		path: ["spec", "ceph", "guests"]
		cause:  "has no effect with localDisks"
		remedy: "Remove one of them."
	},
	if S.externalNetwork != _|_ if S.content.networks != _|_ for i, network in S.content.networks
	if network.name == [if S.externalNetwork.name != _|_ {S.externalNetwork.name}, "public"][0] {
		severity: "error"
		path: ["spec", "content", "networks", "[\(i)]", "name"]
		cause:  "is the name of the external network"
		remedy: "Choose another name."
	},
	for f in (common.#BackupRules & {database: S, at: ["spec"]}).findings {f},
]
