package chart

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/windlass-operator/windlass/internal/finding"
	"github.com/windlass-operator/windlass/internal/object"
	"github.com/windlass-operator/windlass/internal/outcome"
)

// claimNamespace refuses a second resource of a kind whose objects have fixed names. The claim is a ConfigMap, since
// only one of two creations can succeed.
func (p *pass) claimNamespace(ctx context.Context) (outcome.Outcome, error) {
	if !p.Kind.Singleton {
		return outcome.Done(), nil
	}
	name := "windlass-" + strings.ToLower(p.Kind.Name)
	var claim corev1.ConfigMap
	if _, err := p.Store.Get(ctx, name, &claim); err != nil {
		return outcome.Done(), err
	}
	if holder := object.ParentOf(&claim).Name; holder != "" && holder != p.Resource.GetName() {
		other := &metav1.PartialObjectMetadata{}
		other.SetGroupVersionKind(p.Kind.GVK())
		if exists, err := p.Store.Get(ctx, holder, other); err != nil || exists {
			return p.Judge(finding.List{finding.Errorf(finding.Dotted("metadata.name"),
				"the namespace already has the %s %s, and can hold only one", p.Kind.Name, holder).
				Fix("Use another namespace, or delete one of the two.")}), err
		}
	}
	if metav1.IsControlledBy(&claim, p.Resource) {
		return outcome.Done(), nil
	}
	claim.Name, claim.Labels, claim.OwnerReferences = name, p.Parent().Labels(), object.OwnedBy(p.Resource)
	claim.Labels[object.ComponentLabel] = "namespace_claim"
	return outcome.Done(), p.Store.Save(ctx, &claim)
}
