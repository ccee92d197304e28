package rollout

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/windlass-operator/windlass/hooks/waves"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

const (
	rolledOut   = "observedGeneration: 2, replicas: 3, updatedReplicas: 3, availableReplicas: 3"
	oneMissing  = "observedGeneration: 2, replicas: 3, updatedReplicas: 3, availableReplicas: 2"
	terminating = "deletionTimestamp: '2026-03-02T12:00:00Z'"
)

// namespace returns all of its Events for any object.
type namespace struct{ *testkit.Namespace }

func (n namespace) Events(ctx context.Context, _ types.UID) ([]corev1.Event, error) {
	var events corev1.EventList
	err := n.List(ctx, nil, &events)
	return events.Items, err
}

func inspect(t *testing.T, cluster string) *Inspector {
	n := namespace{testkit.NewNamespace(t, cluster)}
	parent := object.Parent{Group: "example.org", Plural: "widgets", Name: "a"}
	for _, o := range n.Objects {
		if o.GetKind() == "Pod" {
			labels := parent.Labels()
			labels["app"], labels[annotation.RunLabel] = "api", o.GetLabels()[annotation.RunLabel]
			labels[batchv1.JobNameLabel] = labels[annotation.RunLabel]
			o.SetLabels(labels)
		}
	}
	var pods corev1.PodList
	err := n.List(t.Context(), parent.Labels(), &pods)
	inspector := NewInspector(n, pods.Items, func(time.Duration) {})
	testkit.Must(t, err)
	return inspector
}

func pod(metadata, spec, status string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: p, %s}, spec: {%s}, status: {%s}}\n---\n", metadata, spec, status)
}

