package pipeline

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

var targetPath = finding.Dotted("spec.targetRelease")

// decideTransition returns the transition to the spec's target release. checked has the findings of the schema check.
func decideTransition(releases transition.Releases, request Request, spec map[string]any, checked finding.List) (transition.Transition, finding.List) {
	refused := transition.Transition{Type: transition.Refused}
	target, given := spec["targetRelease"].(string)
	if !given && checked.Failed() {
		return refused, nil
	}
	if request.Ledger.Purging {
		return refused, finding.List{finding.Errorf(finding.Dotted("metadata.name"), "a purge of this resource has begun, and part of its data may be gone").
			Fix("Delete the resource, and run windlass purge again to its end.")}
	}
	if findings := recordRestoredRelease(releases, request); findings.Failed() {
		return refused, findings
	}
	l := request.Ledger
	_, hasSchema := spec["database"].(map[string]any)
	return releases.Decide(transition.State{
		Installed: l.Installed, Committed: l.Committed, HasSchema: hasSchema,
		Target: target, Allow: object.Annotation(request.Resource, annotation.AllowUpgrade),
	})
}

// acceptTargetRelease lets a resource without a database change to any release. The upgrade path is checked by the parent of a
// per-node resource, and by each service of a Cloud.
func acceptTargetRelease(l *ledger.Ledger, spec map[string]any) {
	if target, _ := spec["targetRelease"].(string); target != "" && l.Installed != "" {
		l.Installed = target
	}
	l.Committed = ""
}

// RestoreRequested reports whether the database-release annotation has a value that the ledger has not recorded yet.
func RestoreRequested(resource *object.Object, l *ledger.Ledger) bool {
	value := object.Annotation(resource, annotation.DatabaseRelease)
	return value != "" && !slices.Contains(l.Restored, value)
}

// recordRestoredRelease records the release from the database-release annotation, and forgets the Jobs run on the old data.
func recordRestoredRelease(releases transition.Releases, request Request) finding.List {
	l, value := request.Ledger, object.Annotation(request.Resource, annotation.DatabaseRelease)
	if !RestoreRequested(request.Resource, l) {
		return nil
	}
	release, findings := releases.ParseDatabaseRelease(value)
	if findings.Failed() {
		return findings
	}
	l.Installed, l.Committed, l.Restored = release, "", append(l.Restored, value)
	l.Restore = nil
	l.ResetProgress()
	return nil
}

// values returns the Helm values: the spec, plus the operator's own values under the key "windlass".
func (p *Pipeline) values(spec map[string]any, request Request, t transition.Transition) map[string]any {
	values := maps.Clone(spec)
	if target := spec["targetRelease"]; target != t.To && request.AppliedValues != nil {
		keepImages(values, request.AppliedValues)
	}
	added := map[string]any{
		"name":               request.Resource.GetName(),
		"release":            t.To,
		"installedRelease":   t.From,
		"backupFirst":        needsBackup(request, t),
		"passwordGeneration": int64(request.Ledger.PasswordGeneration),
		"members":            int64(request.Ledger.Members.Count),
		"registry":           p.options.Registry,
		"clusterDomain":      p.options.ClusterDomain,
		"namespaceTerm":      p.options.NamespaceTerm,
	}
	if request.FinalSize {
		added["members"] = int64(0)
	}
	if version := request.Ledger.Members.Notes[ledger.VersionNote]; version != "" {
		added["memberVersion"], added["allowUpgrade"] = version, object.Annotation(request.Resource, annotation.AllowUpgrade)
	}
	if p.options.OperatorNamespace != "" {
		added["operatorNamespace"] = p.options.OperatorNamespace
	}
	if p.options.OperatorOnHost {
		added["operatorOnHost"] = true
	}
	if len(p.options.Images) > 0 {
		_ = unstructured.SetNestedStringMap(added, p.options.Images, "images") // It fails only for a nested path.
	}
	values["windlass"] = added
	return values
}

// WithInstalledReleaseOf returns a copy of values in which windlass.installedRelease is taken from other.
func WithInstalledReleaseOf(values, other map[string]any) map[string]any {
	ours, _ := values["windlass"].(map[string]any)
	theirs, _ := other["windlass"].(map[string]any)
	values, ours = maps.Clone(values), maps.Clone(ours)
	values["windlass"], ours["installedRelease"] = ours, theirs["installedRelease"]
	return values
}

// needsBackup is true until an upgrade is committed. A later backup would not contain the old release's data.
func needsBackup(request Request, t transition.Transition) bool {
	return t.Type == transition.Upgrade && request.Ledger.Committed == "" &&
		object.Annotation(request.Resource, annotation.SkipBackup) != t.Name()
}

// FromValues returns the options that a release's values were rendered with. Options not stored in values are taken from o.
func (o Options) FromValues(values map[string]any) Options {
	added, _ := values["windlass"].(map[string]any)
	if registry, known := added["registry"].(string); known {
		o.Registry = registry
		o.Images, _, _ = unstructured.NestedStringMap(added, "images")
		o.ClusterDomain, _ = added["clusterDomain"].(string)
		o.OperatorNamespace, _ = added["operatorNamespace"].(string)
		o.OperatorOnHost, _ = added["operatorOnHost"].(bool)
		o.NamespaceTerm, _ = added["namespaceTerm"].(bool)
	}
	return o
}

// keepImages replaces each workload's image in values with the one in applied. It is used when the spec already targets a later
// release, whose images must not run before the upgrade in progress has finished.
func keepImages(values, applied map[string]any) {
	if _, isSection := values["image"].(map[string]any); !isSection {
		if delete(values, "image"); applied["image"] != nil {
			values["image"] = applied["image"]
		}
	}
	for name, value := range values {
		if block, isBlock := value.(map[string]any); isBlock && name != "policy" && !strings.HasSuffix(name, "Config") {
			before, _ := applied[name].(map[string]any)
			block = maps.Clone(block)
			keepImages(block, before)
			values[name] = block
		}
	}
}

// addConfigFindings renders a resource that is already refused and adds the findings on its config files, so that the user sees
// all errors at once. If the spec is too broken to render, nothing is added.
func (p *Pipeline) addConfigFindings(ctx context.Context, kind *catalog.Kind, request Request, spec map[string]any, result *Result, isApplied func(finding.Finding) bool) error {
	request.Offline, request.Ledger = true, ledger.New()
	trial := &Result{Values: p.values(spec, request, transition.Transition{To: result.Transition.To})}
	if p.build(ctx, kind, request, trial) != nil {
		return ctx.Err()
	}
	result.Rendered = trial.Output.Objects
	// The error is ignored, because a refused spec may render to an invalid NodeSet.
	onNodes, _ := p.checkNodeSets(ctx, request, result.Rendered)
	refused := result.Findings.Errors().Paths()
	for _, f := range append(trial.Output.Findings, onNodes...).Ratchet(isApplied) {
		if refused.HasPrefixOf(f.Path) {
			continue
		}
		if result.Findings = append(result.Findings, f); f.Severity == finding.Error {
			refused.Add(f.Path)
		}
	}
	return nil
}
