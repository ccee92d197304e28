package certificates

import (
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

// settle reconciles for longer than a rotation takes.
func settle(t *testing.T, r *testkit.Resource, rendered string) {
	t.Helper()
	for range 5 {
		r.Gather(t, Gather, rendered)
		r.Now = r.Now.Add(2 * r.SettleTime)
	}
}

func TestTheCertificateOfANodeThatHasLeftIsTrustedNoMore(t *testing.T) {
	n := testkit.NewNamespace(t, "")
	stays, leaves := n.Widget(t, "stays"), n.Widget(t, "leaves")
	settle(t, stays, chart("stays", "stays.example", "nodes-ca"))
	settle(t, leaves, chart("leaves", "leaves.example", "nodes-ca"))
	stolen := leafOf(t, n, "leaves")
	testkit.Must(t, verify(stolen, bundleOf(t, n, "stays"), "leaves.example", stays.Now))

	testkit.Must(t, Revoke(t.Context(), n, leaves.Resource))
	delete(n.Objects, object.Secret("leaves"))
	settle(t, stays, chart("stays", "stays.example", "nodes-ca"))
	testkit.Contains(t, verify(stolen, bundleOf(t, n, "stays"), "leaves.example", stays.Now), "unknown authority")
	testkit.Must(t, verify(leafOf(t, n, "stays"), bundleOf(t, n, "stays"), "stays.example", stays.Now))
}

func TestAChartsRotationWaitsUntilNoNodeMountsTheCertificate(t *testing.T) {
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: on-node}, spec: {hostNetwork: true, volumes: [{name: v, secret: {secretName: client}}]}}`
	plain := chart("client", "client.example", "own-ca")
	asking := strings.Replace(plain, "annotations: {", "annotations: {windlass.dev/rotate-ca: first, ", 1)
	r := testkit.NewNamespace(t, pod).Widget(t, "a")
	issuer := func(rendered string) string {
		settle(t, r, rendered)
		return leafOf(t, r.Namespace, "client").Issuer.CommonName
	}
	first := issuer(plain)
	testkit.Equal(t, "the issuer while a node mounts it", issuer(asking), first)
	_, snapshot := r.Gather(t, Gather, asking)
	testkit.Equal(t, "Secrets on nodes", snapshot.OnNodes, []string{"client"})
	delete(r.Objects, object.Key{Kind: "Pod", Name: "on-node"})
	second := issuer(asking)
	testkit.Equal(t, "it has rotated once", []bool{second != first, issuer(asking) == second}, []bool{true, true})

	r = testkit.NewNamespace(t, "").Widget(t, "new")
	r.Gather(t, Gather, asking)
	first = leafOf(t, r.Namespace, "client").Issuer.CommonName
	testkit.Equal(t, "the issuer of a new resource", issuer(asking), first)
}
