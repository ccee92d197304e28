package references

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// mountCopies points the volumes in annotation.Copy at immutable copies of a user's Secrets and ConfigMaps, and adds the copies
// to the release. A change then rolls the pods, and if the new pods do not start, the old pods can still restart or move.
func mountCopies(workload *object.Object, out *hooks.Output, snapshot *hooks.Snapshot) error {
	volumes := object.AnnotationList(workload, annotation.Copy)
	if len(volumes) == 0 {
		return nil
	}
	return snapshot.Pods.Edit(workload, func(pod *corev1.PodTemplateSpec) {
		sources := map[string]int{}
		for _, reference := range object.References(&pod.Spec) {
			if !slices.Contains(volumes, reference.Volume) {
				continue
			}
			name := fmt.Sprintf("%s-%s-%d", workload.GetName(), reference.Volume, sources[reference.Volume])
			sources[reference.Volume]++
			data, found := snapshot.Data[reference.Key]
			if !found && (snapshot.Offline || !reference.Optional) {
				continue
			}
			copied := copyOf(reference.Key.Kind, name, mountedData(reference, data), workload)
			out.Objects[object.KeyOf(copied)] = copied
			*reference.Name = copied.GetName()
		}
	})
}

func copyOf(kind, name string, data hooks.Data, workload *object.Object) *object.Object {
	o := &object.Object{Object: map[string]any{"apiVersion": "v1", "kind": kind, "immutable": true}}
	encoded := map[string]any{}
	for key, value := range data {
		encoded[key] = base64.StdEncoding.EncodeToString(value)
	}
	if len(encoded) > 0 {
		o.Object[map[string]string{"Secret": "data", "ConfigMap": "binaryData"}[kind]] = encoded
	}
	o.SetName(name + "-" + object.Digest(encoded))
	o.SetNamespace(workload.GetNamespace())
	o.SetLabels(maps.Clone(workload.GetLabels()))
	o.SetAnnotations(map[string]string{annotation.Config: name, annotation.Wave: object.Annotation(workload, annotation.Wave)})
	return o
}
