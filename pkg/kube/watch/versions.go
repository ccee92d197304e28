package watch

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// versionRead is the version at which an object was read. number is 0 for an object that did not exist.
type versionRead struct {
	key    client.ObjectKey
	number uint64
	// own says that the object had the subscriber's parent labels.
	own bool
}

// covers reports whether the object was read at this version, or at a later one.
func (v versionRead) covers(o client.Object) bool {
	number := versionNumber(o)
	return number != 0 && number <= v.number
}

// versions has the objects of one kind that a reconcile has read, sorted by key. Every resource keeps several of these between its
// reconciles, and a slice takes much less memory than a small map.
type versions []versionRead

func versionsOf(seen map[client.ObjectKey]versionRead) versions {
	v := make(versions, 0, len(seen))
	for _, read := range seen {
		v = append(v, read)
	}
	slices.SortFunc(v, func(a, b versionRead) int { return compareKeys(a, b.key) })
	return v
}

func compareKeys(v versionRead, key client.ObjectKey) int {
	return cmp.Or(strings.Compare(v.key.Name, key.Name), strings.Compare(v.key.Namespace, key.Namespace))
}

func (v versions) has(o client.Object) bool {
	i, found := slices.BinarySearchFunc(v, client.ObjectKeyFromObject(o), compareKeys)
	return found && v[i].covers(o)
}

func parseVersion(version string) uint64 {
	number, _ := strconv.ParseUint(version, 10, 64) // An unparsable version gives 0, which counts as not read.
	return number
}

func versionNumber(o client.Object) uint64 { return parseVersion(o.GetResourceVersion()) }
