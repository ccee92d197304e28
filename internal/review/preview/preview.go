// Package preview works out what the operator would do with a resource, without changing anything: the errors and warnings,
// the rendered objects, the node labels that those need, and the plan of the rollout.
//
// validate, render, plan and the admission webhook all go through Previewer.preview. They differ in their Environment:
// the input files alone, older files, or a cluster.
package preview

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/internal/review/yamlfile"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// Resource is one resource with the results of its preview.
type Resource struct {
	// Object always has its namespace set.
	Object *object.Object
	// Document is zero for a resource that is not in the input.
	Document yamlfile.Document
	// Findings include those of the nested resources.
	Findings finding.List
	// Output is nil for a resource that is refused, and for a kind without a chart.
	Output *hooks.Output
	Nested []*Resource

	// cloud is the Cloud that writes this resource, or nil. The resource then has the Cloud's Document.
	cloud *Resource
	// rendered has the objects of a Cloud, even if the Cloud is refused.
	rendered object.Set
	// perNode is true for a per-node resource of a NodeSet.
	perNode bool
	// simulateRollout sets the rest. plan leaves out the nested resources, and drafts has what the operator would store.
	plan    Plan
	drafts  []*store.WriteBuffer
	outages []outage
	existed bool
	// editedFields names the fields of the spec that differ from the applied spec.
	editedFields []string
	// waits is true if the resource needs an object that does not exist.
	waits bool
}

// objects lists the objects of the resource and then those of its nested resources, in a fixed order.
func (r *Resource) objects() []*object.Object {
	var objects []*object.Object
	if r.Output != nil {
		objects = slices.Concat(r.Output.Outside.Sorted(), r.Output.Objects.Sorted())
	} else if !nodespec.IsSet(r.Object) {
		return nil
	}
	for _, nested := range r.Nested {
		if r.Output == nil {
			objects = append(objects, nested.Object)
		}
		objects = append(objects, nested.objects()...)
	}
	return objects
}

// Previewer is safe for concurrent use if its Environment is.
type Previewer struct {
	Pipeline *pipeline.Pipeline
	// Environment is nil to look at the input alone.
	Environment Environment
	// AsDeployed, if set, returns the pipeline for a resource whose Helm release has these values.
	AsDeployed func(values map[string]any) *pipeline.Pipeline
	// OneOfEqualNodes says that the caller needs the objects of only one of many equal nodes.
	OneOfEqualNodes bool

	simulates, hidesSecrets bool
	// assumeApplied is set for the older files of a plan.
	assumeApplied bool
	// nodes is nil when only the findings are wanted. The per-node resources of a NodeSet are then not previewed.
	nodes *nodeView
}

// Check previews a resource that is exactly as the API server will store it. It needs an Environment. The findings do not
// depend on the value of any Secret, so they can go to any caller.
func (p Previewer) Check(ctx context.Context, resource *object.Object) (finding.List, error) {
	r := &Resource{Object: resource}
	p.hidesSecrets = true
	from := p.Environment.store(resource.GetNamespace())
	if err := p.preview(ctx, r, from); err != nil {
		return nil, err
	}
	parts := p.resourcesOfCloud(r)
	for _, part := range parts {
		if err := p.previewTopLevel(ctx, part, from); err != nil {
			return nil, err
		}
	}
	moveFindingsToClouds(parts)
	return r.Findings, nil
}

func (p Previewer) kindOf(o *object.Object) *catalog.Kind {
	return p.Pipeline.Catalog.Find(o.GroupVersionKind().GroupKind())
}

// preview fills in r. The receiver is a copy, so a change to p applies only to r and its nested resources.
func (p Previewer) preview(ctx context.Context, r *Resource, from store.Reader) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	kind := p.kindOf(r.Object)
	before, err := p.Environment.state(ctx, kind, r.Object)
	if err != nil {
		return err
	}
	if p.AsDeployed != nil && before.values != nil {
		p.Pipeline = p.AsDeployed(before.values)
	}
	request := pipeline.Request{
		Resource: r.Object, Store: from, Ledger: before.ledger.Ledger, Applied: before.applied, AppliedValues: before.values,
		AssumeApplied: p.assumeApplied, FinalSize: true, Offline: before.offline, HideSecrets: p.hidesSecrets, Now: time.Now(),
	}
	result, err := p.Pipeline.Run(ctx, request)
	if err != nil {
		return err
	}
	if r.Findings, err = p.Environment.findings(ctx, kind, r.Object, result); err != nil {
		return err
	}
	if p.simulates {
		if result, err = p.simulateRollout(ctx, r, request, result, before); err != nil {
			return err
		}
	}
	if nodespec.IsSet(r.Object) && p.nodes != nil && !r.Findings.Failed() {
		return p.previewNodes(ctx, r, from)
	}
	if r.Output = result.Output; r.Output != nil {
		from = result.Writes
	}
	if kind.IsCloud() {
		r.rendered = result.Rendered
		return nil
	}
	return p.previewNested(ctx, r, result.Rendered, from)
}

func (p Previewer) previewNested(ctx context.Context, r *Resource, objects object.Set, from store.Reader) error {
	refused := r.Output == nil
	if refused {
		p.nodes = nil
	}
	for _, o := range objects.Sorted() {
		if p.kindOf(o) == nil {
			continue
		}
		nested := &Resource{}
		var err error
		if nested.Object, err = asApplied(ctx, from, o); err == nil {
			err = p.preview(ctx, nested, from)
		}
		// A refused spec can render nested resources that are too broken to check.
		if err != nil && !refused {
			return fmt.Errorf("%s: %w", object.KeyOf(o), err)
		}
		r.addNested(nested)
	}
	return nil
}

func (r *Resource) addNested(nested *Resource) {
	r.Nested = append(r.Nested, nested)
	r.addFindingsOf(nested)
}

// addFindingsOf reports the findings of a nested resource on the parent's fields that its spec comes from. A finding that the
// parent already has is left out.
func (r *Resource) addFindingsOf(nested *Resource) {
	if len(nested.Findings) == 0 {
		return
	}
	origin, fields := object.Annotation(nested.Object, annotation.SpecPath), sync.OnceValue(r.fields)
	refused, byCause := r.Findings.Errors().Paths(), r.Findings.PathsByCause()
	for _, f := range nested.Findings {
		moved := f
		if origin != "" && len(f.Path) > 0 && f.Path[0] == "spec" {
			moved.Path = finding.Dotted(origin).Child(f.Path[1:]...)
		} else {
			moved = onParentSpec(nested, f)
		}
		if nested.cloud != nil {
			moved = onCloudField(fields(), f, moved)
		}
		isRefused := refused.HasPrefixOf(moved.Path) || nested.cloud == nil && refused.HasPrefixOf(f.Path) || origin == "" && len(refused) > 0
		// A chart can also copy fields from elsewhere in the parent's spec, under another name.
		isKnown := byCause[f.Cause] != nil && (byCause[f.Cause].Has(moved.Path) || !fields().Has(moved.Path))
		if !isRefused && !isKnown {
			r.Findings = append(r.Findings, moved)
		}
	}
}

// onParentSpec moves a finding of a nested resource to the parent's spec as a whole.
func onParentSpec(nested *Resource, f finding.Finding) finding.Finding {
	f.Path, f.Cause = finding.Path{"spec"}, fmt.Sprintf("%s: %s: %s", object.KeyOf(nested.Object), f.Path, f.Cause)
	return f
}

func (r *Resource) fields() finding.PathSet {
	paths := finding.PathSet{}
	walk(nil, r.Object.Object, func(at finding.Path, _ any) { paths.Add(at) })
	return paths
}
