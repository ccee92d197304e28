package volumes

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/internal/object"
	"github.com/windlass-operator/windlass/internal/testkit"
)

var setKey = object.Key{Group: "apps", Kind: "StatefulSet", Name: "db"}

func claimSpec(class, size string) string {
	return fmt.Sprintf("spec: {storageClassName: %s, resources: {requests: {storage: %s}}}", class, size)
}

func statefulSet(class, size string) string {
	return `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {selector: {matchLabels: {app: db}},
  volumeClaimTemplates: [{metadata: {name: data}, ` + claimSpec(class, size) + "}]}}\n---\n"
}

func TestAPendingClaimWithNoClassGetsOne(t *testing.T) {
	r := testkit.NewNamespace(t, `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-db-0, labels: {app: db}},
  status: {phase: Pending}, `+claimSpec("null", "2Gi")+"}").Widget(t, "a")
	r.Gather(t, Gather, statefulSet("chosen", "2Gi"))
	claim := testkit.As[corev1.PersistentVolumeClaim](t, r.Objects[object.Key{Kind: "PersistentVolumeClaim", Name: "data-db-0"}])
	testkit.Equal(t, "class", *claim.Spec.StorageClassName, "chosen")
}

func TestAClaimOf2Gi(t *testing.T) {
	for name, tc := range map[string]struct{ has, class, size, want, says string }{
		"stays":       {"elastic", "elastic", "2048Mi", "2Gi", ""},
		"grows":       {"elastic", "elastic", "4Gi", "4Gi", ""},
		"cannot grow": {"rigid", "rigid", "4Gi", "2Gi", "spec.storageSize: claim data-db-0 stays at 2Gi: its StorageClass does not let volumes grow."},
		"cannot shrink": {"elastic", "elastic", "1Gi", "2Gi",
			"spec.storageSize: claim data-db-0 has 2Gi, and a volume cannot shrink to 1Gi. Give at least 2Gi."},
		"cannot move": {"rigid", "elastic", "2Gi", "2Gi",
			"spec.storageClassName: claim data-db-0 has the class rigid, and a volume cannot change its class. Set it back to rigid. " +
				"If there is no data yet, delete and purge the resource instead."},
	} {
		r := testkit.NewNamespace(t, statefulSet(tc.has, "2Gi")+`
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: elastic}, allowVolumeExpansion: true}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-db-0, labels: {app: db}}, status: {phase: Bound}, `+claimSpec(tc.has, "2Gi")+"}").Widget(t, "a")
		out, snapshot := r.Gather(t, Gather, statefulSet(tc.class, tc.size))
		testkit.Must(t, PostRender(out, snapshot))
		claim := testkit.As[corev1.PersistentVolumeClaim](t, r.Objects[object.Key{Kind: "PersistentVolumeClaim", Name: "data-db-0"}])
		testkit.Equal(t, name, []string{claim.Spec.Resources.Requests.Storage().String(), strings.Join(snapshot.Findings.Strings(), "\n")},
			[]string{tc.want, tc.says})
		testkit.Equal(t, name+": the immutable spec",
			testkit.As[appsv1.StatefulSet](t, out.Objects[setKey]).Spec, testkit.As[appsv1.StatefulSet](t, r.Objects[setKey]).Spec)
	}
}

func TestAMissingClassIsAWait(t *testing.T) {
	_, snapshot := testkit.NewNamespace(t, "").Widget(t, "a").Gather(t, Gather, statefulSet("fast", "1Gi"))
	testkit.Equal(t, "waits", snapshot.Unresolved, map[object.Key]string{setKey: "StorageClass fast does not exist"})
}
