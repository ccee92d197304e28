package controller

import (
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// pausesPerPass keeps a resource that is woken all the time to a tenth of a worker.
const pausesPerPass = 9

// pace has, by request, the time before which no pass starts. A nil one holds nothing back.
type pace struct{ until sync.Map }

func (p *pace) after(request reconcile.Request, started time.Time) {
	if p != nil {
		p.until.Store(request, time.Now().Add(min(pausesPerPass*time.Since(started), 15*time.Second)))
	}
}

func (p *pace) left(request reconcile.Request) time.Duration {
	if p == nil {
		return 0
	}
	until, _ := p.until.Load(request)
	at, _ := until.(time.Time)
	return time.Until(at)
}
