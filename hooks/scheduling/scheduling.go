// Package scheduling turns a pod's scheduling keys into node affinity and tolerations, and keeps the members of a quorum apart.
package scheduling

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// NamespaceLabel reserves a node for the namespace that the label's value names.
const NamespaceLabel = "namespace.yaook.cloud"

// Hook has the operator's options for scheduling.
type Hook struct {
	// NamespaceTerm also requires NamespaceLabel of a node.
	NamespaceTerm bool
}

// PostRender gives each key one node selector term and one toleration, and requires the spread of a clustered server.
func (h Hook) PostRender(out *hooks.Output, snapshot *hooks.Snapshot) error {
	for _, o := range out.Objects {
		if object.Annotation(o, annotation.Members) != "" {
			if err := snapshot.Pods.Edit(o, func(pod *corev1.PodTemplateSpec) { requireSpread(&pod.Spec) }); err != nil {
				return err
			}
		}
		keys := object.AnnotationList(o, annotation.SchedulingKeys)
		if len(keys) == 0 {
			continue
		}
		err := snapshot.Pods.Edit(o, func(pod *corev1.PodTemplateSpec) { h.Place(&pod.Spec, keys, o.GetNamespace()) })
		if err != nil {
			return err
		}
	}
	return nil
}

// Place confines a pod to the nodes with any of the keys.
func (h Hook) Place(pod *corev1.PodSpec, keys []string, namespace string) {
	required := &corev1.NodeSelector{}
	for _, key := range keys {
		term := []corev1.NodeSelectorRequirement{{Key: key, Operator: corev1.NodeSelectorOpExists}}
		if h.NamespaceTerm {
			term = append(term, corev1.NodeSelectorRequirement{
				Key: NamespaceLabel, Operator: corev1.NodeSelectorOpIn, Values: []string{namespace},
			})
		}
		required.NodeSelectorTerms = append(required.NodeSelectorTerms, corev1.NodeSelectorTerm{MatchExpressions: term})
		pod.Tolerations = append(pod.Tolerations, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists})
	}
	pod.Affinity = cmp.Or(pod.Affinity, &corev1.Affinity{})
	pod.Affinity.NodeAffinity = cmp.Or(pod.Affinity.NodeAffinity, &corev1.NodeAffinity{})
	pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = required
}
