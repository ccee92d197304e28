package watch

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

func TestMatchesReads(t *testing.T) {
	subscriber := Subscriber{Namespace: "cloud", Parent: object.Parent{Group: "g", Plural: "things", Name: "mine"}}
	stored := func(namespace, name, number string) any {
		return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, ResourceVersion: number, Labels: subscriber.Parent.Labels()}}
	}
	read := func(number uint64, own bool) versions {
		return versions{{client.ObjectKey{Namespace: "cloud", Name: "a"}, number, own}}
	}
	for name, tc := range map[string]struct {
		byName  string
		watched []any
		seen    versions
		known   bool
	}{
		"as it was read":               {"", []any{stored("cloud", "a", "9")}, read(9, true), true},
		"the watch is behind":          {"", []any{stored("cloud", "a", "9")}, read(10, true), true},
		"changed since":                {"", []any{stored("cloud", "a", "10")}, read(9, true), false},
		"deleted since":                {"", nil, read(9, true), false},
		"another has come":             {"", []any{stored("cloud", "a", "9"), stored("cloud", "b", "3")}, read(9, true), false},
		"a twin in another namespace":  {"", []any{stored("other", "a", "12")}, nil, true},
		"a version that is no number":  {"", []any{stored("cloud", "a", "x")}, read(0, true), false},
		"by name, still missing":       {"a", nil, read(0, false), true},
		"by name, made since":          {"a", []any{stored("cloud", "a", "9")}, read(0, false), false},
		"by name, deleted since":       {"a", nil, read(9, false), false},
		"a user's object is not own":   {"", nil, read(9, false), true},
		"by name, others do not count": {"b", nil, read(9, false), true},
	} {
		r := &activeWatch{source: source{name: tc.byName}, informer: cache.NewSharedIndexInformer(nil, nil, 0, parentIndex())}
		testkit.Must(t, r.informer.GetIndexer().Replace(tc.watched, ""))
		testkit.Equal(t, name, r.matchesReads(subscriber, tc.seen), tc.known)
	}
}

func TestOnlyAWriteSetsWrote(t *testing.T) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "cloud", Name: "a"}}
	r := NewHub(t.Context(), nil, nil, false).Begin(Subscriber{}, fake.NewClientBuilder().WithObjects(secret).Build())
	testkit.Must(t, r.Get(t.Context(), client.ObjectKeyFromObject(secret), secret))
	testkit.Equal(t, "after a read", r.wrote, false)
	testkit.Must(t, r.Patch(t.Context(), secret, client.RawPatch("application/merge-patch+json", []byte(`{"metadata": {"labels": {"a": "b"}}}`))))
	testkit.Equal(t, "after a patch", r.wrote, true)
}
