package doctor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/review/preview"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// The checks in this file need no installed cloud.

func (e *examination) checkOperator(ctx context.Context) error {
	var operators appsv1.DeploymentList
	if err := e.Store.Client.List(ctx, &operators, client.MatchingLabels{"app.kubernetes.io/name": "windlass"}); err != nil {
		return err
	}
	if len(operators.Items) == 0 {
		e.fail("the cluster has no Deployment of the operator", "Install the operator's Helm chart.")
	} else if first := operators.Items[0]; !slices.ContainsFunc(operators.Items, func(d appsv1.Deployment) bool { return d.Status.AvailableReplicas > 0 }) {
		e.fail("the operator has no available pod, so no status is up to date and no backup is taken",
			fmt.Sprintf("See why with: kubectl -n %s describe deployment %s", first.Namespace, first.Name))
	}
	return nil
}

func (e *examination) checkNodes(ctx context.Context) error {
	var nodes corev1.NodeList
	if err := e.Store.List(ctx, nil, &nodes); err != nil {
		return err
	}
	var down []string
	for _, node := range nodes.Items {
		_, skipped := node.Annotations[annotation.Skip]
		if !skipped && slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status != corev1.ConditionTrue
		}) {
			down = append(down, node.Name)
		}
	}
	if down != nil {
		e.fail("Kubernetes reports these nodes as not Ready: "+some(down),
			fmt.Sprintf("Repair them. To let rollouts go on meanwhile: kubectl annotate node %s %s=true", down[0], annotation.Skip))
	}
	return nil
}

func (e *examination) checkLabels(ctx context.Context) error {
	nodes := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "NodeList"}}
	if err := e.Store.List(ctx, nil, nodes); err != nil {
		return err
	}
	needs := preview.SchedulingNeeds(e.Rendered, e.NamespaceTerm)
	var unplaced []string
	for _, need := range needs {
		if need.CountNodes(nodes.Items) == 0 {
			unplaced = append(unplaced, need.Users...)
		}
	}
	if unplaced != nil {
		e.fail("no node has a label for "+some(unplaced), "Run: "+strings.Join(preview.LabelCommands(needs, nodes.Items), "; "))
	}
	var crowded []string
	for _, o := range e.Rendered {
		replicas, _, _ := unstructured.NestedInt64(o.Object, "spec", "replicas")
		for _, need := range preview.SchedulingNeeds([]*object.Object{o}, e.NamespaceTerm) {
			if count := int64(need.CountNodes(nodes.Items)); object.Annotation(o, annotation.Members) != "" && count > 0 && count < replicas {
				crowded = append(crowded, o.GetName())
			}
		}
	}
	if crowded != nil {
		e.warn("these clusters have more members than labelled nodes, so losing one node can stop them: "+some(crowded),
			"Label more nodes; `windlass nodes` lists the labels.")
	}
	return nil
}

// claimsByClass returns the names of the rendered claims by their StorageClass, which is "" for the default one.
func (e *examination) claimsByClass() (map[string][]string, error) {
	claims := map[string][]string{}
	for _, o := range e.renderedOf("PersistentVolumeClaim") {
		class, _, _ := unstructured.NestedString(o.Object, "spec", "storageClassName")
		claims[class] = append(claims[class], o.GetName())
	}
	for _, o := range e.renderedOf("StatefulSet") {
		set, err := object.As[appsv1.StatefulSet](o)
		if err != nil {
			return nil, err
		}
		for _, claim := range set.Spec.VolumeClaimTemplates {
			class := ptr.Deref(claim.Spec.StorageClassName, "")
			claims[class] = append(claims[class], set.Name)
		}
	}
	return claims, nil
}

func (e *examination) checkStorage(ctx context.Context) error {
	claims, err := e.claimsByClass()
	if err != nil {
		return err
	}
	var classes storagev1.StorageClassList
	if err := e.Store.List(ctx, nil, &classes); err != nil {
		return err
	}
	var names []string
	for _, class := range classes.Items {
		delete(claims, class.Name)
		if names = append(names, class.Name); class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" {
			delete(claims, "")
		}
	}
	remedy := "Install a storage provisioner."
	if names != nil {
		remedy = fmt.Sprintf("Set storageClassName to one of %s, or run: kubectl annotate storageclass %s storageclass.kubernetes.io/is-default-class=true --overwrite",
			some(names), names[0])
	}
	var existing corev1.PersistentVolumeClaimList
	if err := e.Store.List(ctx, nil, &existing); err != nil {
		return err
	}
	for _, class := range slices.Sorted(maps.Keys(claims)) {
		// Volumes that exist need no class, but the next one will.
		report := e.warn
		if slices.ContainsFunc(claims[class], func(name string) bool { return !isBound(existing.Items, name) }) {
			report = e.fail
		}
		if class == "" {
			report("the cluster has no default StorageClass for the volumes of "+some(claims[class]), remedy)
		} else {
			report(fmt.Sprintf("the cluster has no StorageClass %s for the volumes of %s", class, some(claims[class])), "Create that class, or correct storageClassName.")
		}
	}
	return nil
}

// isBound takes the name of a claim, or that of a StatefulSet.
func isBound(claims []corev1.PersistentVolumeClaim, name string) bool {
	return slices.ContainsFunc(claims, func(c corev1.PersistentVolumeClaim) bool {
		return c.Status.Phase == corev1.ClaimBound && (c.Name == name || strings.HasSuffix(c.Name, "-"+name+"-0"))
	})
}

// needsPrivilegedLevel reports whether Pod Security's level "baseline" refuses a container.
func needsPrivilegedLevel(c corev1.Container) bool {
	return c.SecurityContext != nil && ptr.Deref(c.SecurityContext.Privileged, false) ||
		slices.ContainsFunc(c.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 })
}

// checkPodSecurity asks the API server, because the namespace's labels do not show a default of the whole cluster.
func (e *examination) checkPodSecurity(ctx context.Context) error {
	namespace := e.Store.Namespace
	if found, err := e.Store.Get(ctx, namespace, &corev1.Namespace{}); err == nil && !found {
		e.fail("the namespace "+namespace+" does not exist", "Run: kubectl create namespace "+namespace)
		return nil
	}
	for _, o := range slices.DeleteFunc(slices.Clone(e.Rendered), func(o *object.Object) bool { return !object.IsWorkload(o) }) {
		template, err := object.Pod(o)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(template.Spec.Containers, needsPrivilegedLevel) {
			continue
		}
		trial := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: "windlass-doctor-"}, Spec: template.Spec}
		// The operator creates the ServiceAccount only with the pods.
		trial.Spec.ServiceAccountName = ""
		err = e.Store.Client.Create(ctx, trial, client.DryRunAll)
		if apierrors.IsForbidden(err) && strings.Contains(err.Error(), "violates PodSecurity") {
			e.fail("Pod Security refuses privileged pods in namespace "+namespace+", and the "+object.ParentOf(o).Plural+" need them",
				"Run: kubectl label namespace "+namespace+" pod-security.kubernetes.io/enforce=privileged --overwrite")
			return nil
		}
		return err
	}
	return nil
}
