package ironic

import (
	"list"

	"github.com/windlass-operator/windlass/helm_builder/common/checks"
)

file: checks.#File

let o = file.options
let types = (checks.Items & {of: file, key: "DEFAULT.enabled_hardware_types"}).are
let bootInterfaces = (checks.Items & {of: file, key: "DEFAULT.enabled_boot_interfaces"}).are

// Ironic's own defaults, for the interfaces that config.cue leaves alone.
let enabled = {
	boot: []
	inspect: []
	deploy: ["direct", "ramdisk"]
	network: ["flat", "noop"]
	console: ["no-console"]
	rescue: ["no-rescue"]
	storage: ["cinder", "noop"]
}

findings: [...checks.#Finding] & [
	for name, builtIn in enabled
	let chosen = "DEFAULT.default_\(name)_interface"
	let listed = "DEFAULT.enabled_\(name)_interfaces"
	if o[chosen] != _|_ if !list.Contains((checks.Value & {of: file, key: listed, fallback: builtIn}).is, o[chosen]) {
		options: [chosen, listed]
		cause:  "the conductor does not start, because the default \(name) interface, \(o[chosen]), is not enabled"
		remedy: "Add it to \(listed), or choose another."
	},
	if list.Contains(types, "ipmi") && len([for name in bootInterfaces if name =~ "pxe$|^http$" {name}]) == 0 {
		options: ["DEFAULT.enabled_boot_interfaces", "DEFAULT.enabled_hardware_types"]
		cause:  "the conductor does not start, because the hardware type ipmi can use none of these boot interfaces"
		remedy: "Add http-ipxe, or remove ipmi from DEFAULT.enabled_hardware_types."
	},
	if list.Contains(bootInterfaces, "pxe") {
		options: ["DEFAULT.enabled_boot_interfaces"]
		severity: "warning"
		cause:    "the interface pxe needs a TFTP server in each conductor's pod, which windlass does not run"
		remedy:   "Use http-ipxe or ipxe."
	},
	if !(checks.Value & {of: file, key: "conductor.automated_clean", fallback: true}).is {
		options: ["conductor.automated_clean"]
		severity: "warning"
		cause:    "a server's next user can read what its last user has left on the disks"
		remedy:   "Remove the option, and turn cleaning off only for the nodes that do not need it."
	},
]
