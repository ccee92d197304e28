// Package waves decides what to apply next, and which Job to start.
//
// Charts render all objects at once, and give each a wave number. A wave is complete when its objects are applied as rendered,
// its workloads have rolled out, and its Jobs have run. Until then, later waves stay at the version that is in the cluster. This
// package neither reads nor writes a cluster.
package waves

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// PreflightWave is the last wave in which an upgrade changes no pod and no data.
const PreflightWave = 10

// Input has everything that Next depends on.
type Input struct {
	// Desired is the post-rendered chart, Jobs included.
	Desired     object.Set
	WaitReasons map[object.Key]string
	Revisions   map[string]string
	// Applied has the release's objects at the version that is in the cluster, and Health has their state.
	Applied object.Set
	Health  map[object.Key]Health
	Runs    []Run
	// LeftoverPod names a pod that still runs although its Job is over or its workload is gone.
	LeftoverPod outcome.Outcome
	Transition  transition.Transition
	// UpgradeWait keeps an upgrade that has not begun from going beyond PreflightWave, and says why.
	UpgradeWait outcome.Outcome
	// AllWorkloadsAtOnce puts every workload into the wave of the first.
	AllWorkloadsAtOnce bool
	// Ledger is changed to match the plan, and must be saved before the plan is carried out.
	Ledger *ledger.Ledger
	Now    time.Time
}

// Health is the state of an applied object. The zero value means healthy.
type Health struct {
	// Outcome is Done when the object is fully healthy.
	Outcome outcome.Outcome
	// Serving says that the object is available, even if degraded, so the next wave may start.
	Serving bool
}

// Plan is the next step.
type Plan struct {
	// Manifest has the objects that the Helm release must contain after this step.
	Manifest object.Set
	// Start is a Job to create once the manifest is applied, or nil.
	Start *object.Object
	// Remove names Job objects that are no longer of use.
	Remove []string
	// Complete says that every wave is complete, and that no old object is left.
	Complete bool
	// PreflightPassed says that an upgrade has completed PreflightWave.
	PreflightPassed bool
	Outcome         outcome.Outcome
	RetryAt         time.Time
	// Report is the test report of the chart's Job, once the Job has run for the current spec.
	Report *outcome.TestReport
}

type wave struct {
	objects []*object.Object
	jobs    []job
}

type planner struct {
	Input
	Plan
	waves map[int]*wave
	jobs  map[string]job
	// neededFrom has the objects for which the earlier waves of an install do not wait.
	neededFrom map[object.Key]int
}

// Next returns the next step from the applied release to the desired one.
func Next(in Input) (Plan, error) {
	p := &planner{Input: in, waves: map[int]*wave{}, jobs: map[string]job{}, neededFrom: map[object.Key]int{}}
	p.Manifest = object.Set{}
	maps.Copy(p.Manifest, in.Applied)
	if err := p.assignWaves(); err != nil {
		return Plan{}, err
	}
	p.cleanUpJobs()
	p.collectTestReport()

	// The Job of a cancelled upgrade may start at any moment, so no wave is applied until that Job is gone.
	unblocked := !slices.ContainsFunc(p.Runs, func(run Run) bool { return run.Commits != "" && !run.Ended() && run.Commits != p.Transition.To })
	if !unblocked {
		p.report(p.unfinishedWork())
	}
	p.PreflightPassed = p.Transition.Type == transition.Upgrade && p.Ledger.Committed != ""
	for _, number := range slices.Sorted(maps.Keys(p.waves)) {
		if unblocked && number > PreflightWave {
			unblocked = p.mayUpgrade()
		}
		if !unblocked {
			p.deferWave(p.waves[number])
			continue
		}
		var err error
		if unblocked, err = p.advance(number); err != nil {
			return Plan{}, err
		}
	}
	if unblocked {
		p.prune()
	}
	return p.Plan, nil
}

// mayUpgrade is called once PreflightWave is complete, and reports whether the later waves may go on.
func (p *planner) mayUpgrade() bool {
	if p.Transition.Type != transition.Upgrade || p.Ledger.Committed != "" {
		return true
	}
	p.PreflightPassed = true
	p.report(p.UpgradeWait)
	return p.UpgradeWait.IsDone()
}

func (p *planner) wave(number int) *wave {
	if p.waves[number] == nil {
		p.waves[number] = &wave{}
	}
	return p.waves[number]
}

// assignWaves puts each Job, and each version of each object, into its wave.
func (p *planner) assignWaves() error {
	for _, o := range p.Desired.Sorted() {
		if object.IsJob(o) {
			j, err := jobOf(o, p.Transition, p.Revisions)
			if err == nil {
				err = p.acceptApplied(j)
			}
			if err != nil {
				return err
			}
			p.jobs[j.name()] = j
			p.wave(j.wave).jobs = append(p.wave(j.wave).jobs, j)
			continue
		}
		stages, err := stagesOf(o, p.Applied[object.KeyOf(o)], p.Transition, p.Ledger.Committed != "")
		if err != nil {
			return err
		}
		late, err := p.lateWave(o)
		if err != nil {
			return err
		}
		needed, _, err := waveOf(o, annotation.NeededWave)
		if err != nil {
			return err
		}
		for _, s := range stages {
			s.wave = max(s.wave, late)
			if p.AllWorkloadsAtOnce && object.IsWorkload(o) {
				s.wave = p.firstWorkloadWave()
			}
			p.wave(s.wave).objects = append(p.wave(s.wave).objects, s.object)
			if needed > s.wave && p.Transition.Type == transition.Install {
				p.wave(needed).objects = append(p.wave(needed).objects, s.object)
				p.neededFrom[object.KeyOf(o)] = needed
			}
		}
	}
	for _, o := range p.removedWorkloads() {
		p.wave(ownWave(o))
	}
	return nil
}

