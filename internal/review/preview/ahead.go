package preview

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/windlass-operator/windlass/pkg/kube/store"
)

// previewAhead fills the pipeline's caches on a second core, from the other end of the resources, until stop is called. The
// resources themselves are previewed one after another, because each may read what those before it publish.
func (p Previewer) previewAhead(ctx context.Context, ordered []*Resource) (stop func()) {
	if _, offline := p.Environment.(inputOnly); !offline || runtime.GOMAXPROCS(0) < 2 {
		return func() {}
	}
	var copies []*Resource
	for _, r := range slices.Backward(ordered) {
		copies = append(copies, &Resource{Object: r.Object.DeepCopy()})
	}
	slices.SortStableFunc(copies, func(a, b *Resource) int { return p.readingOrder(a) - p.readingOrder(b) })
	p.nodes = nil
	ctx, cancel := context.WithCancel(ctx)
	var worker sync.WaitGroup
	worker.Go(func() {
		scratch := &Report{namespaces: map[string]*namespaceState{}}
		for _, r := range copies {
			if namespace := r.Object.GetNamespace(); scratch.namespaces[namespace] == nil {
				scratch.namespaces[namespace] = &namespaceState{store: store.NewWriteBuffer(nil)}
			}
			// The preview that counts reports any error.
			if ctx.Err() != nil || p.previewInReport(ctx, scratch, r) != nil {
				return
			}
		}
	})
	return func() {
		cancel()
		worker.Wait()
	}
}
