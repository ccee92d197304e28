package service

import (
	"testing"

	"github.com/windlass-operator/windlass/hooks/waves"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

func TestOnlyANodeSetWhoseSpecWaitsIsOutdated(t *testing.T) {
	set := func(spec string) object.Set {
		return testkit.Objects(t, "{apiVersion: infra.yaook.cloud/v1, kind: NodeSet, metadata: {name: a}, spec: "+spec+"}")
	}
	manifest := set("{template: {mtu: 1}}")
	markOutdatedNodeSets(manifest, set("{template: {mtu: 1}}"))
	testkit.Equal(t, "with the same spec", object.Annotation(manifest.Sorted()[0], annotation.Outdated), "")

	markOutdatedNodeSets(manifest, set("{template: {mtu: 2}}"))
	marked := manifest.Sorted()[0]
	testkit.Equal(t, "with another spec", object.Annotation(marked, annotation.Outdated), "true")
	markOutdatedNodeSets(manifest, set("{template: {mtu: 2}}"))
	testkit.Equal(t, "the hash after another reconcile", waves.Hash(manifest.Sorted()[0]), waves.Hash(marked))
}