func (p *planner) firstWorkloadWave() int {
	return ownWave(slices.MinFunc(p.Desired.Filter(object.IsWorkload), func(a, b *object.Object) int { return ownWave(a) - ownWave(b) }))
}

// lateWave returns the object's annotation.LateWave if that applies now, and else 0. A broken object keeps its own wave, because
// the waves in between may need the object.
func (p *planner) lateWave(o *object.Object) (int, error) {
	key := object.KeyOf(o)
	late, _, err := waveOf(o, annotation.LateWave)
	applied, health := p.Applied[key], p.Health[key]
	if applied == nil || p.Ledger.HealthyHashes[key.String()] != Hash(applied) || health.Outcome.Reason == outcome.Dependency && !health.Serving {
		return 0, err
	}
	if before := object.Annotation(applied, annotation.LateFor); before == "" || before == object.Annotation(o, annotation.LateFor) {
		return 0, err
	}
	return late, err
}

func (p *planner) removedWorkloads() []*object.Object {
	return p.Applied.Filter(func(o *object.Object) bool { return object.IsWorkload(o) && p.Desired[object.KeyOf(o)] == nil })
}

// advance applies a wave and reports whether it is complete.
func (p *planner) advance(number int) (bool, error) {
	w := p.waves[number]
	complete := p.apply(number)
	for _, o := range w.objects {
		complete = (number < p.neededFrom[object.KeyOf(o)] || p.unblocksNextWave(o)) && complete
	}
	if !complete {
		return false, nil
	}
	for _, j := range w.jobs {
		if j.due(p.Ledger) {
			return false, p.startJob(j)
		}
	}
	return true, nil
}

// unblocksNextWave reports whether an object lets the next wave start. An unhealthy object must not block the rest of the
// service, but a migration must not begin on a database that is about to restart.
func (p *planner) unblocksNextWave(o *object.Object) bool {
	key := object.KeyOf(o)
	unchanged := p.Ledger.HealthyHashes[key.String()] == Hash(o)
	if Hash(p.Applied[key]) != Hash(o) {
		delete(p.Ledger.HealthyHashes, key.String())
		return false
	}
	health, steady := p.Health[key], p.Transition.Type == transition.Steady
	p.report(health.Outcome)
	switch reason := health.Outcome.Reason; {
	case health.Outcome.IsDone():
		p.Ledger.HealthyHashes[key.String()] = Hash(o)
		return true
	case unchanged:
		return steady || health.Serving
	default:
		return health.Serving && reason != outcome.ConfigurationInvalid && (steady || reason != outcome.InProgress)
	}
}

// apply puts a wave's objects into the manifest, and reports whether they were all there already.
func (p *planner) apply(number int) bool {
	applied := true
	for _, o := range p.waves[number].objects {
		key := object.KeyOf(o)
		if reason := cmp.Or(p.WaitReasons[key], p.migrationWaitReason(o)); reason != "" {
			p.report(outcome.Waiting("%s", reason))
			p.applyReplicas(key)
			applied = false
			continue
		}
		p.Manifest[key] = o
		if object.Annotation(o, annotation.Release) == p.Transition.To {
			p.commit()
		}
		if Hash(p.Applied[key]) != Hash(o) {
			p.report(outcome.Progressing("applying wave %d", number))
			applied = false
		}
	}
	// A removed workload cannot wait for the pruning at the end: later Jobs wait for its pods.
	for _, o := range p.removedWorkloads() {
		if ownWave(o) == number {
			delete(p.Manifest, object.KeyOf(o))
			p.report(outcome.Progressing("removing %s", object.KeyOf(o)))
			applied = false
		}
	}
	return applied
}

// deferWave keeps a later wave at its applied version, and already reports what the wave will wait for.
func (p *planner) deferWave(w *wave) {
	for _, o := range w.objects {
		key := object.KeyOf(o)
		p.applyReplicas(key)
		if reason := p.WaitReasons[key]; reason != "" {
			p.report(outcome.Waiting("%s", reason))
		}
	}
}

// applyReplicas applies a change of replicas to a workload that otherwise waits.
func (p *planner) applyReplicas(key object.Key) {
	current := p.Manifest[key]
	replicas, set, _ := unstructured.NestedInt64(p.Desired[key].Object, "spec", "replicas")
	if current != nil && set && object.IsWorkload(current) && !Stopped(current) {
		p.Manifest[key] = SetHash(withReplicas(current, replicas))
	}
}

// commit records that an install or upgrade has begun. It is then finished, whatever targetRelease says.
func (p *planner) commit() {
	if p.Transition.Type != transition.Steady {
		p.Ledger.Committed = p.Transition.To
	}
}

// prune removes the objects that the chart no longer renders. Old pods and Jobs may need them until every wave is complete.
func (p *planner) prune() {
	if unfinishedWork := p.unfinishedWork(); !unfinishedWork.IsDone() {
		p.report(unfinishedWork)
		return
	}
	p.Complete = true
	for key := range p.Applied {
		if p.Desired[key] == nil {
			delete(p.Manifest, key)
			p.Complete = false
			p.report(outcome.Progressing("removing what is no longer used"))
		}
	}
	if p.Complete {
		p.Ledger.Installed, p.Ledger.Committed = p.Transition.To, ""
		healthy := map[string]string{}
		for key := range p.Manifest {
			if hash, known := p.Ledger.HealthyHashes[key.String()]; known {
				healthy[key.String()] = hash
			}
		}
		p.Ledger.HealthyHashes = healthy
	}
}

func (p *planner) report(o outcome.Outcome) { p.Outcome = p.Outcome.Worse(o) }
