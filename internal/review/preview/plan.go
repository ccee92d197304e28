package preview

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/internal/review/yamlfile"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// The transitions that only a plan has.
const (
	// Paused means that the resource has the pause annotation.
	Paused transition.Type = "paused"
	// Dropped means that only the older files have the resource.
	Dropped transition.Type = "dropped"
)

// Plan is what will happen to a resource and its nested resources. A Plan has no nil list and no secret value.
type Plan struct {
	Kind       string          `json:"kind"`
	Namespace  string          `json:"namespace"`
	Name       string          `json:"name"`
	Transition transition.Type `json:"transition"`
	From       string          `json:"from"`
	To         string          `json:"to"`
	// Jobs are in the order in which they run.
	Jobs []string `json:"jobs"`
	// Migrations describes what clustered servers do to their data for good.
	Migrations []string `json:"migrations,omitempty"`
	// Restarts names the workloads whose pods are replaced, and Reasons says why for each.
	Restarts []string            `json:"restarts"`
	Reasons  map[string][]string `json:"restartReasons"`
	Config   []OptionChange      `json:"config"`
	Objects  []ObjectChange      `json:"objects"`
	// Nodes lists the nodes that join, restart, drain or leave, and their changes of bridges.
	Nodes []NodeChange `json:"nodes"`
	// Downtime says why clients will not be served for a time. It is empty if the API stays up.
	Downtime []string `json:"downtime"`
	// Sequence has the steps of an upgrade of several services. Only the first plan of such an upgrade has it.
	Sequence []string `json:"sequence,omitempty"`
	// Waits says what the change must wait for.
	Waits    []string  `json:"waits"`
	Problems []Problem `json:"problems"`
	// HasAPI is true for an OpenStack service, and false for a server such as a database.
	HasAPI  bool `json:"-"`
	isCloud bool
	// secretsOfFile has, by a config file's name, the Secrets that have such a file.
	secretsOfFile map[string][]string
}

// Idle reports whether nothing will change.
func (p Plan) Idle() bool {
	return p.Transition == transition.Steady && len(p.Jobs)+len(p.Migrations)+len(p.Restarts)+len(p.Config)+len(p.Objects)+len(p.Nodes)+len(p.Waits) == 0
}

// Plan returns what applying the input does to a cluster. That includes the resources that are not in the input, but read
// one of its Secrets or ConfigMaps.
func (p Previewer) Plan(ctx context.Context, cluster *Cluster, in Input) ([]Plan, *Report, error) {
	p.Environment, p.simulates, p.nodes = cluster, true, newNodeView()
	report, err := p.Run(ctx, in)
	if err != nil {
		return nil, nil, err
	}
	plans, given := p.plans(report)
	for _, namespace := range sortedKeys(report.namespaces) {
		if !report.namespaces[namespace].dataChanged {
			continue
		}
		others, err := TopLevelResources(ctx, cluster.store(namespace), p.Pipeline.Catalog.Kinds)
		if err != nil {
			return nil, nil, err
		}
		for _, o := range slices.DeleteFunc(others, func(o *object.Object) bool { return given[idOf(o)] }) {
			plan, err := p.planDependent(ctx, o, report)
			if err != nil {
				return nil, nil, err
			}
			plans = append(plans, plan...)
		}
	}
	return plans, report, nil
}

// planDependent returns the plan of a resource that is not in the input, if the input changes that plan.
func (p Previewer) planDependent(ctx context.Context, o *object.Object, report *Report) ([]Plan, error) {
	document := yamlfile.Document{File: object.KeyOf(o).String()}
	with, without := &Resource{Object: o, Document: document}, &Resource{Object: o, Document: document}
	if err := p.preview(ctx, with, report.namespaces[o.GetNamespace()].store); err != nil {
		return nil, err
	}
	if err := p.preview(ctx, without, p.Environment.store(o.GetNamespace())); err != nil {
		return nil, err
	}
	with.checkNumbers()
	without.checkNumbers()
	plan := p.planOf(with)
	if object.Digest(plan) == object.Digest(p.planOf(without)) {
		return nil, nil
	}
	report.Problems = append(report.Problems, plan.Problems...)
	return []Plan{plan}, nil
}

