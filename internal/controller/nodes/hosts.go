package nodes

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// hostsPoll lets a host that OpenStack calls down show within a minute.
const hostsPoll = 20 * time.Second

// hostsAnswer is what an OpenStack service has said of all its hosts. The NodeSets of a namespace share the latest answer.
type hostsAnswer struct {
	askedAt time.Time
	reports map[string]openstack.HostReport
	err     error
	// digest changes when a host goes up or down, and when the service starts or stops answering.
	digest string
}

type answerKey struct{ namespace, kind string }

// askService returns the latest answer if that is younger than maxAge, and otherwise asks the service.
func (s *Shared) askService(ctx context.Context, key answerKey, hosts openstack.Hosts, maxAge time.Duration) *hostsAnswer {
	if stored, known := s.answers.Load(key); known && time.Since(stored.(*hostsAnswer).askedAt) < maxAge {
		return stored.(*hostsAnswer)
	}
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	answer := &hostsAnswer{askedAt: time.Now()}
	answer.reports, answer.err = hosts.Reports(ctx)
	up := make(map[string]bool, len(answer.reports))
	for host, report := range answer.reports {
		up[host] = report.Up
	}
	answer.digest = object.Digest(up, answer.err != nil)
	// A request that began later may have ended earlier.
	if stored, known := s.answers.Load(key); !known || !stored.(*hostsAnswer).askedAt.After(answer.askedAt) {
		s.answers.Store(key, answer)
	}
	return answer
}

// changedHosts adds the hosts whose reports differ from those of an earlier answer in more than the heartbeat.
func (a *hostsAnswer) changedHosts(earlier *hostsAnswer, to map[string]bool) {
	for _, reports := range []map[string]openstack.HostReport{a.reports, earlier.reports} {
		for host := range reports {
			now, isKnown := a.reports[host]
			before, wasKnown := earlier.reports[host]
			if now.LastHeartbeat = before.LastHeartbeat; now != before || isKnown != wasKnown {
				to[host] = true
			}
		}
	}
}

// watchedHosts is the service of a NodeSet, with the digest of the answer that the NodeSet's last reconcile has used.
type watchedHosts struct {
	key   answerKey
	hosts openstack.Hosts
	seen  string
}

// watchHosts enqueues a NodeSet when OpenStack's list of its hosts changes.
func (s *Shared) watchHosts(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	period := min(hostsPoll, s.Keystones.Period)
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		var polls sync.WaitGroup
		defer polls.Wait()
		for set, value := range s.watchedHosts.Range {
			polls.Go(func() {
				if watched := value.(watchedHosts); s.askService(ctx, watched.key, watched.hosts, period/4).digest != watched.seen {
					queue.Add(reconcile.Request{NamespacedName: set.(client.ObjectKey)})
				}
			})
		}
	}, period)
	return nil
}

// queryServices adds OpenStack's reports to the inventories. The requests to Nova and Neutron run concurrently, so that two
// hanging services do not keep the namespace locked for twice as long.
func (r *setReconcile) queryServices(ctx context.Context, maxAge time.Duration) error {
	var queries sync.WaitGroup
	defer queries.Wait()
	for _, set := range r.sets {
		if len(r.memory.kinds[set.Kind.Name].resources) == 0 {
			continue
		}
		hosts, result, err := r.openService(ctx, r.Reconciliation, set.Kind.Name, set.spec.Template)
		if set.serviceError = result.Message; err != nil {
			return err
		} else if hosts != nil {
			queries.Go(func() { r.queryService(ctx, set.Inventory, hosts, maxAge) })
		}
	}
	return nil
}

func (r *setReconcile) queryService(ctx context.Context, inv *Inventory, hosts openstack.Hosts, maxAge time.Duration) {
	key := answerKey{r.Resource.GetNamespace(), inv.Kind.Name}
	inv.answer = r.askService(ctx, key, hosts, maxAge)
	if inv.reports = inv.answer.reports; inv.answer.err != nil {
		inv.serviceError = inv.answer.err.Error()
	}
	if inv != r.own {
		return
	}
	r.watchedHosts.Store(client.ObjectKeyFromObject(r.Resource), watchedHosts{key, hosts, inv.answer.digest})
	if inv.answer.err != nil {
		return
	}
	inv.evacuator, _ = hosts.(openstack.Evacuator)
	if time.Since(r.memory.guestsAsked) >= maxAge {
		ctx, cancel := context.WithTimeout(ctx, guestsAskTimeout)
		defer cancel()
		inv.guests, r.memory.guestsAsked = askHosts(ctx, hosts, r.Resource), time.Now()
	}
}
