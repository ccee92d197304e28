package waves

import (
	"fmt"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/internal/ledger"
	"github.com/windlass-operator/windlass/internal/object"
	"github.com/windlass-operator/windlass/internal/outcome"
)

// What a chart writes on a Job.
const (
	// TransitionAnnotation is one of the values below; change when absent.
	TransitionAnnotation = "windlass.dev/transition"
	// inputsAnnotation is all that a change Job depends on. Without it, that is the Job's whole spec.
	inputsAnnotation = "windlass.dev/inputs"
	// followsAnnotation names a credential whose change makes a change Job run again.
	followsAnnotation = "windlass.dev/follows"
	// reportAnnotation says that the Job's termination message is a tally.Report. A run that has made one is done,
	// whatever its exit code, and a run that has not has failed.
	reportAnnotation = "windlass.dev/report"
)

// When a Job runs.
const (
	// OnInstall runs once, on an empty database.
	OnInstall = "install"
	// OnPreflight runs before an upgrade and changes nothing, so the upgrade can still be cancelled.
	OnPreflight = "preflight"
	// OnUpgrade runs once a hop.
	OnUpgrade = "upgrade"
	// OnChange runs at install, and again when its inputs change.
	OnChange = "change"
)

const firstRetry = 10 * time.Second

// job is a Job of the chart, with what this pass wants of it.
type job struct {
	object *object.Object
	wave   int
	when   string
	// purpose is what the ledger must show for the Job to be done. It is empty when the transition does not run it.
	purpose  string
	revision string
	// commits is the release that the Job moves the schema towards, if it does.
	commits string
}

func jobOf(o *object.Object, t transition.Transition, revisions map[string]string) (job, error) {
	wave, _, err := waveOf(o, WaveAnnotation)
	j := job{object: o, wave: wave, when: object.Annotation(o, TransitionAnnotation)}
	switch j.when {
	case OnInstall, OnPreflight, OnUpgrade:
		if (j.when == OnInstall && t.Type == transition.Install) || (j.when != OnInstall && t.Type == transition.Upgrade) {
			j.purpose = t.Name()
		}
		if j.when != OnPreflight {
			j.commits = t.To
		}
	case OnChange, "":
		inputs, follows := object.Annotation(o, inputsAnnotation), object.Annotation(o, followsAnnotation)
		j.purpose, j.revision = object.Digest(inputs), revisions[follows]
		if inputs+follows == "" {
			j.purpose = j.spec()
		}
	default:
		err = fmt.Errorf("%s: %s is %q, not install, preflight, upgrade or change", object.KeyOf(o), TransitionAnnotation, j.when)
	}
	return j, err
}

func (j job) name() string { return j.object.GetName() }

func (j job) spec() string { return object.Digest(j.object.Object["spec"]) }

func (j job) due(l *ledger.Ledger) bool {
	record := l.Jobs[j.name()]
	return j.purpose != "" && (record.Done != j.purpose || record.Revision != j.revision)
}

// retryAt returns when a failed Job runs again. That is zero, for at once, when it was deleted or has been changed.
func (j job) retryAt(l *ledger.Ledger, runs []Run) time.Time {
	failure := l.Jobs[j.name()].Failure
	for _, run := range runs {
		if failure != nil && run.Name == failure.Run && !run.Deleting && failure.Spec == j.spec() {
			return failure.At.Add(outcome.Backoff(firstRetry, failure.Count))
		}
	}
	return time.Time{}
}

// nextRun returns the object to create. Its name is new for each run, so no Job is ever edited.
func (j job) nextRun(l *ledger.Ledger) (*object.Object, error) {
	number := l.Jobs[j.name()].Runs + 1
	run := j.object.DeepCopy()
	run.SetName(j.name() + "-" + object.Digest(j.purpose, j.revision, j.spec(), number))
	run.SetFinalizers([]string{Finalizer})
	for name, value := range map[string]string{
		jobAnnotation: j.name(), numberAnnotation: strconv.Itoa(number),
		purposeAnnotation: j.purpose, revisionAnnotation: j.revision, HashAnnotation: j.spec(), commitsAnnotation: j.commits,
	} {
		object.Annotate(run, name, value)
	}
	return run, object.EditPod(run, func(pod *corev1.PodTemplateSpec) {
		if pod.Labels == nil {
			pod.Labels = map[string]string{}
		}
		pod.Labels[RunLabel] = run.GetName()
	})
}

// Followed reports whether every Job that follows a credential has run for this revision of it.
func Followed(objects object.Set, l *ledger.Ledger, credential, revision string) bool {
	for _, o := range objects {
		if object.IsJob(o) && object.Annotation(o, followsAnnotation) == credential && l.Jobs[o.GetName()].Revision != revision {
			return false
		}
	}
	return true
}
