package pipeline

import (
	"maps"
	"path"
	"slices"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// The checks in this file find errors of a spec that show only in the rendered objects.

// checkImagesChange refuses an upgrade that changes no image: it would record the new release while the old code runs.
func checkImagesChange(request Request, t transition.Transition, out *hooks.Output) (findings finding.List) {
	if t.Type != transition.Upgrade || request.Ledger.Committed != "" {
		return nil
	}
	for _, running := range request.Applied.Sorted() {
		desired := out.Objects[object.KeyOf(running)]
		if desired == nil || object.Annotation(running, annotation.Release) != t.From {
			continue
		}
		if mainImage(desired) != mainImage(running) {
			return nil
		}
		findings = append(findings, finding.Errorf(targetPath, "%s would run the same image on %s as on %s, %s",
			object.KeyOf(running), t.To, t.From, mainImage(running)).Fix("Change its image together with targetRelease."))
	}
	return findings
}

func mainImage(workload *object.Object) string {
	pod, err := object.Pod(workload)
	if err != nil || len(pod.Spec.Containers) == 0 {
		return ""
	}
	return pod.Spec.Containers[0].Image
}

// checkBlankLedger compares a new ledger with what exists in the namespace. If the ledger was lost, an install would skip the
// upgrade path check and the migrations. With a stale database-release annotation, it would skip creating the schema.
func checkBlankLedger(request Request, snapshot *hooks.Snapshot) finding.List {
	reported := status.Of(request.Resource).InstalledRelease
	restored, named := request.Ledger.Installed, len(request.Ledger.Restored) > 0
	lost := func(at, evidence string) finding.List {
		return finding.List{finding.Errorf(finding.Dotted(at), "%s, but the ledger in ConfigMap %s is gone", evidence, ledger.Name(object.AsParent(request.Resource))).
			Fix("Restore it, or name the release that the database holds in the annotation %s.", annotation.DatabaseRelease)}
	}
	switch {
	case !named && reported != "":
		return lost("status.installedRelease", reported+" was installed")
	case !named && snapshot.KeysMadeBefore != "":
		return lost("metadata.name", "Secret "+snapshot.KeysMadeBefore+" is from an earlier install")
	case restored != "" && reported == "" && snapshot.KeysMissing != "":
		return finding.List{finding.Errorf(finding.Path{"metadata", "annotations", annotation.DatabaseRelease},
			"it says that a database of %s is here, but its keys in Secret %s are not", restored, snapshot.KeysMissing).
			Fix("Restore that Secret first, or remove the annotation for a first install.")}
	}
	return nil
}

// checkMounts refuses an extra volume at a path that the chart uses. The API server would refuse it only in mid-rollout.
func checkMounts(spec map[string]any, result *Result) (findings finding.List) {
	reported := map[string]bool{}
	for _, o := range result.Output.Objects.Sorted() {
		if !object.HasPods(o) {
			continue
		}
		// The hooks have already parsed the pod template, so this cannot fail.
		pod, _ := result.Snapshot.Pods.Get(o)
		for _, container := range pod.Spec.Containers {
			taken := map[string]bool{}
			for _, mount := range container.VolumeMounts {
				at := path.Clean(mount.MountPath)
				if taken[at] && !reported[mount.MountPath] {
					reported[mount.MountPath] = true
					findings = append(findings, finding.Errorf(findMount(finding.Path{"spec"}, spec, mount.MountPath),
						"%s already has a volume at %s", object.KeyOf(o), at).Fix("Choose another path."))
				}
				taken[at] = true
			}
		}
	}
	return findings
}

// findMount returns the path of the extraVolumes entry with the given mountPath, or nil.
func findMount(at finding.Path, block map[string]any, mountPath string) finding.Path {
	volumes, _ := block["extraVolumes"].([]any)
	for i, volume := range volumes {
		if fields, _ := volume.(map[string]any); fields["mountPath"] == mountPath {
			return at.Child("extraVolumes").Index(i).Child("mountPath")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(block)) {
		inner, _ := block[name].(map[string]any)
		if found := findMount(at.Child(name), inner, mountPath); found != nil {
			return found
		}
	}
	return nil
}
