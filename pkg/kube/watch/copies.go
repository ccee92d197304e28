package watch

import (
	"reflect"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/pkg/kube/object"
)

const (
	// maxCopies covers the objects of the nodes that are being worked on at one time.
	maxCopies = 2048
	// CopyLifetime limits the age of what a reconcile can read while a watch hangs.
	CopyLifetime = 2 * time.Minute
)

// copies keeps the objects that reconciles have recently read or written. A copy replaces a read only while a watch shows no later
// version, and every write of this process replaces or drops the copy. So a reconcile sees all earlier writes of the operator. It
// may miss the latest write of someone else, whose event then triggers another reconcile.
type copies struct {
	mutex sync.Mutex
	slots *lru.Cache
}

type copyKey struct {
	kind schema.GroupKind
	client.ObjectKey
}

// slot receives the answer of a request. A write detaches the slot, so that the answer to an earlier request cannot become the copy.
type slot struct {
	// object is nil for an object that does not exist. expires is zero for a slot without an answer.
	object  client.Object
	expires time.Time
}

// get returns an object's copy, or nil if the object does not exist. watched is the version in the watch, or 0 for none.
func (c *copies) get(key copyKey, watched uint64) (o client.Object, valid bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	stored, _ := c.slots.Get(key)
	s, _ := stored.(*slot)
	switch {
	case s == nil || time.Now().After(s.expires):
		return nil, false
	case s.object == nil:
		return nil, watched == 0
	}
	return s.object, watched != 0 && versionNumber(s.object) >= watched
}

// begin is called before a request, and returns the slot for its answer.
func (c *copies) begin(key copyKey, isWrite bool) *slot {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if stored, known := c.slots.Get(key); known && !isWrite {
		return stored.(*slot)
	}
	s := &slot{}
	c.slots.Add(key, s)
	return s
}

// endRead stores the answer to a read, which is nil for an object that does not exist.
func (c *copies) endRead(key copyKey, s *slot, answer client.Object) {
	copied, allowed := copyOf(key, answer)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch {
	case !allowed, s.object != nil && copied == nil:
		*s = slot{}
	case s.object == nil || versionNumber(copied) >= versionNumber(s.object):
		*s = slot{copied, time.Now().Add(CopyLifetime)}
	}
}

// endWrite stores the answer to a write, or drops the copy if answer is nil.
func (c *copies) endWrite(key copyKey, s *slot, answer client.Object) {
	copied, allowed := copyOf(key, answer)
	c.mutex.Lock()
	defer c.mutex.Unlock()
	// Of two writes that overlap, either may be the later one.
	if current, _ := c.slots.Get(key); current != any(s) || copied == nil || !allowed {
		c.slots.Remove(key)
		return
	}
	c.slots.Add(key, &slot{copied, time.Now().Add(CopyLifetime)})
}

// copyOf does not allow the copy of a Secret that windlass has not made.
func copyOf(key copyKey, o client.Object) (copied client.Object, allowed bool) {
	if o == nil {
		return nil, true
	}
	if key.kind == (schema.GroupKind{Kind: "Secret"}) && object.Label(o, object.ComponentLabel) == "" {
		return nil, false
	}
	// managedFields take half of an object's memory. An update that omits them leaves them unchanged.
	copied = o.DeepCopyObject().(client.Object)
	copied.SetManagedFields(nil)
	return copied, true
}

// copyInto reports whether the Go type of the copy has all that the type of into has.
func copyInto(copied, into client.Object) bool {
	if reflect.TypeOf(copied) == reflect.TypeOf(into) {
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(copied.DeepCopyObject()).Elem())
		return true
	}
	fields, isUnstructured := copied.(*object.Object)
	_, wantsMetadata := into.(*metav1.PartialObjectMetadata)
	if !isUnstructured || wantsMetadata {
		return false
	}
	reflect.ValueOf(into).Elem().SetZero()
	return runtime.DefaultUnstructuredConverter.FromUnstructured(fields.Object, into) == nil
}
