package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/windlass-operator/windlass/pkg/api/backupformat"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/api/status"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

const (
	maxMessageLength = 4000
	// The API server refuses an Event with a longer note.
	maxNoteLength = 1000
	maxWarnings   = 50
)

// Report is the result of a reconcile, from which the status is computed.
type Report struct {
	Outcome   outcome.Outcome
	Available bool
	Installed string
	Warnings  []string
	// PreflightPassed sets the condition of that name.
	PreflightPassed bool

	LastBackup       *backupformat.Summary
	PasswordRevision string
	Tests            *outcome.TestReport
	Node             status.Node
}

// nextStatus returns the status that replaces s.
func nextStatus(s status.Status, report Report, generation int64, now time.Time) status.Status {
	next := status.Status{
		Phase: cmp.Or(phaseByReason[report.Outcome.Reason], status.BackingOff), ObservedGeneration: generation,
		InstalledRelease: report.Installed, Warnings: report.Warnings, LastBackup: report.LastBackup,
		PasswordRevision: report.PasswordRevision, Report: report.Tests, Node: report.Node,
	}
	add := func(name string, isTrue bool, o outcome.Outcome) {
		next.Conditions = append(next.Conditions, nextCondition(s, name, isTrue, o, generation, now))
	}
	add(status.Ready, report.Outcome.IsDone(), report.Outcome)
	add(status.Converged, report.Outcome.IsDone(), report.Outcome)
	if report.Available {
		add(status.Available, true, outcome.Outcome{Reason: "Serving"})
	} else {
		add(status.Available, false, outcome.Outcome{Reason: "NotServing"})
	}
	if next.Phase == status.InvalidConfiguration || next.Phase == status.Failed {
		add(status.Stalled, true, report.Outcome)
	}
	if report.PreflightPassed {
		add(status.PreflightPassed, true, outcome.Done())
	}
	// A client that waits for Finished must find the final value of Ready.
	if report.Tests != nil && next.Phase != status.Updating {
		add(status.Finished, true, report.Tests.Outcome())
	}
	return next
}

// pausedStatus adds the Paused condition to s, and changes nothing else.
func pausedStatus(s status.Status, generation int64, now time.Time) status.Status {
	condition := nextCondition(s, status.Paused, true, outcome.Outcome{Reason: status.Paused, Message: "the resource has the annotation " + status.PauseAnnotation}, generation, now)
	s.Conditions = slices.DeleteFunc(slices.Clone(s.Conditions), func(c status.Condition) bool { return c.Type == status.Paused })
	s.Conditions = append(s.Conditions, condition)
	return s
}

func nextCondition(s status.Status, name string, isTrue bool, o outcome.Outcome, generation int64, now time.Time) status.Condition {
	before := s.Condition(name)
	c := before
	c.Type, c.Status, c.Reason, c.Message = name, corev1.ConditionFalse, string(o.Reason), o.Message
	c.ObservedGeneration = generation
	if isTrue {
		c.Status = corev1.ConditionTrue
	}
	if o.IsDone() {
		c.Reason = string(outcome.Success)
	}
	if c != before {
		c.LastUpdateTime = metav1.NewTime(now)
	}
	if c.Status != before.Status {
		c.LastTransitionTime = metav1.NewTime(now)
	}
	return c
}

// phaseByReason leaves out the reasons that mean BackingOff.
var phaseByReason = map[outcome.Reason]string{
	"":                           status.Updated,
	outcome.InProgress:           status.Updating,
	outcome.Dependency:           status.WaitingForDependency,
	outcome.ConfigurationInvalid: status.InvalidConfiguration,
	outcome.TestsFailed:          status.Failed,
}

// writeStatus sets the status from the report, if that changes the status.
func (r *Reconciliation) writeStatus(ctx context.Context) error {
	resource, report := r.Resource, r.Report
	report.Outcome.Message = shorten(report.Outcome.Message, maxMessageLength)
	report.Warnings = report.Warnings[:min(len(report.Warnings), maxWarnings)]
	before := status.Of(resource)
	after := nextStatus(before, report, resource.GetGeneration(), time.Now())
	phases.current.Store(resourceKey{resource.GetKind(), client.ObjectKeyFromObject(resource)}, after.Phase)
	if err := r.patchStatus(ctx, before, after); err != nil {
		return err
	}

	if after.Phase != before.Phase || report.Outcome.Message != before.Condition(status.Ready).Message {
		log.FromContext(ctx).Info("status changed", "phase", after.Phase, "message", report.Outcome.Message)
	}
	if after.Phase != before.Phase && after.Phase != status.Updating {
		r.event(resource, after.Phase != status.Updated, after.Phase, report.Outcome.Message)
	}
	for _, warning := range after.Warnings {
		if !slices.Contains(before.Warnings, warning) {
			r.event(resource, true, "SpecWarning", warning)
		}
	}
	return nil
}

func (r *Reconciliation) writePaused(ctx context.Context) error {
	before := status.Of(r.Resource)
	return r.patchStatus(ctx, before, pausedStatus(before, r.Resource.GetGeneration(), time.Now()))
}

func (s Shared) event(resource *object.Object, warning bool, reason, message string) {
	eventType := corev1.EventTypeNormal
	if warning {
		eventType = corev1.EventTypeWarning
	}
	message = cmp.Or(message, "The resource is "+reason)
	// Events with the same reason and action are merged even if their notes differ, so the action includes a digest of the note.
	s.Events.Eventf(resource, nil, eventType, reason, "Reconcile-"+object.Digest(message), "%s", shorten(message, maxNoteLength))
}

func (r *Reconciliation) patchStatus(ctx context.Context, before, after status.Status) error {
	if equality.Semantic.DeepEqual(before, after) {
		return nil
	}
	patch, err := json.Marshal([]map[string]any{
		{"op": "test", "path": "/metadata/uid", "value": r.Resource.GetUID()},
		{"op": "add", "path": "/status", "value": after},
	})
	if err != nil {
		return err
	}
	err = r.Reader.PatchStatus(ctx, r.Resource.DeepCopy(), client.RawPatch(types.JSONPatchType, patch))
	return client.IgnoreNotFound(err)
}

// shorten keeps both ends of a text: the start names what failed, and the end of a log says why.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/3]+" [...] "+text[len(text)-limit*2/3:], "")
}
