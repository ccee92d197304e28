package service

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/hooks/credentials"
	"github.com/windlass-operator/windlass/hooks/transition"
	"github.com/windlass-operator/windlass/hooks/waves"
	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

func (r *reconciliation) request() pipeline.Request {
	return pipeline.Request{
		Resource: r.Resource, Store: r.Store, Watch: r.Reconciliation, Ledger: r.ledger.Ledger, Now: r.Now,
		Applied: r.Release.Applied, AppliedValues: r.Release.Values, CoOwners: r.Release.CoOwners, Nodes: r.Nodes,
	}
}

// render runs the pipeline. An invalid spec ends the reconcile, but the running release still gets its certificates renewed.
func (r *reconciliation) render(ctx context.Context) (outcome.Outcome, error) {
	var err error
	if r.result, err = r.Pipeline.Run(ctx, r.request()); err != nil {
		return outcome.Done(), err
	}
	r.invalidSpec = r.ReportFindings(r.result.Findings)
	r.Report.Warnings = append(r.Report.Warnings, r.sharedNodes...)
	if err = r.addRouteWarnings(ctx); err != nil || r.result.Output != nil {
		return outcome.Done(), err
	}
	if r.Release.Values != nil {
		if r.result, err = r.Pipeline.RunWithValues(ctx, r.request(), r.Release.Values); err == nil {
			err = r.storeCredentials(ctx)
		}
	}
	if err == nil && r.ledger.Found {
		err = r.saveLedger(ctx)
	}
	return r.invalidSpec, err
}

// adoptLedger records the resource's UID in the ledger. A new ledger is saved before any key, so that keys without a ledger prove
// that the ledger was lost.
func (r *reconciliation) adoptLedger(ctx context.Context) error {
	if uid := string(r.Resource.GetUID()); r.ledger.Resource != uid {
		r.ledger.Resource = uid
		clear(r.ledger.HealthyHashes)
	}
	if r.ledger.Found {
		return nil
	}
	// New passwords need no rotation.
	credentials.RecordRotationRequest(r.Resource, r.ledger.Ledger)
	if r.result.Writes.Empty() {
		return nil
	}
	return r.saveLedger(ctx)
}

func (r *reconciliation) storeCredentials(ctx context.Context) error {
	snapshot := r.result.Snapshot
	r.Sensitive = snapshot.Sensitive
	r.Alarm.Set(snapshot.Alarm.At)
	if err := r.result.Writes.Commit(ctx, r.Store); err != nil {
		return err
	}
	r.ledger.Irreplaceable = append(r.ledger.Irreplaceable, snapshot.Irreplaceable...)
	return nil
}

// planWaves plans the next step, and saves the ledger before the plan is carried out.
func (r *reconciliation) planWaves(ctx context.Context) (err error) {
	r.recordNestedResources()
	in := r.result.Waves(r.request())
	in.Health, in.Runs, in.LeftoverPod = r.health, r.runs, r.inspector.Leftover(in.Applied, in.Desired)
	// A new node has nothing to keep running, and its pods wait for each other as they do after a reboot.
	in.AllWorkloadsAtOnce = r.Kind.PerNode && r.ledger.Installed == ""
	r.awaitRestartPermit(in)
	if err := r.orderUpgrade(ctx, &in); err != nil {
		return err
	}
	if r.plan, err = waves.Next(in); err != nil {
		return err
	}
	markOutdatedNodeSets(r.plan.Manifest, in.Desired)
	r.Alarm.Set(r.plan.RetryAt)
	r.Report.Tests, r.Report.PreflightPassed = r.plan.Report, r.plan.PreflightPassed
	if err := r.saveLedger(ctx); err != nil {
		return err
	}

	switch t := r.result.Transition; {
	case r.plan.Complete && t.Type != transition.Steady && !r.Kind.PerNode:
		r.RecordEvent(ctx, "Installed", "release %s is installed", t.To)
	case r.ledger.Committed != r.committed && t.Type == transition.Upgrade:
		r.RecordEvent(ctx, "UpgradeCommitted", "the upgrade from %s to %s has begun and can no longer be cancelled", t.From, t.To)
	}
	return nil
}

