package object

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// LabelPrefix begins the labels below.
const LabelPrefix = "state.yaook.cloud/"

// The labels that say which resource an object was made for. The parent is the direct owner.
const (
	ParentGroupLabel  = "state.yaook.cloud/parent-group"
	ParentPluralLabel = "state.yaook.cloud/parent-plural"
	ParentNameLabel   = "state.yaook.cloud/parent-name"
	ComponentLabel    = "state.yaook.cloud/component"
)

// Parent identifies a resource within a namespace, as the labels of its objects do.
type Parent struct {
	Group  string `json:"group"`
	Plural string `json:"plural"`
	Name   string `json:"name"`
}

// AsParent returns the parent that the objects of a resource have.
func AsParent(resource *Object) Parent {
	gvk := resource.GroupVersionKind()
	return Parent{Group: gvk.Group, Plural: strings.ToLower(gvk.Kind) + "s", Name: resource.GetName()}
}

// Label returns the value of one label.
func Label(o metav1.Object, name string) string {
	// GetLabels of an unstructured object would copy all labels.
	if fields, is := o.(*Object); is {
		value, _, _ := unstructured.NestedString(fields.Object, "metadata", "labels", name)
		return value
	}
	return o.GetLabels()[name]
}

// ParentOf reads the parent from an object's labels. The result is zero unless all three labels are set.
func ParentOf(o metav1.Object) Parent {
	parent := Parent{Group: Label(o, ParentGroupLabel), Plural: Label(o, ParentPluralLabel), Name: Label(o, ParentNameLabel)}
	if parent.Group == "" || parent.Plural == "" || parent.Name == "" {
		return Parent{}
	}
	return parent
}

// IsCloud reports whether the resource is a Cloud.
func (p Parent) IsCloud() bool { return p.Group == "windlass.dev" && p.Plural == "clouds" }

// IsNested reports whether a resource was created for a service, a server or a NodeSet. The resources of a Cloud are not nested:
// they behave as if a user had applied them.
func IsNested(resource metav1.Object) bool {
	parent := ParentOf(resource)
	return parent != Parent{} && !parent.IsCloud()
}

// Labels select the parent's objects.
func (p Parent) Labels() map[string]string {
	return map[string]string{ParentGroupLabel: p.Group, ParentPluralLabel: p.Plural, ParentNameLabel: p.Name}
}

// SetLabelsOn gives the parent's labels to an object and its pods, so that their changes trigger a reconcile of the parent.
func (p Parent) SetLabelsOn(o *Object) error {
	for _, at := range [][]string{nil, podPath(o)} {
		// A template leaves null where it has no labels to list.
		for _, block := range [][]string{{"metadata"}, {"metadata", "labels"}} {
			if value, _, _ := unstructured.NestedFieldNoCopy(o.Object, slices.Concat(at, block)...); value == nil {
				unstructured.RemoveNestedField(o.Object, slices.Concat(at, block)...)
			}
		}
		for name, value := range p.Labels() {
			if err := unstructured.SetNestedField(o.Object, value, slices.Concat(at, []string{"metadata", "labels", name})...); err != nil {
				return fmt.Errorf("label %s: %w", KeyOf(o), err)
			}
		}
	}
	return nil
}

func (p Parent) String() string { return p.Plural + "/" + p.Name }

// OwnedBy returns the owner references of an object that is deleted with its resource.
func OwnedBy(resource *Object) []metav1.OwnerReference {
	return []metav1.OwnerReference{*metav1.NewControllerRef(resource, resource.GroupVersionKind())}
}

// ExceptParents selects the objects whose parent is of none of these kinds.
func ExceptParents(plurals []string) labels.Selector {
	requirement, err := labels.NewRequirement(ParentPluralLabel, selection.NotIn, plurals)
	if err != nil {
		return labels.Everything()
	}
	return labels.NewSelector().Add(*requirement)
}
