// Package service reconciles the kinds whose charts are written for windlass: it renders the chart and applies it in waves.
package service

import (
	"context"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/hooks/waves"
	"github.com/windlass-operator/windlass/internal/chart/catalog"
	"github.com/windlass-operator/windlass/internal/chart/pipeline"
	"github.com/windlass-operator/windlass/internal/controller"
	"github.com/windlass-operator/windlass/internal/controller/quorum"
	"github.com/windlass-operator/windlass/internal/release/rollout"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/api/mask"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// Logic is the controller.Logic of one kind.
type Logic struct {
	Kind     *catalog.Kind
	Pipeline *pipeline.Pipeline
	// Protocols are the quorum protocols that a chart can name. Probe queries the members of such a cluster.
	Protocols map[string]quorum.Protocol
	Probe     quorum.Probe
	// Nodes is nil in a process that does not cache the Nodes.
	Nodes pipeline.NodeLister
}

// reconciliation holds the results of the steps, in the order in which the steps produce them.
type reconciliation struct {
	Logic
	*controller.Reconciliation

	// claim is nil unless the kind is a singleton.
	claim      *corev1.ConfigMap
	unrepaired map[object.Key]outcome.Outcome
	ledger     *ledger.Stored
	// committed is the ledger's Committed at the start of the reconcile.
	committed string
	inspector *rollout.Inspector
	jobs      map[string]*batchv1.Job
	runs      []waves.Run
	health    map[object.Key]waves.Health
	result    *pipeline.Result
	// sharedNodes has the warnings about members that share a node.
	sharedNodes []string
	// invalidSpec has the spec's errors. Errors that concern the next release do not stop the upgrade in progress.
	invalidSpec outcome.Outcome
	plan        waves.Plan
}

// Converge implements controller.Logic.
func (l Logic) Converge(ctx context.Context, common *controller.Reconciliation) (outcome.Outcome, error) {
	r := &reconciliation{Logic: l, Reconciliation: common}
	result, err := controller.Run(ctx,
		r.claimNamespace,
		controller.Always(r.OpenRelease),
		controller.Always(r.ensureCoOwner),
		controller.Always(r.restoreCloudSpecs),
		controller.Always(r.repairDrift),
		controller.Always(r.recordJobs),
		controller.Always(r.checkHealth),
		controller.Always(r.spreadMembers),
		controller.Always(r.reconcileMembers),
		r.stopForRestore,
		r.awaitJobsBeforeRestore,
		r.render,
		controller.Always(r.adoptLedger),
		controller.Always(r.storeCredentials),
		controller.Always(r.planWaves),
		r.takeOverForCloud,
		r.applyManifest,
		r.runJobs,
		r.finish,
	)
	if err == nil {
		r.updateMetrics()
	}
	r.reportCloudRelease()
	// Messages quote logs and API server errors, which may contain secrets.
	result.Message = mask.Text(result.Message, r.Sensitive)
	return r.invalidSpec.Worse(result), err
}

// Finalize implements controller.Logic. Volumes, credentials and the ledger stay, except those of a task.
func (l Logic) Finalize(ctx context.Context, common *controller.Reconciliation) (outcome.Outcome, error) {
	r := &reconciliation{Logic: l, Reconciliation: common}
	r.deleteMetrics()
	return controller.Run(ctx, r.finalizeJobs, r.awaitJobsOfClients, controller.Always(r.deleteTaskState),
		controller.Always(r.UninstallRelease), controller.Always(r.deleteCoOwner))
}
