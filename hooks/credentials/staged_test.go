package credentials

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

func TestAStagedPasswordStaysAcceptedUntilEveryClientHasTheNext(t *testing.T) {
	r := testkit.NewNamespace(t, `{apiVersion: v1, kind: Secret, metadata: {name: shared}, data: {password: b2xkCg==}}`).Widget(t, "a")
	gather := func(generation int) (password, next, previous string) {
		r.Gather(t, Gather, fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: shared, annotations: {
  windlass.dev/password: password, windlass.dev/generation: "%d", windlass.dev/staged-for: agents}}}`, generation))
		data := stored(t, r, "shared").Data
		return string(data["password"]), string(data[nextKey]), string(data[previousKey])
	}
	giveClient := func(password string) {
		config := &corev1.Secret{Data: map[string][]byte{"conf": []byte("secret = " + password)}}
		config.Name, config.Labels = "config", map[string]string{object.ParentPluralLabel: "agents", object.ComponentLabel: "config"}
		delete(r.Objects, object.Secret("config"))
		testkit.Must(t, r.Save(t.Context(), config))
	}
	giveClient("old")
	password, second, _ := gather(1)
	testkit.Equal(t, "a password that had no next one", password, "old\n")
	password, third, previous := gather(2)
	testkit.Equal(t, "after one rotation", []string{password, previous}, []string{second, "old\n"})
	password, _, previous = gather(3)
	testkit.Equal(t, "after two", []string{password, previous}, []string{third, "old\n" + second + "\n"})
	giveClient(third)
	password, _, previous = gather(3)
	testkit.Equal(t, "once the client has rolled", []string{password, previous}, []string{third, ""})
}

func TestRotateOnceSparesNewResourcesAndWaitsForUpgrades(t *testing.T) {
	fresh, installed := ledger.New(), ledger.New()
	RotateOnce("reason", fresh, false)
	fresh.Installed, installed.Installed = "1", "1"
	RotateOnce("reason", installed, false)
	testkit.Equal(t, "the generation during an upgrade", installed.PasswordGeneration, 0)
	for range 2 {
		RotateOnce("reason", fresh, true)
		RotateOnce("reason", installed, true)
	}
	testkit.Equal(t, "generations", []int{fresh.PasswordGeneration, installed.PasswordGeneration}, []int{0, 1})
}
