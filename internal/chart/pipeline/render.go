package pipeline

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/hooks/waves"
	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// ReleaseName returns the name of a resource's Helm release. It includes the kind, so that two kinds can share a name.
func ReleaseName(resource *object.Object) string {
	const longest = 53
	name := strings.ToLower(resource.GetKind()) + "-" + resource.GetName()
	if len(name) > longest {
		digest := object.Digest(name)
		name = name[:longest-len(digest)] + digest
	}
	return name
}

// render needs no cluster, since a chart depends only on its values, so all reconciles of a resource can share one rendering.
// The cache stores JSON, which is compact and gives each caller its own copy.
func (p *Pipeline) render(kind *catalog.Kind, resource *object.Object, values map[string]any) (objects object.Set, err error) {
	encoded, err := p.renderings.Get(func() ([]byte, error) {
		run := p.runCheckedTemplates
		if kind.Chart.BuiltIn {
			// The tests check the descriptions of the built-in charts.
			run = runTemplates
		}
		if objects, err = run(kind, resource, values); err != nil {
			return nil, err
		}
		return json.Marshal(objects.Sorted())
	}, kind.Name, resource.GetNamespace(), resource.GetName(), values)
	if err != nil || objects != nil {
		return objects, err
	}
	var list []*object.Object
	err = json.Unmarshal(encoded, &list)
	return object.SetOf(list), err
}

func runTemplates(kind *catalog.Kind, resource *object.Object, values map[string]any) (object.Set, error) {
	chart, err := kind.Chart.New()
	if err != nil {
		return nil, err
	}
	release := chartutil.ReleaseOptions{Name: ReleaseName(resource), Namespace: resource.GetNamespace()}
	scope, err := chartutil.ToRenderValues(chart, values, release, chartutil.DefaultCapabilities)
	if err != nil {
		return nil, err
	}
	files, err := engine.Render(chart, scope)
	if err != nil {
		return nil, err
	}
	set := object.Set{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if path.Ext(name) == ".txt" {
			continue
		}
		objects, err := object.Parse(files[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, o := range objects {
			key := object.KeyOf(o)
			if set[key] != nil || o.GetNamespace() != release.Namespace {
				return nil, fmt.Errorf("%s: %s is rendered twice, or outside the resource's namespace", name, key)
			}
			if kind.PerNode && object.IsJob(o) {
				return nil, fmt.Errorf("%s: %s is in the chart of a per-node kind, which cannot have Jobs", name, key)
			}
			set[key] = o
		}
	}
	return set, nil
}

// Waves returns the input for the waves, without the fields that need a cluster. The result must have an Output.
func (r *Result) Waves(request Request) waves.Input {
	desired := object.Set{}
	for key, o := range r.Output.Objects {
		desired[key] = forRelease(o.DeepCopy(), request.Resource)
	}
	return waves.Input{
		Desired: desired, WaitReasons: r.Output.WaitReasons, Revisions: r.Snapshot.Revisions,
		Applied: request.Applied, Transition: r.Transition, Ledger: request.Ledger, Now: request.Now,
	}
}

// forRelease converts an object to the form that the API server stores, so that the two can be compared.
func forRelease(o, resource *object.Object) *object.Object {
	if text, found, _ := unstructured.NestedStringMap(o.Object, "stringData"); found && o.GetKind() == "Secret" {
		delete(o.Object, "stringData")
		for name, value := range text {
			_ = unstructured.SetNestedField(o.Object, base64.StdEncoding.EncodeToString([]byte(value)), "data", name)
		}
	}
	if !object.IsJob(o) {
		// Helm adds this metadata itself, but not to an object that drift repair recreates.
		labels := map[string]string{"app.kubernetes.io/managed-by": "Helm"}
		maps.Copy(labels, o.GetLabels())
		o.SetLabels(labels)
		object.Annotate(o, "meta.helm.sh/release-name", ReleaseName(resource))
		object.Annotate(o, "meta.helm.sh/release-namespace", resource.GetNamespace())
	}
	return o
}
