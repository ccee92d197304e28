package scheduling

import (
	"fmt"
	"testing"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

func TestEachKeyIsATermAndAToleration(t *testing.T) {
	const placed = `{spec: {tolerations: [{key: own}, {key: a, operator: Exists}, {key: b, operator: Exists}],
  affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
    {matchExpressions: [{key: a, operator: Exists}%[1]s]}, {matchExpressions: [{key: b, operator: Exists}%[1]s]}]}}}}}`
	for kind, shape := range map[string]string{
		"Deployment": "apiVersion: apps/v1, spec: {template: %s}",
		"DaemonSet":  "apiVersion: apps/v1, spec: {template: %s}",
		"Job":        "apiVersion: batch/v1, spec: {template: %s}",
		"CronJob":    "apiVersion: batch/v1, spec: {jobTemplate: {spec: {template: %s}}}",
	} {
		with := func(pod string) *object.Object {
			return testkit.Object(t, fmt.Sprintf(`{kind: %s, metadata: {name: x, namespace: cloud, annotations: {%s: "a,b"}}, %s}`,
				kind, annotation.SchedulingKeys, fmt.Sprintf(shape, pod)))
		}
		for hook, term := range map[Hook]string{{}: "", {NamespaceTerm: true}: ", {key: namespace.yaook.cloud, operator: In, values: [cloud]}"} {
			o := with("{spec: {tolerations: [{key: own}]}}")
			testkit.Must(t, hook.PostRender(hooks.NewOutput(object.SetOf([]*object.Object{o})), hooks.NewSnapshot(true)))
			testkit.Equal(t, kind, testkit.Pod(t, o), testkit.Pod(t, with(fmt.Sprintf(placed, term))))
		}
	}
}
