package ceilometer

import (
	"list"

	"github.com/windlass-operator/windlass/helm_builder/common/checks"
)

file: checks.#File

let o = file.options

findings: [...checks.#Finding] & [
	if o["notification.pipelines"] != _|_
	for name, loss in {meter: "no measurement would reach Gnocchi", event: "Gnocchi would never learn that a guest or a volume is deleted"}
	if !list.Contains((checks.Items & {of: file, key: "notification.pipelines"}).are, name) {
		options: ["notification.pipelines"]
		severity: "warning"
		cause:    "lacks \(name), so \(loss)"
		remedy:   "Add it, or remove the option."
	},
	if (checks.Value & {of: file, key: "notification.batch_size", fallback: 1}).is > 1
	for f in (checks.Needs & {
		of:       file
		key:      "notification.batch_size"
		needed:   "notification.batch_timeout"
		or:       "measurements wait until a batch is full, however long that takes"
		severity: "warning"
	}).findings {f},
]
