package pipeline

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/hooks/waves"
	"github.com/windlass-operator/windlass/internal/catalog"
	"github.com/windlass-operator/windlass/internal/finding"
	"github.com/windlass-operator/windlass/internal/ledger"
	"github.com/windlass-operator/windlass/internal/object"
)

var targetPath = finding.Dotted("spec.targetRelease")

// decide works out the transition. checked has the findings on the spec's structure.
func decide(releases transition.Releases, request Request, spec map[string]any, checked finding.List) (transition.Transition, finding.List) {
	refused := transition.Transition{Type: transition.Refused}
	target, given := spec["targetRelease"].(string)
	if !given && checked.Failed() {
		return refused, nil
	}
	if request.Ledger.Purging {
		return refused, finding.List{finding.Errorf(finding.Dotted("metadata.name"), "a purge of this resource has begun, and part of its data may be gone").
			Fix("Delete the resource, and run windlass purge again to its end.")}
	}
	if findings := takeRestoredRelease(releases, request); findings.Failed() {
		return refused, findings
	}
	l := request.Ledger
	reported, _, _ := unstructured.NestedString(request.Resource.Object, "status", "installedRelease")
	if reported != "" && !request.Offline && l.Installed+l.Committed+l.Requests[transition.RestoredAnnotation] == "" {
		// Going on would look like a first install, and skip the hop guard and the migrations.
		return refused, finding.List{finding.Errorf(finding.Dotted("status.installedRelease"),
			"%s was installed, but the ledger in ConfigMap %s is gone", reported, ledger.Name(object.AsParent(request.Resource))).
			Fix("Restore it, or name the release that the database holds in the annotation %s.", transition.RestoredAnnotation)}
	}
	return releases.Decide(transition.State{
		Installed: l.Installed, Committed: l.Committed,
		Target: target, Allow: object.Annotation(request.Resource, transition.AllowAnnotation),
	})
}

// RestoreRequested reports whether a person has named the database's release, and the ledger does not show it yet.
func RestoreRequested(resource *object.Object, l *ledger.Ledger) bool {
	value := object.Annotation(resource, transition.RestoredAnnotation)
	return value != "" && value != l.Requests[transition.RestoredAnnotation]
}

// takeRestoredRelease believes a person about what the database holds, and forgets every Job that ran on the old one.
func takeRestoredRelease(releases transition.Releases, request Request) finding.List {
	l, value := request.Ledger, object.Annotation(request.Resource, transition.RestoredAnnotation)
	if value == "" && l.Installed != "" {
		delete(l.Requests, transition.RestoredAnnotation)
	}
	if !RestoreRequested(request.Resource, l) {
		return nil
	}
	release, findings := releases.Restored(value)
	if findings.Failed() {
		return findings
	}
	l.Installed, l.Committed, l.Requests[transition.RestoredAnnotation] = release, "", value
	clear(l.Waves)
	clear(l.DataAt)
	for name, job := range l.Jobs {
		l.Jobs[name] = ledger.Job{Runs: job.Runs}
	}
	return nil
}

// values returns the spec, and under one reserved key what the operator adds.
func (p *Pipeline) values(spec map[string]any, request Request, t transition.Transition) map[string]any {
	values := maps.Clone(spec)
	values["windlass"] = map[string]any{
		"name":               request.Resource.GetName(),
		"release":            t.To,
		"installedRelease":   t.From,
		"passwordGeneration": int64(request.Ledger.PasswordGeneration),
		"members":            int64(request.Ledger.Members.Count),
		"registry":           p.options.Registry,
		"clusterDomain":      p.options.ClusterDomain,
		"namespaceTerm":      p.options.NamespaceTerm,
	}
	return values
}

// Deployed returns the options that the values of a release were made with. What those do not tell stays as it is.
func (o Options) Deployed(values map[string]any) Options {
	added, _ := values["windlass"].(map[string]any)
	if registry, known := added["registry"].(string); known {
		o.Registry = registry
		o.ClusterDomain, _ = added["clusterDomain"].(string)
		o.NamespaceTerm, _ = added["namespaceTerm"].(bool)
	}
	return o
}

// checkConfigAlone adds the findings on the config files of a resource that is refused for another reason, so that a
// user sees all faults at once. A spec too broken to render has only the findings that it had.
func (p *Pipeline) checkConfigAlone(ctx context.Context, kind *catalog.Kind, request Request, spec map[string]any, result *Result) error {
	if spec == nil {
		return nil
	}
	request.Offline, request.Ledger = true, ledger.New()
	trial := &Result{Values: p.values(spec, request, transition.Transition{To: result.Transition.To})}
	if p.build(ctx, kind, request, trial) != nil {
		return ctx.Err()
	}
	result.Attempt = trial.Output.Objects
	for _, f := range trial.Output.Findings {
		within := func(known finding.Finding) bool {
			return len(known.Path) <= len(f.Path) && slices.Equal(known.Path, f.Path[:len(known.Path)])
		}
		if !slices.ContainsFunc(result.Findings.Errors(), within) {
			result.Findings = append(result.Findings, f)
		}
	}
	return nil
}

// checkImagesMove refuses an upgrade that would record a new release while the old code goes on running.
func checkImagesMove(request Request, t transition.Transition, out *hooks.Output) finding.List {
	if t.Type != transition.Upgrade || request.Ledger.Committed != "" {
		return nil
	}
	var stuck finding.List
	for _, running := range request.Applied.Sorted() {
		desired := out.Objects[object.KeyOf(running)]
		if desired == nil || object.Annotation(running, waves.ReleaseAnnotation) != t.From {
			continue
		}
		if mainImage(desired) != mainImage(running) {
			return nil
		}
		stuck = append(stuck, finding.Errorf(targetPath, "%s would run the same image on %s as on %s, %s",
			object.KeyOf(running), t.To, t.From, mainImage(running)).Fix("Change its image together with targetRelease."))
	}
	return stuck
}

func mainImage(workload *object.Object) string {
	pod, err := object.Pod(workload)
	if err != nil || len(pod.Spec.Containers) == 0 {
		return ""
	}
	return pod.Spec.Containers[0].Image
}
