package pipeline

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// ReadNodeSet parses a NodeSet and returns its per-node kind, which is nil if the catalog has no such kind.
func (p *Pipeline) ReadNodeSet(o *object.Object) (*nodespec.Set, *catalog.Kind, error) {
	set, err := nodespec.ReadSet(o, p.options.NamespaceTerm)
	if err != nil {
		return nil, nil, err
	}
	for _, kind := range p.Catalog.Kinds {
		if kind.PerNode && kind.Name == set.Kind {
			return set, kind, nil
		}
	}
	return set, nil, nil
}

// checkNodeSets validates the spec that each node would get, before any node is changed.
func (p *Pipeline) checkNodeSets(ctx context.Context, request Request, objects object.Set) (findings finding.List, err error) {
	reported := map[[2]string]bool{}
	for _, o := range objects.Sorted() {
		if !nodespec.IsSet(o) {
			continue
		}
		found, err := p.checkNodeSet(ctx, request, o)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", object.KeyOf(o), err)
		}
		for _, f := range found {
			// Report each error for the first node only.
			if key := [2]string{f.Path.String(), nodespec.WithoutNode(f.Cause)}; !reported[key] {
				findings, reported[key] = append(findings, f), true
			}
		}
	}
	return findings, nil
}

func (p *Pipeline) checkNodeSet(ctx context.Context, request Request, o *object.Object) (findings finding.List, err error) {
	set, kind, err := p.ReadNodeSet(o)
	if err != nil || kind == nil {
		return nil, err
	}
	nodes, err := listNodes(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, node := range set.SampleNodes(nodes) {
		merged := set.Merge(node)
		// Where config templates conflict, the first template's value is used, so that other errors are still found.
		result, err := p.Run(ctx, Request{Resource: merged.Resource(kind.Kind, o.GetNamespace()), Ledger: ledger.New(), Offline: true, Now: request.Now})
		if err != nil {
			return nil, err
		}
		// An invalid node name is not an error of the spec. The NodeSet reports it.
		ofSpec := slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return f.Path.String() == "metadata.name" })
		findings = slices.Concat(findings, merged.Conflicts, merged.Locate(ofSpec))
	}
	findings = append(findings, checkPhysicalNetworks(set, kind, nodes)...)
	if request.Offline && len(nodes) == 0 {
		for _, node := range set.SelectorPairNodes() {
			for _, clash := range set.Merge(node).Conflicts {
				clash.Severity, clash.Remedy = finding.Warning, "It is refused if there is such a node."
				findings = append(findings, clash)
			}
		}
	}
	return findings, nil
}

// NodeLister returns the cluster's nodes, sorted by name. The caller must not change the result.
type NodeLister func(context.Context) ([]nodespec.Node, error)

func listNodes(ctx context.Context, request Request) (nodes []nodespec.Node, err error) {
	if request.Nodes != nil {
		return request.Nodes(ctx)
	}
	if request.Store == nil {
		return nil, nil
	}
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("NodeList"))
	if err := request.Store.List(ctx, nil, list); err != nil {
		return nil, fmt.Errorf("list the nodes: %w", err)
	}
	for _, node := range list.Items {
		nodes = append(nodes, nodespec.Node{Name: node.Name, Labels: node.Labels})
	}
	return nodes, nil
}
