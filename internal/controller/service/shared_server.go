package service

import (
	"context"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/hooks/waves"
	"github.com/windlass-operator/windlass/internal/controller/login"
	"github.com/windlass-operator/windlass/internal/release/rollout"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// clientJobPollInterval is needed because a resource watches only its own Jobs.
const clientJobPollInterval = 5 * time.Second

// awaitJobsOfClients keeps a deleted server running until the Jobs of the resources that share it have ended, so that deleting
// everything at once interrupts no migration. A nested server needs no such wait, because its parent has waited.
func (r *reconciliation) awaitJobsOfClients(ctx context.Context) (outcome.Outcome, error) {
	if r.Gone() || object.IsNested(r.Resource) {
		return outcome.Done(), nil
	}
	clients, err := r.clients(ctx)
	if err != nil {
		return outcome.Done(), err
	}
	for _, parent := range clients {
		job, err := r.runningJobOf(ctx, parent)
		if err != nil {
			return outcome.Done(), fmt.Errorf("read the Jobs of %s: %w", parent, err)
		}
		if job != "" {
			r.Alarm.Set(r.Now.Add(clientJobPollInterval))
			return outcome.Waiting("Job %s must end before its server goes; delete the Job to stop it", job), nil
		}
	}
	return outcome.Done(), nil
}

// clients returns the parent of each nested user of the server.
func (r *reconciliation) clients(ctx context.Context) (parents []object.Parent, _ error) {
	for userKind, server := range login.Servers {
		if server.Kind != r.Kind.Name {
			continue
		}
		users, err := r.list(ctx, r.Kind.GVK().GroupVersion().WithKind(userKind))
		if err != nil {
			return nil, err
		}
		for _, user := range users {
			name, _, _ := unstructured.NestedString(user.Object, "spec", server.Field, "name")
			if parent := object.ParentOf(&user); name == r.Resource.GetName() && parent != (object.Parent{}) {
				parents = append(parents, parent)
			}
		}
	}
	return parents, nil
}

// runningJobOf returns the name of a resource's Job that has started and is not being deleted, or "".
func (r *reconciliation) runningJobOf(ctx context.Context, parent object.Parent) (string, error) {
	var jobs batchv1.JobList
	if err := r.Store.List(ctx, parent.Labels(), &jobs); err != nil {
		return "", err
	}
	var pods corev1.PodList
	if err := r.Store.List(ctx, parent.Labels(), &pods); err != nil {
		return "", err
	}
	inspector := rollout.NewInspector(r.Store, pods.Items, func(time.Duration) {})
	for _, job := range jobs.Items {
		run, managed, err := inspector.Run(ctx, &job)
		if err != nil || managed && run.State == waves.Running && !run.Deleting {
			return job.Name, err
		}
	}
	return "", nil
}
