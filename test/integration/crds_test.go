package integration

import (
	"maps"
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/internal/operator"
)

// These are not parallel, as CRDs belong to the whole cluster.

const memcachedCRD = "customresourcedefinition/memcachedservices.infra.yaook.cloud"

func TestAnotherOperatorsCRDStopsTheStart(t *testing.T) {
	site := cluster.NewIdleSite(t)
	const last = "customresourcedefinition/mysqlusers.infra.yaook.cloud"
	site.Patch(memcachedCRD, `metadata: {annotations: {windlass.dev/hash: outdated}}`)
	site.Patch(last, `metadata: {labels: {app.kubernetes.io/managed-by: Helm}, annotations: {meta.helm.sh/release-name: yaook-crds}}`)
	defer site.Patch(last, `metadata: {labels: {app.kubernetes.io/managed-by: windlass}}`)
	before := site.Versions("customresourcedefinition")

	site.Options.SkipCRDs = false
	err := operator.Run(t.Context(), cluster.Config, site.Pipeline, site.Options)
	want := "CRD mysqlusers.infra.yaook.cloud belongs to another operator (written by: Helm release yaook-crds"
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
	if !maps.Equal(before, site.Versions("customresourcedefinition")) {
		t.Error("a CRD was changed")
	}
}

func TestOutdatedCRDIsApplied(t *testing.T) {
	site := cluster.NewIdleSite(t)
	site.Patch(memcachedCRD, `{metadata: {annotations: {windlass.dev/hash: outdated}}, spec: {names: {categories: [outdated]}}}`)
	site.Options.SkipCRDs = false
	site.StartOperator()
	site.Apply(`{apiVersion: infra.yaook.cloud/v1, kind: MemcachedService, metadata: {name: a}, spec: {}}`)
	site.WaitReady("memcachedservice/a")
	if categories := site.Field(memcachedCRD, "spec", "names", "categories"); categories != "[windlass]" {
		t.Errorf("the categories are %s", categories)
	}
}

func TestAProcessLeavesTheCRDsOfOtherKinds(t *testing.T) {
	site := cluster.NewIdleSite(t)
	const other = "customresourcedefinition/mysqlusers.infra.yaook.cloud"
	for _, crd := range []string{memcachedCRD, other} {
		site.Patch(crd, `metadata: {annotations: {windlass.dev/hash: outdated}}`)
	}
	site.Options.SkipCRDs, site.Options.Kinds, site.Options.ExceptKinds = false, []string{"MemcachedService", "MySQLUser"}, []string{"mysqlusers"}
	site.StartOperator()
	site.Apply(`{apiVersion: infra.yaook.cloud/v1, kind: MemcachedService, metadata: {name: a}, spec: {}}`)
	site.WaitReady("memcachedservice/a")
	hash := func(crd string) string { return site.Field(crd, "metadata", "annotations", "windlass.dev/hash") }
	if hash(memcachedCRD) == "outdated" || hash(other) != "outdated" {
		t.Errorf("the hashes are %s for its own kind and %s for the other", hash(memcachedCRD), hash(other))
	}
}
