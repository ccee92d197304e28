package ovsdb

import "github.com/windlass-operator/windlass/helm_builder/common"

spec: _

findings: [...common.#Finding] & (common.#QuorumRule & {replicas: spec.replicas, at: ["spec", "replicas"]}).findings
