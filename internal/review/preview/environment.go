package preview

import (
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/internal/controller/identity"
	"github.com/windlass-operator/windlass/internal/controller/login"
	"github.com/windlass-operator/windlass/internal/controller/service"
	"github.com/windlass-operator/windlass/internal/release"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// Environment is what exists before the input is applied.
type Environment interface {
	store(namespace string) store.Reader
	state(ctx context.Context, kind *catalog.Kind, resource *object.Object) (*resourceState, error)
	// findings returns the pipeline's findings that are reliable in this environment, and the environment's own.
	findings(ctx context.Context, kind *catalog.Kind, resource *object.Object, result *pipeline.Result) (finding.List, error)
}

// resourceState is what an Environment has stored for one resource. simulateRollout updates it to the state after the rollout.
type resourceState struct {
	exists  bool
	ledger  *ledger.Stored
	applied object.Set
	// values has the values of the Helm release, or the spec of a kind without a chart.
	values map[string]any
	// olderValues keeps the values of the older files of a plan.
	olderValues map[string]any
	// declared has the objects outside the release that a simulation has seen. They count as created, although one may wait for
	// something that only the real cluster has.
	declared object.Set
	// offline sets pipeline.Request.Offline.
	offline bool
}

func newState() *resourceState { return &resourceState{ledger: &ledger.Stored{Ledger: ledger.New()}} }

// inputOnly is the Environment of validate and render, in which nothing is known but the input.
type inputOnly struct{}

func (inputOnly) store(string) store.Reader { return nil }

func (inputOnly) state(context.Context, *catalog.Kind, *object.Object) (*resourceState, error) {
	s := newState()
	s.offline = true
	return s, nil
}

func (inputOnly) findings(_ context.Context, _ *catalog.Kind, resource *object.Object, result *pipeline.Result) (finding.List, error) {
	findings := result.Findings
	// Offline, the only cause of a wait is an incomplete object in the input, such as a Secret without the key.
	for _, reason := range waitReasons(result) {
		findings = append(findings, finding.Warnf(fieldNamedIn(resource, reason), "%s, so the operator will wait", reason))
	}
	return findings, nil
}

// waitReasons lists the reasons for which a result cannot be applied in full yet.
func waitReasons(result *pipeline.Result) []string {
	if result.Output == nil {
		return nil
	}
	return slices.Compact(slices.Sorted(maps.Values(result.Output.WaitReasons)))
}

// fieldNamedIn returns the first field of the spec whose value is the last word of a message.
func fieldNamedIn(resource *object.Object, message string) finding.Path {
	word, found := message[strings.LastIndexByte(message, ' ')+1:], finding.Path{"spec"}
	walk(found, resource.Object["spec"], func(path finding.Path, value any) {
		if value == word && len(found) == 1 {
			found = path
		}
	})
	return found
}

// Cluster is the Environment of a real cluster. It never writes.
type Cluster struct {
	client client.Client
	helm   *release.Helm
}

// NewCluster sends no request yet.
func NewCluster(config *rest.Config) (*Cluster, error) {
	c, err := client.New(config, client.Options{})
	if err != nil {
		return nil, err
	}
	helm, err := release.NewHelm(config, c.RESTMapper())
	return &Cluster{client: c, helm: helm}, err
}

func (c *Cluster) store(namespace string) store.Reader {
	return &store.Cluster{Client: c.client, Namespace: namespace}
}

func (c *Cluster) state(ctx context.Context, kind *catalog.Kind, resource *object.Object) (*resourceState, error) {
	s := newState()
	s.exists = resource.GetUID() != ""
	// The pipeline reports an invalid name.
	if !hasValidName(resource) {
		return s, nil
	}
	if kind.Chart == nil {
		return s, c.readSpec(ctx, resource, s)
	}
	deployed, err := c.helm.Open(ctx, c.client, kind, resource)
	if err != nil {
		return nil, err
	}
	s.applied, s.values = deployed.Applied, deployed.Values
	s.ledger, err = ledger.Load(ctx, c.store(resource.GetNamespace()), object.AsParent(resource))
	return s, err
}

func (c *Cluster) readSpec(ctx context.Context, resource *object.Object, into *resourceState) error {
	if !into.exists {
		return nil
	}
	live := &object.Object{}
	live.SetGroupVersionKind(resource.GroupVersionKind())
	_, err := c.store(resource.GetNamespace()).Get(ctx, resource.GetName(), live)
	into.values, _ = live.Object["spec"].(map[string]any)
	return err
}

func (c *Cluster) findings(ctx context.Context, kind *catalog.Kind, resource *object.Object, result *pipeline.Result) (finding.List, error) {
	from := &store.Cluster{Client: c.client, Namespace: resource.GetNamespace()}
	switch {
	case kind.Singleton:
		_, refusal, err := service.ReadClaim(ctx, from, resource)
		return slices.Concat(refusal, result.Findings), err
	case login.Servers[kind.Name].Kind != "":
		if findings, err := (login.Logic{Kind: kind}).Check(ctx, from, resource); !store.IsKindNotServed(err) {
			return findings, err
		}
	case kind.Name == identity.EndpointKind && !result.Findings.Failed():
		claim, err := identity.ClaimOf(defaulted(kind, resource))
		if err != nil {
			return nil, err
		}
		if findings, err := claim.Check(ctx, from, resource); !store.IsKindNotServed(err) {
			return slices.Concat(findings, result.Findings), err
		}
	}
	return result.Findings, nil
}

// TopLevelResources lists the resources of a namespace that are not nested.
func TopLevelResources(ctx context.Context, from store.Reader, kinds []*catalog.Kind) ([]*object.Object, error) {
	var found []*object.Object
	for _, kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind.GVK().GroupVersion().WithKind(kind.Name + "List"))
		if err := from.List(ctx, nil, list); err != nil && !store.IsKindNotServed(err) {
			return nil, err
		}
		for _, o := range list.Items {
			if !object.IsNested(&o) {
				found = append(found, &o)
			}
		}
	}
	return found, nil
}
