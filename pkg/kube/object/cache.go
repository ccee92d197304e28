package object

import (
	"crypto/sha256"
	"encoding/json"

	"golang.org/x/sync/singleflight"
	"k8s.io/utils/lru"
)

// DigestCache remembers the latest results of a pure function, by the digest of the inputs. It is safe for concurrent use. Callers
// share the results, and must not change them.
type DigestCache[V any] struct {
	results *lru.Cache
	// running lets a caller wait for the result that another is computing.
	running *singleflight.Group
}

// NewDigestCache returns a cache for size results.
func NewDigestCache[V any](size int) DigestCache[V] {
	return DigestCache[V]{lru.New(size), &singleflight.Group{}}
}

// Get returns the result for inputs, which must be encodable as JSON and cover all that compute depends on. Errors are not
// cached.
func (c DigestCache[V]) Get(compute func() (V, error), inputs ...any) (result V, err error) {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(inputs); err != nil {
		return result, err
	}
	key := [sha256.Size]byte(hash.Sum(nil))
	if known, found := c.results.Get(key); found {
		return known.(V), nil
	}
	shared, err, _ := c.running.Do(string(key[:]), func() (any, error) {
		computed, err := compute()
		if err == nil {
			c.results.Add(key, computed)
		}
		return computed, err
	})
	return shared.(V), err
}
