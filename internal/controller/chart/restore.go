package chart

import (
	"context"
	"maps"

	"github.com/windlass-operator/windlass/internal/object"
	"github.com/windlass-operator/windlass/internal/outcome"
	"github.com/windlass-operator/windlass/internal/pipeline"
)

// standStill stops the resource for as long as its ledger names a restore. Workloads leave the release, so they come
// back wave by wave on the restored release and keys. What is dispensable leaves too: a cache remembers other data.
func (p *pass) standStill(ctx context.Context) (outcome.Outcome, error) {
	restore := p.ledger.Restore
	if restore == nil || pipeline.RestoreRequested(p.Resource, p.ledger.Ledger) {
		return outcome.Done(), nil
	}
	p.Report.Available = false
	if result, err := p.awaitJobs(ctx, "before the database is restored"); err != nil || !result.IsDone() {
		return result, err
	}
	rest := maps.Clone(p.release.Applied)
	maps.DeleteFunc(rest, func(_ object.Key, o *object.Object) bool {
		return object.HasPods(o) || object.Annotation(o, dispensableAnnotation) != ""
	})
	if len(rest) < len(p.release.Applied) {
		_, err := p.release.Apply(ctx, p.release.Values, rest)
		p.Alarm.Set(p.Now)
		return outcome.Progressing("stopping for MySQLRestore %s", restore.Name), err
	}
	if leftover := p.inspector.Leftover(); !leftover.IsDone() {
		return leftover, nil
	}
	restore.Stopped = true
	return outcome.Waiting("stopped until MySQLRestore %s has finished; if that is gone, make another", restore.Name), p.saveLedger(ctx)
}
