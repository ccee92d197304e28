package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/internal/review/yamlfile"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// Report is the preview of an input.
type Report struct {
	// Resources has the resources of windlass's kinds, in the order of the input. Those that a Cloud writes follow the Cloud.
	Resources []*Resource
	// Problems has all errors and warnings, sorted by file and line.
	Problems []Problem

	namespaces map[string]*namespaceState
}

// namespaceState is one namespace with the input applied to it.
type namespaceState struct {
	store *store.WriteBuffer
	// dataChanged is true if the input has a Secret, a ConfigMap or a Node, or changes a rendered ConfigMap.
	dataChanged bool
	// resources maps a kind and a name to the resource in the input that is, or creates, that resource.
	resources map[string]map[string]*Resource
	// logins maps a login to the name of the resource that owns it.
	logins    map[string]string
	endpoints []endpointClaim
}

// Count returns the number of problems of one severity.
func (r *Report) Count(severity finding.Severity) (n int) {
	for _, problem := range r.Problems {
		if problem.Severity == severity {
			n++
		}
	}
	return n
}

// Failed reports whether there is an error.
func (r *Report) Failed() bool { return r.Count(finding.Error) > 0 }

// Objects lists every object that would be created, in a fixed order.
func (r *Report) Objects() (objects []*object.Object) {
	for _, resource := range r.Resources {
		objects = append(objects, resource.objects()...)
	}
	return objects
}

// Images lists the images of all containers. It looks at any depth, as a user's chart may have pods in unknown kinds.
func (r *Report) Images() (images []string) {
	for _, o := range r.Objects() {
		walk(nil, o.Object, func(path finding.Path, value any) {
			image, _ := value.(string)
			if n := len(path); image != "" && n >= 3 && path[n-1] == "image" && strings.HasPrefix(path[n-2], "[") &&
				(path[n-3] == "containers" || path[n-3] == "initContainers") {
				images = appendNew(images, image)
			}
		})
	}
	return images
}

func (r *Report) addProblems(document yamlfile.Document, findings ...finding.Finding) {
	r.Problems = append(r.Problems, problems(document, findings)...)
}

// Run previews every resource of an input. Mistakes in the input go into the report. The error is for a broken chart or
// a failed request to the cluster.
func (p Previewer) Run(ctx context.Context, in Input) (*Report, error) {
	p.Environment, p.nodes = cmp.Or[Environment](p.Environment, inputOnly{}), cmp.Or(p.nodes, newNodeView())
	report := &Report{Problems: append([]Problem{}, in.problems...), namespaces: map[string]*namespaceState{}}
	for _, document := range in.documents {
		if err := p.addDocument(ctx, report, document, in.namespace); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", document.File, document.Line(nil), err)
		}
	}
	if err := p.expandClouds(ctx, report); err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(slices.Clone(report.Resources), (*Resource).isCloud)
	slices.SortStableFunc(others, func(a, b *Resource) int { return p.readingOrder(a) - p.readingOrder(b) })
	defer p.previewAhead(ctx, others)()
	for _, r := range others {
		if err := p.previewInReport(ctx, report, r); err != nil {
			return nil, err
		}
	}
	if err := p.crossCheck(ctx, report); err != nil {
		return nil, err
	}
	if _, offline := p.Environment.(inputOnly); offline {
		if err := report.admitLogins(); err != nil {
			return nil, err
		}
	}
	moveFindingsToClouds(report.Resources)
	for _, r := range report.Resources {
		if r.cloud == nil {
			r.checkNumbers()
			report.addProblems(r.Document, r.Findings...)
		}
	}
	slices.SortStableFunc(report.Problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return report, nil
}

// previewInReport previews one of the report's resources, and lets the later ones read its ConfigMaps.
func (p Previewer) previewInReport(ctx context.Context, report *Report, r *Resource) error {
	n := report.namespaces[r.Object.GetNamespace()]
	err := p.previewTopLevel(ctx, r, n.store)
	if err == nil && r.Output != nil {
		err = errors.Join(n.saveConfigMaps(ctx, r.Output.Objects), p.emptyRemovedConfigMaps(ctx, n, r))
	}
	if err != nil {
		return fmt.Errorf("%s:%d: %w", r.Document.File, r.Document.Line(nil), err)
	}
	return nil
}

// previewTopLevel previews a resource of the input or of a Cloud, as it will be once it is applied.
func (p Previewer) previewTopLevel(ctx context.Context, r *Resource, from store.Reader) error {
	applied, err := asApplied(ctx, from, r.Object)
	if err != nil {
		return err
	}
	earlier := r.Findings
	if r.cloud != nil {
		applied.Object["spec"] = r.Object.Object["spec"]
	} else if object.ParentOf(applied).IsCloud() && !object.ParentOf(r.Object).IsCloud() {
		earlier = append(earlier, BelongsToCloud(applied))
	}
	r.Object = applied
	err = p.preview(ctx, r, from)
	r.Findings = append(earlier, r.Findings...)
	// A refused Cloud can render resources that are too broken to check.
	if r.cloud != nil && r.cloud.Output == nil {
		return ctx.Err()
	}
	return err
}

func (p Previewer) openNamespace(report *Report, name string) *namespaceState {
	if report.namespaces[name] == nil {
		report.namespaces[name] = &namespaceState{
			store:     store.NewWriteBuffer(withNodes{store.NewWriteBuffer(p.Environment.store(name)), p.nodes}),
			resources: map[string]map[string]*Resource{}, logins: map[string]string{},
		}
	}
	return report.namespaces[name]
}

// addDocument adds a resource to the report, or a Secret, ConfigMap or Node to what the resources can read.
func (p Previewer) addDocument(ctx context.Context, report *Report, document yamlfile.Document, namespace string) error {
	o := (&object.Object{Object: document.Object}).DeepCopy()
	switch kind, core := p.kindOf(o), o.GetAPIVersion() == "v1"; {
	case core && o.GetKind() == "Node":
		if node, err := object.As[corev1.Node](o); err == nil && hasValidName(o) {
			p.nodes.given[node.Name] = *node
			p.openNamespace(report, namespace).dataChanged = true
		} else {
			report.addProblems(document, finding.Warnf(finding.Path{"kind"}, "this Node cannot be read, so it was passed over").
				Fix("Give it a name, and put each label's value in quotes."))
		}
	case kind != nil && kind.GVK() == o.GroupVersionKind():
		report.Resources = append(report.Resources, &Resource{Object: o, Document: document, Findings: checkMetadata(o, namespace)})
		p.openNamespace(report, o.GetNamespace())
	// Values that SOPS has encrypted are not those that the cluster gets.
	case core && (o.GetKind() == "Secret" || o.GetKind() == "ConfigMap") && o.Object["sops"] == nil:
		checkMetadata(o, namespace)
		n := p.openNamespace(report, o.GetNamespace())
		// The decoder's error is not shown, because it could quote a secret value.
		if _, err := typedData(o); err == nil {
			n.dataChanged = true
			return applyData(ctx, n.store, o)
		}
		report.addProblems(document, finding.Warnf(finding.Path{"kind"}, "this %s cannot be read, so its values were not checked", o.GetKind()).
			Fix("Put each value in quotes; those under a Secret's data must be base64."))
	default:
		report.addProblems(document, checkUnknownKind(p.Pipeline.Catalog, o)...)
	}
	return nil
}
