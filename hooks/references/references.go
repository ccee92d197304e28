// Package references makes pods wait until the Secrets and ConfigMaps that they need exist, and restarts pods when content that
// they read only at their start changes.
package references

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// Gather reads what the pods refer to and the chart does not render.
func Gather(ctx context.Context, env *hooks.Env, objects object.Set, snapshot *hooks.Snapshot) error {
	seen := map[object.Key]bool{}
	for _, o := range objects.Filter(object.HasPods) {
		pod, err := snapshot.Pods.Get(o)
		if err == nil {
			err = awaitClients(ctx, env, o, snapshot)
		}
		if err != nil {
			return err
		}
		followed := append(object.AnnotationList(o, annotation.RestartOn), object.AnnotationList(o, annotation.Copy)...)
		for _, reference := range object.References(&pod.Spec) {
			key := reference.Key
			// Nothing depends on the content of such a ConfigMap, and each node has some that would need a watch.
			isIgnored := key.Kind == "ConfigMap" && reference.Optional && !slices.Contains(followed, reference.Volume)
			if objects[key] != nil || seen[key] || isIgnored {
				continue
			}
			seen[key] = true
			data, _, err := snapshot.Read(ctx, env.Store, key)
			if err != nil {
				return err
			}
			for _, value := range data {
				if key.Kind == "Secret" {
					snapshot.Sensitive = append(snapshot.Sensitive, string(value))
				}
			}
		}
	}
	return nil
}

// PostRender gives a wait reason to each object that cannot be applied yet, or whose pods could not start.
func PostRender(out *hooks.Output, snapshot *hooks.Snapshot) error {
	for _, o := range out.Objects.Sorted() {
		key := object.KeyOf(o)
		if reason, unresolved := snapshot.Unresolved[key]; unresolved {
			out.WaitReasons[key] = reason
		}
		restartOn := object.AnnotationList(o, annotation.RestartOn)
		err := snapshot.Pods.Edit(o, func(pod *corev1.PodTemplateSpec) {
			var content []hooks.Data
			for _, reference := range object.References(&pod.Spec) {
				if reason := waitReason(reference, out, snapshot); reason != "" && out.WaitReasons[key] == "" {
					out.WaitReasons[key] = reason
				}
				if slices.Contains(restartOn, reference.Volume) {
					content = append(content, mountedData(reference, snapshot.Data[reference.Key]))
				}
			}
			if len(content) > 0 {
				object.Annotate(pod, annotation.MountedContent, object.Digest(content))
			}
		})
		if err != nil {
			return err
		}
		if err := mountCopies(o, out, snapshot); err != nil {
			return err
		}
	}
	return nil
}

func mountedData(reference object.Reference, data hooks.Data) hooks.Data {
	if len(reference.Items) == 0 {
		return data
	}
	selected := hooks.Data{}
	for _, item := range reference.Items {
		if value, found := data[item.Key]; found {
			selected[item.Key] = value
		}
	}
	return selected
}

func waitReason(reference object.Reference, out *hooks.Output, snapshot *hooks.Snapshot) string {
	key := reference.Key
	switch {
	case snapshot.Unresolved[key] != "":
		return snapshot.Unresolved[key]
	case out.Objects[key] != nil:
		return out.WaitReasons[key]
	case reference.Optional || snapshot.Offline:
		return ""
	case snapshot.Data[key] == nil:
		return fmt.Sprintf("%s does not exist", key)
	}
	for _, item := range reference.Items {
		if _, found := snapshot.Data[key][item.Key]; !found {
			return fmt.Sprintf("%s has no key %s", key, item.Key)
		}
	}
	return ""
}