func workloadWith(t *testing.T, kind, status string) *object.Object {
	return testkit.Object(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: api, generation: 2},
  spec: {replicas: 3, selector: {matchLabels: {app: api}}}, status: {%s}}`, kind, status))
}

func outcomeOf(t *testing.T, inspector *Inspector, kind, status string) outcome.Outcome {
	got, err := inspector.Workload(t.Context(), workloadWith(t, kind, status))
	testkit.Must(t, err)
	return got
}

func TestRolledOutMeansTheOldPodsAreGone(t *testing.T) {
	for _, tc := range []struct{ kind, status, pods, want string }{
		{"Deployment", rolledOut, pod("", "", "phase: Running"), ""},
		{"Deployment", rolledOut, pod(terminating, "", "phase: Failed"), ""},
		{"Deployment", rolledOut, pod(terminating, "", "phase: Running"), "Deployment api: old pod p is terminating"},
		{"Deployment", strings.Replace(rolledOut, "2", "1", 1), "", "Deployment api is starting to roll out"},
		{"Deployment", strings.Replace(rolledOut, "replicas: 3", "replicas: 4", 1), "", "Deployment api: 3 of 3 pods are updated, 3 available"},
		{"StatefulSet", strings.Replace(rolledOut, "updatedReplicas: 3", "updatedReplicas: 1", 1), "", "StatefulSet api: 1 of 3 pods are updated, 3 available"},
		{"DaemonSet", "observedGeneration: 2, desiredNumberScheduled: 2, currentNumberScheduled: 2, updatedNumberScheduled: 1, numberAvailable: 2", "",
			"DaemonSet api: 1 of 2 pods are updated, 2 available"},
	} {
		got := outcomeOf(t, inspect(t, tc.pods), tc.kind, tc.status)
		testkit.Equal(t, "message, and done", []any{got.Message, got.IsDone()}, []any{tc.want, tc.want == ""})
	}
}

func TestRootCauses(t *testing.T) {
	const (
		unscheduled = `conditions: [{type: PodScheduled, status: "False", message: "No room. preemption: none"}]`
		keys        = `affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
  {matchExpressions: [{key: a, operator: Exists}]}, {matchExpressions: [{key: b, operator: Exists}, {key: ns, operator: In, values: [x]}]}]}}}`
		node  = "{apiVersion: v1, kind: Node, metadata: {name: node, labels: "
		claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: "
	)
	withClaim := pod("", "volumes: [{persistentVolumeClaim: {claimName: data}}]", unscheduled)
	container := func(state string) string { return pod("", "", "containerStatuses: [{name: c, image: i, "+state+"}]") }
	for want, cluster := range map[string]string{
		"no node has any of the labels a, b with ns in (x)":                                     pod("", keys, unscheduled) + node + "{b: x}}}",
		"pod p cannot be scheduled: No room.":                                                   pod("", keys, unscheduled) + node + "{a: x}}}",
		"claim data does not exist":                                                             withClaim,
		"claim data is not bound: it names no StorageClass, and the cluster has no default one": withClaim + claim + "{}}",
		"claim data of StorageClass fast is not bound: No room.":                                withClaim + claim + "{storageClassName: fast}}",
		"pod p: image i cannot be pulled":                                                       container("state: {waiting: {reason: ImagePullBackOff}}"),
		"pod p: container c cannot start: no user":                                              container("state: {waiting: {reason: CreateContainerConfigError, message: no user}}"),
		"pod p: container c keeps ending with exit code 137 (OOMKilled):\nbye": container(
			"restartCount: 2, lastState: {terminated: {exitCode: 137, reason: OOMKilled, message: bye}}"),
	} {
		got := outcomeOf(t, inspect(t, cluster), "Deployment", oneMissing)
		testkit.Equal(t, "outcome", got, outcome.Waiting("Deployment api: %s", want))
	}
	got := outcomeOf(t, inspect(t, ""), "Deployment", oneMissing+`, conditions: [{type: ReplicaFailure, status: "True", message: exceeded quota}]`)
	testkit.Equal(t, "outcome", got, outcome.Waiting("Deployment api: exceeded quota"))
}

func TestLeftover(t *testing.T) {
	const owned = "ownerReferences: [{kind: Job, controller: true}]"
	api := object.SetOf([]*object.Object{workloadWith(t, "Deployment", "")})
	for name, tc := range map[string]struct {
		pod     string
		applied object.Set
		want    bool
	}{
		"of a workload":         {pod("", "", ""), api, false},
		"of a removed workload": {pod(terminating, "", ""), nil, true},
		"of a Job":              {pod(owned+", labels: {windlass.dev/run: j}", "", ""), nil, true},
		"of a CronJob":          {pod(owned, "", ""), nil, false},
		"finished":              {pod("", "", "phase: Succeeded"), nil, false},
	} {
		testkit.Equal(t, name, !inspect(t, tc.pod).Leftover(tc.applied).IsDone(), tc.want)
	}
}

func TestNested(t *testing.T) {
	const degraded = `observedGeneration: 2, conditions: [{type: Available, status: "True"}, {type: Ready, status: "False", reason: %s, message: why}]`
	for status, want := range map[string]waves.Health{
		`observedGeneration: 2, conditions: [{type: Ready, status: "True"}]`: {},
		`observedGeneration: 1, conditions: [{type: Ready, status: "True"}]`: {Outcome: outcome.Progressing("DB a has not been reconciled yet")},
		fmt.Sprintf(degraded, outcome.JobFailed):                             {Outcome: outcome.Waiting("DB a: why"), Serving: true},
		fmt.Sprintf(degraded, outcome.InProgress):                            {Outcome: outcome.Progressing("DB a: why"), Serving: true},
	} {
		testkit.Equal(t, status, Nested(testkit.Object(t, "{kind: DB, metadata: {name: a, generation: 2}, status: {"+status+"}}")), want)
	}
}

func TestRunMessages(t *testing.T) {
	const (
		label  = "labels: {windlass.dev/run: j}"
		failed = `conditions: [{type: Failed, status: "True", message: deadline}]`
	)
	for want, tc := range map[string]struct{ status, pods string }{
		"It ended with exit code 2:\nno table":   {failed, pod(label, "", "containerStatuses: [{state: {terminated: {exitCode: 2, message: no table}}}]")},
		"deadline":                               {failed, ""},
		"Job j: cannot create a pod: no room":    {"", event(1, 0, failedCreate, "Error creating: no room")},
		"Job j: pod p: image i cannot be pulled": {"", pod(label, "", "initContainerStatuses: [{image: i, state: {waiting: {reason: ErrImagePull}}}]")},
	} {
		job := testkit.As[batchv1.Job](t, testkit.Object(t, "{kind: Job, metadata: {name: j, annotations: {windlass.dev/run: '1'}}, status: {"+tc.status+"}}"))
		run, _, err := inspect(t, tc.pods).Run(t.Context(), job)
		testkit.Must(t, err)
		testkit.Equal(t, "message", run.Outcome.Message, want)
	}
}

func TestALineThatTheKubeletCutIsLeftOut(t *testing.T) {
	end := &corev1.ContainerStateTerminated{ExitCode: 1, Message: strings.Repeat("s", 2043) + "\nlast"}
	testkit.Equal(t, "words", describeExit(end), "exit code 1:\nlast")
}
