package config

import (
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/windlass-operator/windlass/pkg/configfile"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// mountsBeside returns the mounts of the main containers of the pods that have a config Secret.
func mountsBeside(secret object.Key, objects object.Set, pods object.Pods) (*configfile.Mounts, error) {
	mounts := &configfile.Mounts{Readable: []string{}, Writable: map[string][]string{}}
	for _, o := range objects.Filter(object.HasPods) {
		pod, err := pods.Get(o)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(object.References(&pod.Spec), func(r object.Reference) bool { return r.Key == secret }) {
			continue
		}
		main, writable := pod.Spec.Containers[0], []string{}
		for _, mount := range main.VolumeMounts {
			mounts.Readable = append(mounts.Readable, path.Clean(mount.MountPath))
			if !mount.ReadOnly && slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name && isWritable(v) }) {
				writable = append(writable, path.Clean(mount.MountPath))
			}
		}
		if main.SecurityContext != nil && ptr.Deref(main.SecurityContext.ReadOnlyRootFilesystem, false) {
			mounts.Writable[o.GetName()] = writable
		}
	}
	mounts.Readable = slices.Compact(slices.Sorted(slices.Values(mounts.Readable)))
	return mounts, nil
}

func isWritable(v corev1.Volume) bool {
	return v.EmptyDir != nil || v.PersistentVolumeClaim != nil || v.HostPath != nil
}