func (r *reconciliation) recordNestedResources() {
	for _, o := range r.result.Output.Objects.Sorted() {
		kind := r.Pipeline.Catalog.Find(o.GroupVersionKind().GroupKind())
		nested := object.AsParent(o)
		if nodespec.IsSet(o) {
			if _, kind, _ = r.Pipeline.ReadNodeSet(o); kind != nil {
				nested = object.Parent{Group: kind.Group, Plural: kind.Plural}
			}
		}
		if kind != nil && kind.Chart != nil && !slices.Contains(r.ledger.Nested, nested) {
			r.ledger.Nested = append(r.ledger.Nested, nested)
		}
	}
}

func (r *reconciliation) saveLedger(ctx context.Context) error {
	err := r.ledger.Save(ctx, r.Store)
	if err == nil {
		r.Report.Installed = r.ledger.Installed
	}
	return err
}

func (r *reconciliation) applyManifest(ctx context.Context) (outcome.Outcome, error) {
	// Finishing an install or upgrade does not need a revision of its own.
	if r.Release.Has(pipeline.WithInstalledReleaseOf(r.result.Values, r.Release.Values), r.plan.Manifest) {
		return outcome.Done(), nil
	}
	_, result, err := r.ApplyRelease(ctx, r.result.Values, r.plan.Manifest)
	return result, err
}

// finish does the work that must wait until no pod or Job of an older spec is left.
func (r *reconciliation) finish(ctx context.Context) (outcome.Outcome, error) {
	if !r.plan.Complete {
		return r.plan.Outcome, nil
	}
	if err := errors.Join(r.deleteUnusedCredentials(ctx), r.endOldPassword(ctx)); err != nil {
		return outcome.Done(), err
	}
	if t := r.result.Transition; t.Type != transition.Steady {
		// targetRelease may have changed again in the meantime.
		r.RequeueNow()
		return outcome.Progressing("release %s is installed", t.To), nil
	}
	if credentials.RecordRotationRequest(r.Resource, r.ledger.Ledger) {
		r.ledger.PasswordGeneration++
		r.Alarm.Set(r.Now)
		r.RecordEvent(ctx, "RotatingPasswords", "passwords are being rotated")
		return outcome.Progressing("passwords are being rotated"), r.saveLedger(ctx)
	}
	return r.plan.Outcome, nil
}

// endOldPassword tells the nested users that no pod has their earlier password.
func (r *reconciliation) endOldPassword(ctx context.Context) error {
	for _, live := range r.Release.Live {
		if live == nil || object.Annotation(live, annotation.OldPassword) == "" {
			continue
		}
		user := live.DeepCopy()
		object.Annotate(user, annotation.OldPassword, "")
		if err := r.Client.Patch(ctx, user, client.MergeFrom(live)); err != nil {
			return fmt.Errorf("end the old password of %s: %w", object.KeyOf(live), err)
		}
	}
	return nil
}

func (r *reconciliation) deleteUnusedCredentials(ctx context.Context) error {
	used := func(name string) bool { return r.result.Output.Outside[object.Secret(name)] != nil }
	if r.AllSecretsInUse(credentials.DisposableLabel, used) {
		return nil
	}
	return r.deleteLabelled(ctx, "Secret", credentials.DisposableLabel, used)
}

// deleteTaskState deletes a task's kept Secrets and ledger. A task has no data to protect, and a new task with the same name must
// run again.
func (r *reconciliation) deleteTaskState(ctx context.Context) error {
	if !r.Kind.Task {
		return nil
	}
	none := func(string) bool { return false }
	if err := r.deleteLabelled(ctx, "Secret", annotation.KeptLabel, none); err != nil {
		return err
	}
	return r.deleteLabelled(ctx, "ConfigMap", annotation.KeptLabel, none)
}

// deleteLabelled deletes the resource's objects of a core kind on which label is "true", except those to keep.
func (r *reconciliation) deleteLabelled(ctx context.Context, kind, label string, keep func(name string) bool) error {
	labels := r.Parent().Labels()
	labels[label] = "true"
	list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind + "List"}}
	if err := r.Store.List(ctx, labels, list); err != nil {
		return err
	}
	for _, o := range list.Items {
		if keep(o.Name) {
			continue
		}
		o.APIVersion, o.Kind = "v1", kind
		if err := r.Client.Delete(ctx, &o); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}
