package testenv

import (
	"context"
	"encoding/json"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/hooks/members"
	"github.com/windlass-operator/windlass/internal/object"
	"github.com/windlass-operator/windlass/internal/ovsdb/raft"
)

// probeOVSDB stands in for OVSDBServices of one member, which leads from its order to found a cluster on.
func probeOVSDB(next members.Probe) members.Probe {
	var founded sync.Map
	return func(ctx context.Context, pod *corev1.Pod, certificate *corev1.Secret) json.RawMessage {
		if pod.Labels[object.ComponentLabel] != "ovsdb" {
			return next(ctx, pod, certificate)
		}
		if raft.ParseOrder(pod.Annotations[members.OrderAnnotation]).Verb == raft.Found {
			founded.Store(pod.Name, true)
		}
		report := raft.Report{State: raft.Empty}
		if _, leads := founded.Load(pod.Name); leads {
			report = raft.Report{State: raft.Leading, Cluster: pod.Name, Servers: map[int]string{0: "0000"}}
		}
		encoded, _ := json.Marshal(report)
		return encoded
	}
}
