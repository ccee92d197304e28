// Package pipeline turns a resource into the Kubernetes objects to apply:
//
//	spec ─ validate ─ transition, values ─ chart ─ gather ─ post-render
//
// The operator and the commands share the pipeline, so a command shows exactly what the operator would apply.
package pipeline

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/hooks/accounts"
	"github.com/windlass-operator/windlass/hooks/certificates"
	"github.com/windlass-operator/windlass/hooks/config"
	"github.com/windlass-operator/windlass/hooks/credentials"
	"github.com/windlass-operator/windlass/hooks/network"
	"github.com/windlass-operator/windlass/hooks/optionalcrd"
	"github.com/windlass-operator/windlass/hooks/references"
	"github.com/windlass-operator/windlass/hooks/routes"
	"github.com/windlass-operator/windlass/hooks/scheduling"
	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/hooks/volumes"
	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/finding"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/configfile"
	"github.com/windlass-operator/windlass/pkg/configfile/cueload"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// Options are the operator's settings that affect rendering.
type Options struct {
	// Registry is the prefix of the shipped images.
	Registry string
	// Images replaces shipped images, keyed by name and tag. A spec's own images take precedence.
	Images        map[string]string
	ClusterDomain string
	NamespaceTerm bool
	// OperatorNamespace is where NetworkPolicies admit the operator's pods from. Empty means any namespace.
	OperatorNamespace string
	// OperatorOnHost says that the operator has no address of the pod network, so that no selector matches it.
	OperatorOnHost bool
	// SettleTime is the settle time: how long every running pod may take to see a changed Secret.
	SettleTime time.Duration
}

// DefaultOptions returns the defaults of the flags. Settle allows for a kubelet that refreshes volumes about once a minute.
func DefaultOptions() Options {
	return Options{Registry: "localhost/windlass", ClusterDomain: "cluster.local", SettleTime: 3 * time.Minute}
}

type (
	gatherer     func(context.Context, *hooks.Env, object.Set, *hooks.Snapshot) error
	postRenderer func(*hooks.Output, *hooks.Snapshot) error
)

// Pipeline is safe for concurrent use.
type Pipeline struct {
	Catalog       *catalog.Catalog
	options       Options
	gatherers     []gatherer
	postRenderers []postRenderer
	renderings    object.DigestCache[[]byte]
	cue           *cueload.Loader
}

// New returns a pipeline with all hooks, in the order in which they run.
func New(c *catalog.Catalog, options Options) *Pipeline {
	configs := config.Hook{Renderer: configfile.NewRenderer(c.Files)}
	return &Pipeline{
		Catalog:    c,
		options:    options,
		cue:        cueload.NewLoader(c.Files),
		renderings: object.NewDigestCache[[]byte](128),
		gatherers: []gatherer{
			optionalcrd.Gather, credentials.Gather, certificates.Gather, configs.Gather, volumes.Gather, references.Gather,
			routes.Gather, accounts.Gather, network.Gather,
		},
		postRenderers: []postRenderer{
			optionalcrd.PostRender,
			credentials.PostRender,
			certificates.PostRender,
			configs.PostRender,
			volumes.PostRender,
			references.PostRender,
			routes.PostRender,
			network.PostRender,
			scheduling.Hook{NamespaceTerm: options.NamespaceTerm}.PostRender,
		},
	}
}

// ClusterDomain returns the DNS domain that charts are rendered with.
func (p *Pipeline) ClusterDomain() string { return p.options.ClusterDomain }

// Request is a resource to render, with the cluster state that the hooks need.
type Request struct {
	// Resource must be of a kind in the catalog, and have a namespace.
	Resource *object.Object
	// CoOwners own the resource's certificates together with the resource.
	CoOwners []metav1.OwnerReference
	// Store is only read. Nil means an empty namespace.
	Store store.Reader
	// Watch is nil outside the operator.
	Watch hooks.Watch
	// Nodes, if set, replaces a list of the Nodes in Store.
	Nodes NodeLister
	// Ledger is updated in place to match the result.
	Ledger *ledger.Ledger
	// Applied and AppliedValues are the objects and the values of the deployed Helm release, if there is one.
	Applied       object.Set
	AppliedValues map[string]any
	// AssumeApplied says that the spec runs although there are no AppliedValues, as the older files of a plan do.
	AssumeApplied bool
	// FinalSize renders a clustered server with the members that the spec asks for, and not with those of the next step.
	FinalSize bool
	// Offline means that Store has only the user's files: nothing is generated, and nothing is reported as missing.
	Offline bool
	// HideSecrets sets hooks.Env.HideSecrets.
	HideSecrets bool
	Now         time.Time
}

// Result is a rendered resource.
type Result struct {
	Transition transition.Transition
	Findings   finding.List
	// Output is nil when the spec is refused, and for a kind without a chart.
	Output   *hooks.Output
	Snapshot *hooks.Snapshot
	Values   map[string]any
	// Writes has the credentials and certificates that Output depends on. Store them before applying Output.
	Writes *store.WriteBuffer
	// Rendered has the rendered objects even when the spec is refused. It is nil if the spec does not render.
	Rendered object.Set
}

