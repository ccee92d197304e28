package watch

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// BeginWrite must precede a write that does not go through the Reader. end takes the API server's answer, or nil if the write was a
// deletion or has failed.
func (r *Reader) BeginWrite(o client.Object) (end func(answer client.Object)) {
	gvk, _ := r.GroupVersionKindFor(o) // The write of an unknown kind fails.
	key := copyKey{gvk.GroupKind(), client.ObjectKeyFromObject(o)}
	s := r.hub.copies.begin(key, true)
	return func(answer client.Object) {
		if !r.UsesCopies {
			answer = nil
		}
		r.hub.copies.endWrite(key, s, answer)
	}
}

// write sends a request whose answer is stored in o.
func (r *Reader) write(o client.Object, send func() error) error {
	end := r.BeginWrite(o)
	err := send()
	if err != nil || o.GetDeletionTimestamp() != nil {
		// An object that is being deleted may be gone after the write.
		o = nil
	}
	end(o)
	return err
}

// writeAndRecord ignores a write that has changed nothing, because the next reconcile would only repeat that write.
func (r *Reader) writeAndRecord(o client.Object, send func() error) error {
	err := r.write(o, send)
	gvk, _ := r.GroupVersionKindFor(o) // An unknown kind has no recorded reads.
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.wrote = r.wrote || err == nil && !r.seen[gvk.GroupKind()][client.ObjectKeyFromObject(o)].covers(o)
	return err
}

// Create implements client.Client.
func (r *Reader) Create(ctx context.Context, o client.Object, options ...client.CreateOption) error {
	return r.writeAndRecord(o, func() error { return r.Client.Create(ctx, o, options...) })
}

// Update implements client.Client.
func (r *Reader) Update(ctx context.Context, o client.Object, options ...client.UpdateOption) error {
	return r.writeAndRecord(o, func() error { return r.Client.Update(ctx, o, options...) })
}

// Patch implements client.Client.
func (r *Reader) Patch(ctx context.Context, o client.Object, patch client.Patch, options ...client.PatchOption) error {
	return r.writeAndRecord(o, func() error { return r.Client.Patch(ctx, o, patch, options...) })
}

// PatchStatus triggers no reconcile.
func (r *Reader) PatchStatus(ctx context.Context, o client.Object, patch client.Patch) error {
	return r.write(o, func() error { return r.Client.Status().Patch(ctx, o, patch) })
}

// Delete implements client.Client.
func (r *Reader) Delete(ctx context.Context, o client.Object, options ...client.DeleteOption) error {
	defer r.BeginWrite(o)(nil)
	return r.Client.Delete(ctx, o, options...)
}
