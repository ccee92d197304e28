package watch

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

var secretKey = copyKey{schema.GroupKind{Kind: "Secret"}, client.ObjectKey{Namespace: "cloud", Name: "a"}}

// secretAt returns nil for version 0, which stands for a Secret that does not exist.
func secretAt(version uint64) client.Object {
	if version == 0 {
		return nil
	}
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{
		ResourceVersion: strconv.FormatUint(version, 10), Labels: map[string]string{object.ComponentLabel: "config"},
	}}
}

func copiesAfterRead(answer client.Object) *copies {
	c := &copies{slots: lru.New(1)}
	c.endRead(secretKey, c.begin(secretKey, false), answer)
	return c
}

func TestACopyIsUsedOnlyWhileTheWatchAgrees(t *testing.T) {
	usersSecret := secretAt(5)
	usersSecret.SetLabels(nil)
	for name, tc := range map[string]struct {
		read    client.Object
		watched uint64
		valid   bool
	}{
		"the same version":    {secretAt(5), 5, true},
		"the watch is behind": {secretAt(5), 4, true},
		"changed since":       {secretAt(5), 6, false},
		"deleted since":       {secretAt(5), 0, false},
		"still missing":       {nil, 0, true},
		"created since":       {nil, 6, false},
		"a user's Secret":     {usersSecret, 5, false},
	} {
		_, valid := copiesAfterRead(tc.read).get(secretKey, tc.watched)
		testkit.Equal(t, name, valid, tc.valid)
	}
}

func TestACopyExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := copiesAfterRead(secretAt(5))
		time.Sleep(CopyLifetime + time.Second)
		_, valid := c.get(secretKey, 5)
		testkit.Equal(t, "valid", valid, false)
	})
}

// Each request is sent, executed and answered in three steps, and the steps of all requests are mixed at random. The watch never
// moves, which is the worst case.
func TestNoCopyIsOlderThanAnAnsweredWrite(t *testing.T) {
	used := 0
	for seed := range uint64(2000) {
		random, c := rand.New(rand.NewPCG(seed, 0)), &copies{slots: lru.New(1)}
		stored, answered := uint64(1), uint64(1)
		var requests [][]func()
		for range 6 {
			var s *slot
			var version uint64
			isWrite := random.IntN(2) == 0
			send := func() { s = c.begin(secretKey, isWrite) }
			if isWrite {
				requests = append(requests, []func(){send, func() { stored++; version = stored }, func() {
					c.endWrite(secretKey, s, secretAt(version))
					answered = max(answered, version)
				}})
			} else {
				requests = append(requests, []func(){send, func() { version = stored }, func() { c.endRead(secretKey, s, secretAt(version)) }})
			}
		}
		for len(requests) > 0 {
			i := random.IntN(len(requests))
			requests[i][0]()
			if requests[i] = requests[i][1:]; len(requests[i]) == 0 {
				requests = slices.Delete(requests, i, i+1)
			}
			if copied, valid := c.get(secretKey, 1); valid {
				if used++; versionNumber(copied) < answered {
					t.Fatalf("seed %d: the copy has version %d, after a write was answered with version %d", seed, versionNumber(copied), answered)
				}
			}
		}
	}
	if used == 0 {
		t.Error("no copy was ever used")
	}
}
