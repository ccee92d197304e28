package gnocchi

import "github.com/windlass-operator/windlass/helm_builder/common/checks"

file: checks.#File

let o = file.options

findings: [...checks.#Finding] & [
	if o["incoming.driver"] != _|_ if o["incoming.driver"] == "file" && o["storage.driver"] != "file" && o["incoming.file_basepath"] == _|_ {
		options: ["incoming.driver", "incoming.file_basepath"]
		cause:  "each API pod would keep new measures on its own disk, where metricd never finds them"
		remedy: "Remove the option, or set incoming.file_basepath to a volume that all pods and Jobs mount through extraVolumes."
	},
	for key in ["api.host", "api.port", "api.uwsgi_mode"] if o[key] != _|_ {
		options: [key]
		severity: "warning"
		cause:    "has no effect, because windlass starts uWSGI itself"
		remedy:   "Remove the option."
	},
]