// PlanFrom returns what applying the input does where older files have been applied and rolled out. If the older files
// have errors that are not ratcheted, PlanFrom returns no plans and their report.
func (p Previewer) PlanFrom(ctx context.Context, old, in Input) ([]Plan, *Report, error) {
	sim := &simulation{states: map[id]*resourceState{}, namespaces: map[string]*store.WriteBuffer{}, volumes: map[string]*claimStore{}}
	sim.nodes = map[id]olderNode{}
	p.Environment, p.simulates, p.nodes = sim, true, cmp.Or(p.nodes, newNodeView())
	older := p
	older.assumeApplied = true
	before, err := sim.install(ctx, older, old)
	if err != nil || before.Failed() {
		return nil, before, err
	}
	synthetic, withOlderState := maps.Clone(p.nodes.synthetic), len(p.nodes.needOlderState)
	report, err := p.Run(ctx, in)
	if err != nil {
		return nil, nil, err
	}
	// A node that was made up for the new selectors, or that no longer has its equals, must exist in the old state too.
	isIncomplete := len(p.nodes.needOlderState) > withOlderState
	for kind, nodes := range synthetic {
		isIncomplete = isIncomplete || len(p.nodes.synthetic[kind]) > len(nodes)
	}
	if isIncomplete {
		clear(p.nodes.given)
		return p.PlanFrom(ctx, old, in)
	}
	plans, given := p.plans(report)
	for _, r := range before.Resources {
		// With errors, a missing resource may only be in a document that cannot be read.
		// The plan of a Cloud already lists the resources that the Cloud removes.
		if !given[idOf(r.Object)] && !report.Failed() && (r.cloud == nil || !given[idOf(r.cloud.Object)]) {
			dropped := Plan{Transition: Dropped, From: r.plan.To, Waits: deletionWaits(r.Object, sim.states[idOf(r.Object)])}
			plans = append(plans, p.planOf(&Resource{Object: r.Object, plan: dropped}))
		}
	}
	return plans, report, nil
}

func (p Previewer) plans(report *Report) ([]Plan, map[id]bool) {
	plans, given := []Plan{}, map[id]bool{}
	summarizeClouds(report.Resources)
	ordered := p.inUpgradeOrder(report.Resources)
	for _, r := range ordered {
		if given[idOf(r.Object)] = true; r.cloud == nil || !r.cloud.Findings.Failed() {
			plans = append(plans, p.planOf(r))
		}
	}
	p.addSequences(plans, ordered)
	return plans, given
}

func (p Previewer) planOf(r *Resource) Plan {
	plan := Plan{
		Kind: r.Object.GetKind(), Namespace: r.Object.GetNamespace(), Name: r.Object.GetName(),
		Transition: r.plan.Transition, From: r.plan.From, To: r.plan.To, Problems: problems(r.Document, r.Findings),
		Jobs: []string{}, Restarts: []string{}, Reasons: map[string][]string{}, Config: []OptionChange{},
		Objects: []ObjectChange{}, Nodes: []NodeChange{}, Downtime: []string{}, Waits: []string{}, secretsOfFile: map[string][]string{},
	}
	plan.isCloud = r.isCloud()
	_, plan.HasAPI = p.kindOf(r.Object).Spec.Field("api")
	switch {
	case r.Findings.Failed():
		plan.Transition = transition.Refused
	case plan.Transition != Paused:
		plan.add(r)
	}
	// The operator itself acts on some fields, such as a backup's schedule or a user's roles.
	if plan.Idle() && r.editedFields != nil {
		plan.Objects = append(plan.Objects, ObjectChange{Change: Changed, Kind: plan.Kind, Name: plan.Name, Fields: r.editedFields})
	}
	return plan
}

// add puts the nested resources first, as they are in the first wave.
func (p *Plan) add(r *Resource) {
	if r.plan.Transition == Paused {
		p.Waits = append(p.Waits, object.KeyOf(r.Object).String()+" is paused")
		return
	}
	for _, nested := range r.Nested {
		p.add(nested)
	}
	p.Jobs = append(p.Jobs, r.plan.Jobs...)
	p.Migrations = append(p.Migrations, r.plan.Migrations...)
	p.Restarts = append(p.Restarts, r.plan.Restarts...)
	maps.Copy(p.Reasons, r.plan.Reasons)
	p.addConfig(r)
	p.Nodes = append(p.Nodes, r.plan.Nodes...)
	p.Objects = append(p.Objects, r.plan.Objects...)
	p.Waits = appendNew(p.Waits, r.plan.Waits...)
	// A service keeps working while a nested resource without data, such as its cache, is down.
	for _, outage := range r.outages {
		if outage.hasVolumes || r.Object.GetKind() == p.Kind {
			p.Downtime = appendNew(p.Downtime, outage.reason)
		}
	}
}

// addConfig lists a change that many nodes share only once.
func (p *Plan) addConfig(r *Resource) {
	suffix := ""
	if r.perNode {
		suffix = "-" + r.Object.GetName()
	}
	for _, change := range r.plan.Config {
		if change.Secret = strings.TrimSuffix(change.Secret, suffix); !r.perNode || !slices.Contains(p.Config, change) {
			p.Config = append(p.Config, change)
		}
	}
	if r.Output == nil {
		return
	}
	for secret, files := range r.Output.Files {
		for name := range files {
			p.secretsOfFile[name] = appendNew(p.secretsOfFile[name], strings.TrimSuffix(secret, suffix))
		}
	}
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
