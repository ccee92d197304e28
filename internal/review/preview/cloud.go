package preview

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/confirm"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// The resources that a Cloud writes are previewed as if they were in the input. Only their findings go to the Cloud.

func (r *Resource) isCloud() bool { return object.AsParent(r.Object).IsCloud() }

// BelongsToCloud is the warning for an edit of a resource that a Cloud writes.
func BelongsToCloud(resource *object.Object) finding.Finding {
	return finding.Warnf(finding.Path{"spec"}, "Cloud %s writes this resource, and will undo any other edit", object.ParentOf(resource).Name).
		Fix("Edit %s of the Cloud.", object.Annotation(resource, annotation.SpecPath))
}

// expandClouds previews each Cloud, and puts its resources into the report after it.
func (p Previewer) expandClouds(ctx context.Context, report *Report) error {
	var all []*Resource
	for _, r := range report.Resources {
		// The output of `kubectl get` has a Cloud's resources beside the Cloud.
		if slices.ContainsFunc(report.Resources, func(cloud *Resource) bool {
			return cloud.isCloud() && object.AsParent(cloud.Object) == object.ParentOf(r.Object) && cloud.Object.GetNamespace() == r.Object.GetNamespace()
		}) {
			continue
		}
		if r.isCloud() {
			if err := p.previewInReport(ctx, report, r); err != nil {
				return err
			}
		}
		all = append(append(all, r), p.resourcesOfCloud(r)...)
	}
	report.Resources = all
	return nil
}

// resourcesOfCloud returns the servers of a previewed Cloud, then its services in the order of an upgrade, and then the rest.
func (p Previewer) resourcesOfCloud(cloud *Resource) (resources []*Resource) {
	for _, o := range cloud.rendered.Sorted() {
		if p.kindOf(o) != nil {
			resources = append(resources, &Resource{Object: o, Document: cloud.Document, cloud: cloud})
		}
	}
	rank := func(r *Resource) int {
		if kind := p.kindOf(r.Object); kind.Chart != nil {
			return kind.UpgradeOrder()
		}
		return math.MaxInt
	}
	slices.SortStableFunc(resources, func(a, b *Resource) int { return cmp.Compare(rank(a), rank(b)) })
	return resources
}

// moveFindingsToClouds leaves the resources that a Cloud writes without findings.
func moveFindingsToClouds(resources []*Resource) {
	for _, r := range resources {
		if r.cloud != nil {
			r.cloud.addFindingsOf(r)
			confirm.Join(r.cloud.Object, r.cloud.Findings)
			r.Findings = nil
		}
	}
}

// onCloudField returns moved, unless the finding is about a field that the service has inherited from the Cloud.
func onCloudField(fields finding.PathSet, original, moved finding.Finding) finding.Finding {
	inherited := []string{"targetRelease", "region", "issuerRef", "caCertificates", "images", "imagePullSecrets", "serviceMonitor"}
	if len(original.Path) > 1 && slices.Contains(inherited, original.Path[1]) && !fields.Has(moved.Path) && fields.Has(original.Path) {
		return original
	}
	if at := slices.Index(original.Path, "ingress"); at > 0 && at < len(original.Path)-1 && !fields.Has(moved.Path) {
		if shared := finding.Dotted("spec.ingress").Child(original.Path[at+1:]...); fields.Has(shared) {
			moved.Path = shared
		}
	}
	return moved
}

// summarizeClouds gives the plan of each Cloud the transition of its services, and tells a resource that is taken over from a new one.
func summarizeClouds(resources []*Resource) {
	for _, r := range resources {
		if r.cloud == nil || r.cloud.plan.Transition == Paused {
			continue
		}
		plan := &r.cloud.plan
		if r.plan.Transition == transition.Upgrade && r.plan.To == plan.To && (plan.Transition != transition.Upgrade || r.plan.From < plan.From) {
			plan.Transition, plan.From = transition.Upgrade, r.plan.From
		}
		for i, change := range plan.Objects {
			if r.existed && change.Change == Added && change.Kind == r.Object.GetKind() && change.Name == r.Object.GetName() {
				plan.Objects[i].Change, plan.Objects[i].Fields = Changed, []string{"the Cloud takes it over"}
			}
		}
	}
}
