package service

import (
	"context"
	"fmt"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/hooks/waves"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

func (r *reconciliation) readJobs(ctx context.Context) (err error) {
	var list batchv1.JobList
	// The pipeline refuses a Job in a per-node chart.
	if !r.Kind.PerNode {
		r.WatchOwn(batchv1.SchemeGroupVersion.WithKind("Job"))
		if err := r.Store.List(ctx, r.Parent().Labels(), &list); err != nil {
			return fmt.Errorf("list the Jobs: %w", err)
		}
	}
	if r.inspector, err = r.Inspect(ctx); err != nil {
		return fmt.Errorf("list the pods: %w", err)
	}
	r.jobs = map[string]*batchv1.Job{}
	for _, job := range list.Items {
		run, managed, err := r.inspector.Run(ctx, &job)
		if err != nil {
			return err
		}
		if managed {
			r.jobs[job.Name], r.runs = &job, append(r.runs, run)
		}
	}
	slices.SortStableFunc(r.runs, func(a, b waves.Run) int { return a.Number - b.Number })
	return nil
}

// recordJobs saves the result of each finished Job in the ledger, and only then removes the Job's finalizer.
func (r *reconciliation) recordJobs(ctx context.Context) (err error) {
	if err := r.readJobs(ctx); err != nil {
		return err
	}
	if r.ledger, err = ledger.Load(ctx, r.Store, r.Parent()); err != nil {
		return err
	}
	r.committed = r.ledger.Committed
	for _, run := range r.runs {
		if err := r.recordJob(ctx, run); err != nil {
			return err
		}
		if run.HasFinalizer && run.Ended() {
			if err := r.removeJobFinalizer(ctx, run.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reconciliation) recordJob(ctx context.Context, run waves.Run) error {
	if !r.ledger.Found {
		return nil
	}
	ended := run.Record(r.ledger.Ledger)
	if err := r.ledger.Save(ctx, r.Store); err != nil || !ended {
		return err
	}
	result := map[waves.RunState]string{
		waves.NotStarted: "Deleted", waves.Running: "Deleted", waves.Succeeded: "Succeeded", waves.Failed: "Failed",
	}[run.State]
	jobRuns.WithLabelValues(r.Kind.Name, run.Job, result).Inc()
	r.RecordEvent(ctx, "Job"+result, "Job %s has ended: %s", run.Name, result)
	return nil
}

// awaitJobsBeforeRestore keeps a Job that began on the old database from being recorded for the restored one.
func (r *reconciliation) awaitJobsBeforeRestore(ctx context.Context) (outcome.Outcome, error) {
	if !pipeline.RestoreRequested(r.Resource, r.ledger.Ledger) {
		return outcome.Done(), nil
	}
	return r.awaitJobs(ctx, "before the database's release is taken")
}

// awaitJobs deletes the Jobs that have not started, and waits for the others, so that no migration is interrupted.
func (r *reconciliation) awaitJobs(ctx context.Context, before string) (outcome.Outcome, error) {
	for _, run := range r.runs {
		switch {
		case run.Ended():
		case run.State == waves.NotStarted:
			return outcome.Progressing("removing Job %s", run.Name), r.deleteJob(ctx, run.Name)
		default:
			return outcome.Waiting("Job %s must end %s; delete the Job to stop it", run.Name, before), nil
		}
	}
	return outcome.Done(), nil
}

// finalizeJobs ensures that no Job keeps the ledger finalizer after the resource is deleted.
func (r *reconciliation) finalizeJobs(ctx context.Context) (outcome.Outcome, error) {
	if !r.Gone() {
		if err := r.recordJobs(ctx); err != nil {
			return outcome.Done(), err
		}
		return r.awaitJobs(ctx, "before the resource goes")
	}
	// The resource is already gone, because someone removed its finalizer.
	err := r.readJobs(ctx)
	for _, run := range r.runs {
		if err == nil && run.HasFinalizer {
			err = r.removeJobFinalizer(ctx, run.Name)
		}
	}
	return outcome.Done(), err
}

func (r *reconciliation) runJobs(ctx context.Context) (outcome.Outcome, error) {
	for _, name := range r.plan.Remove {
		if err := r.deleteJob(ctx, name); err != nil {
			return outcome.Done(), err
		}
	}
	job := r.plan.Start
	if job == nil {
		return outcome.Done(), nil
	}
	job.SetOwnerReferences(append(object.OwnedBy(r.Resource), r.Release.CoOwners...))
	if err := r.Client.Create(ctx, job); err != nil {
		return outcome.Done(), fmt.Errorf("create Job %s: %w", job.GetName(), err)
	}
	r.RecordEvent(ctx, "JobStarted", "Job %s has been created", job.GetName())
	return outcome.Done(), nil
}

// deleteJob fails if the Job has changed since it was read, because the Job may have started.
func (r *reconciliation) deleteJob(ctx context.Context, name string) error {
	job := r.jobs[name]
	return client.IgnoreNotFound(r.Client.Delete(ctx, job, client.PropagationPolicy(metav1.DeletePropagationBackground),
		client.Preconditions{ResourceVersion: &job.ResourceVersion}))
}

func (r *reconciliation) removeJobFinalizer(ctx context.Context, name string) error {
	patch := fmt.Appendf(nil, `{"metadata": {"$deleteFromPrimitiveList/finalizers": [%q]}}`, annotation.LedgerFinalizer)
	return client.IgnoreNotFound(r.Client.Patch(ctx, r.jobs[name], client.RawPatch(types.StrategicMergePatchType, patch)))
}
