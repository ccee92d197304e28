// Package windlass holds the files that are built into the operator.
package windlass

import "embed"

// Files has the watches file, the charts and the CUE definitions, at their paths in the repository.
//
//go:embed watches.yaml all:charts cue.mod helm_builder/common helm_builder/kinds helm_builder/options
var Files embed.FS
