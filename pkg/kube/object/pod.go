package object

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// IsJob reports whether o is a Job.
func IsJob(o *Object) bool { return o.GetAPIVersion() == "batch/v1" && o.GetKind() == "Job" }

// IsCronJob reports whether o is a CronJob.
func IsCronJob(o *Object) bool { return o.GetAPIVersion() == "batch/v1" && o.GetKind() == "CronJob" }

// IsWorkload reports whether o keeps pods running.
func IsWorkload(o *Object) bool {
	kind := o.GetKind()
	return o.GetAPIVersion() == "apps/v1" && (kind == "Deployment" || kind == "StatefulSet" || kind == "DaemonSet")
}

// HasPods reports whether o has a pod template.
func HasPods(o *Object) bool { return podPath(o) != nil }

func podPath(o *Object) []string {
	switch {
	case IsWorkload(o) || IsJob(o):
		return []string{"spec", "template"}
	case IsCronJob(o):
		return []string{"spec", "jobTemplate", "spec", "template"}
	}
	return nil
}

// Pod returns a copy of the pod template of an object that has one.
func Pod(o *Object) (*corev1.PodTemplateSpec, error) {
	field, _, _ := unstructured.NestedFieldNoCopy(o.Object, podPath(o)...)
	fields, _ := field.(map[string]any)
	pod := &corev1.PodTemplateSpec{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, pod); err != nil {
		return nil, fmt.Errorf("read the pod template of %s: %w", KeyOf(o), err)
	}
	return pod, nil
}

// PodSpec returns o's pod spec without copying it, or nil.
func PodSpec(o *Object) map[string]any {
	if !HasPods(o) {
		return nil
	}
	field, _, _ := unstructured.NestedFieldNoCopy(o.Object, append(podPath(o), "spec")...)
	fields, _ := field.(map[string]any)
	return fields
}

// EditPod changes the pod template of o, and does nothing to an object without one.
func EditPod(o *Object, edit func(*corev1.PodTemplateSpec)) error { return Pods{}.Edit(o, edit) }

// Pods converts each object's pod template only once, because the conversion is slow. Every change to a template must use Edit.
type Pods map[*Object]*corev1.PodTemplateSpec

// Get is Pod, but the caller must not change the result.
func (p Pods) Get(o *Object) (_ *corev1.PodTemplateSpec, err error) {
	if p[o] == nil {
		p[o], err = Pod(o)
	}
	return p[o], err
}

// Edit is EditPod.
func (p Pods) Edit(o *Object, edit func(*corev1.PodTemplateSpec)) error {
	if !HasPods(o) {
		return nil
	}
	pod, err := p.Get(o)
	if err != nil {
		return err
	}
	edit(pod)
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	if err != nil {
		return fmt.Errorf("write the pod template of %s: %w", KeyOf(o), err)
	}
	// SetNestedMap would copy the fields again.
	path := podPath(o)
	parent, _, _ := unstructured.NestedFieldNoCopy(o.Object, path[:len(path)-1]...)
	if holder, isMap := parent.(map[string]any); isMap {
		holder[path[len(path)-1]] = fields
		return nil
	}
	return unstructured.SetNestedMap(o.Object, fields, path...)
}

// Reference is a place in a pod that names a Secret or a ConfigMap.
type Reference struct {
	Key      Key
	Optional bool
	// Volume is the name of the volume that mounts the object, or empty for an environment variable.
	Volume string
	// Items are the keys that the volume mounts. Empty means all keys.
	Items []corev1.KeyToPath
	// Name points at the name in the pod, so that it can be changed.
	Name *string
}

// References lists the Secrets and ConfigMaps that a pod mounts or takes environment variables from.
func References(pod *corev1.PodSpec) []Reference {
	var found references
	for _, volume := range pod.Volumes {
		found.inVolume(volume)
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		found.inEnvironment(container)
	}
	return found
}

type references []Reference

func (r *references) add(key func(string) Key, name *string, optional *bool, volume string, items []corev1.KeyToPath) {
	*r = append(*r, Reference{key(*name), optional != nil && *optional, volume, items, name})
}

func (r *references) inVolume(volume corev1.Volume) {
	if s := volume.Secret; s != nil {
		r.add(Secret, &s.SecretName, s.Optional, volume.Name, s.Items)
	}
	if c := volume.ConfigMap; c != nil {
		r.add(ConfigMap, &c.Name, c.Optional, volume.Name, c.Items)
	}
	if volume.Projected == nil {
		return
	}
	for _, source := range volume.Projected.Sources {
		if s := source.Secret; s != nil {
			r.add(Secret, &s.Name, s.Optional, volume.Name, s.Items)
		}
		if c := source.ConfigMap; c != nil {
			r.add(ConfigMap, &c.Name, c.Optional, volume.Name, c.Items)
		}
	}
}

func (r *references) inEnvironment(container corev1.Container) {
	for _, env := range container.Env {
		if from := env.ValueFrom; from != nil && from.SecretKeyRef != nil {
			r.add(Secret, &from.SecretKeyRef.Name, from.SecretKeyRef.Optional, "", nil)
		} else if from != nil && from.ConfigMapKeyRef != nil {
			r.add(ConfigMap, &from.ConfigMapKeyRef.Name, from.ConfigMapKeyRef.Optional, "", nil)
		}
	}
	for _, from := range container.EnvFrom {
		if from.SecretRef != nil {
			r.add(Secret, &from.SecretRef.Name, from.SecretRef.Optional, "", nil)
		} else if from.ConfigMapRef != nil {
			r.add(ConfigMap, &from.ConfigMapRef.Name, from.ConfigMapRef.Optional, "", nil)
		}
	}
}