// Run validates and renders a resource, and modifies only the request's ledger. Problems with the resource are returned as
// findings. An error means that the chart is broken or that the cluster could not be read.
func (p *Pipeline) Run(ctx context.Context, request Request) (*Result, error) {
	kind := p.Catalog.Find(request.Resource.GroupVersionKind().GroupKind())
	result := &Result{Transition: transition.Transition{Type: transition.Refused}}
	switch {
	case kind.Chart == nil:
		_, result.Findings = kind.Check(request.Resource.Object)
		return result, nil
	case kind.Chart.Ordinary:
		return result, previewOrdinary(kind, request, result)
	}
	return p.runWithKeptCounts(ctx, kind, request)
}

// runChart is Run for a kind whose chart is written for windlass.
func (p *Pipeline) runChart(ctx context.Context, kind *catalog.Kind, request Request) (*Result, error) {
	result := &Result{Transition: transition.Transition{Type: transition.Refused}}
	spec, findings, isApplied := p.checkSpec(ctx, kind, request)
	result.Findings = findings
	hasNoData := kind.PerNode || kind.IsCloud()
	blank := request.Ledger.IsUnused() && !hasNoData
	if hasNoData {
		acceptTargetRelease(request.Ledger, spec)
	}
	decided, refusals := decideTransition(kind.Chart.Releases, request, spec, findings)
	result.Findings = append(result.Findings, refusals...)
	if findings.Failed() || decided.Type == transition.Refused {
		result.Transition.From, result.Transition.To = decided.From, decided.To
		return result, p.addConfigFindings(ctx, kind, request, spec, result, isApplied)
	}

	result.Findings = append(result.Findings, checkPodImage(spec, p.options)...)
	result.Transition = decided
	credentials.RotateOnce(kind.Chart.Metadata.Annotations[annotation.RotateOnce], request.Ledger, decided.Type == transition.Steady)
	result.Values = p.values(spec, request, decided)
	if err := addNotificationsDestination(ctx, kind, request.Store, result.Values); err != nil {
		return nil, err
	}
	if err := p.build(ctx, kind, request, result); err != nil {
		return nil, err
	}
	result.Rendered = result.Output.Objects
	taken, err := checkDataUnowned(ctx, kind, request, result)
	if err != nil {
		return nil, err
	}
	onNodes, err := p.checkNodeSets(ctx, request, result.Output.Objects)
	if err != nil {
		return nil, err
	}
	result.Output.Findings = append(result.Output.Findings, onNodes...)
	found := slices.Concat(taken, checkDataLocation(request.Ledger, result.Output), result.Snapshot.Findings, result.Output.Findings,
		checkImagesChange(request, decided, result.Output), checkMounts(spec, result))
	found = append(found, checkMigrated(request.Ledger, decided, result.Output)...)
	if blank && !request.Offline {
		found = append(checkBlankLedger(request, result.Snapshot), found...)
	}
	if found = found.Ratchet(isApplied); !found.Failed() {
		unconfirmed, err := p.confirmChanges(ctx, kind, request, result)
		if err != nil {
			return nil, err
		}
		found = append(found, unconfirmed...)
	}
	result.Findings = append(result.Findings, found...)
	if found.Failed() {
		result.Output, result.Transition.Type = nil, transition.Refused
	} else {
		recordDataLocation(request.Ledger, result.Output)
	}
	return result, nil
}

// RunWithValues runs the hooks with the values of the deployed release, so that certificates and keys are still renewed while the
// resource's spec is invalid.
func (p *Pipeline) RunWithValues(ctx context.Context, request Request, values map[string]any) (*Result, error) {
	kind := p.Catalog.Find(request.Resource.GroupVersionKind().GroupKind())
	result := &Result{Values: withDefaults(kind, values)}
	return result, p.build(ctx, kind, request, result)
}

func (p *Pipeline) build(ctx context.Context, kind *catalog.Kind, request Request, result *Result) error {
	objects, err := p.render(kind, request.Resource, result.Values)
	if err != nil {
		return err
	}
	result.Writes = store.NewWriteBuffer(request.Store)
	result.Output, result.Snapshot, err = p.runHooks(ctx, objects, &hooks.Env{
		Store: result.Writes, Watch: request.Watch, Resource: request.Resource, Ledger: request.Ledger, Applied: request.Applied,
		Now: request.Now, SettleTime: p.options.SettleTime, Offline: request.Offline, HideSecrets: request.HideSecrets,
		CoOwners: request.CoOwners,
	})
	if err != nil || !kind.IsCloud() {
		return err
	}
	return p.finishCloud(ctx, request, result)
}

// PostRender runs the hooks offline on objects that Helm has rendered. secrets may be nil.
func (p *Pipeline) PostRender(ctx context.Context, objects object.Set, secrets store.Reader) (*hooks.Output, error) {
	output, _, err := p.runHooks(ctx, objects, &hooks.Env{Store: store.NewWriteBuffer(secrets), Offline: true})
	return output, err
}

func (p *Pipeline) runHooks(ctx context.Context, objects object.Set, env *hooks.Env) (*hooks.Output, *hooks.Snapshot, error) {
	snapshot := hooks.NewSnapshot(env.Offline)
	for _, gather := range p.gatherers {
		if err := gather(ctx, env, objects, snapshot); err != nil {
			return nil, nil, err
		}
	}
	output := hooks.NewOutput(objects)
	for _, postRender := range p.postRenderers {
		if err := postRender(output, snapshot); err != nil {
			return nil, nil, err
		}
	}
	return output, snapshot, nil
}
