package credentials

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

func TestARevisionDoesNotConfirmAGuess(t *testing.T) {
	secret := &corev1.Secret{Data: map[string][]byte{"password": []byte("summer")}}
	guessed := revisionOf(secret, "password")
	secret.UID = "known-to-readers-only"
	if revision := revisionOf(secret, "password"); revision == guessed || revision == object.Digest(secret.Data) {
		t.Error("the revision follows from the password alone")
	}
}

func TestAUserWithoutAParentTakesTheBytesAsTheyAre(t *testing.T) {
	user := testkit.Object(t, "{apiVersion: infra.yaook.cloud/v1, kind: MySQLUser, metadata: {name: mine}}")
	password, result := UserPassword(user, &corev1.Secret{Data: map[string][]byte{"k": []byte("a\n")}}, "k")
	testkit.Equal(t, "password, done", []any{password, result.IsDone()}, []any{"a\n", true})
}

func TestANestedUserSetsWhatItsParentsConfigSends(t *testing.T) {
	secret := &corev1.Secret{Data: map[string][]byte{"k": []byte("a/b\n")}}
	for kind, want := range map[string]string{"MySQLUser": "a/b", "KeystoneUser": "a/b", "AMQPUser": "a%2Fb"} {
		user := testkit.Object(t, "{apiVersion: yaook.cloud/v1, kind: "+kind+", metadata: {name: u}}")
		user.SetLabels(object.Parent{Group: "example.org", Plural: "widgets", Name: "a"}.Labels())
		object.Annotate(user, annotation.PasswordRevision, revisionOf(secret, "k"))
		password, _ := UserPassword(user, secret, "k")
		testkit.Equal(t, kind, password, want)

		object.Annotate(user, annotation.PasswordRevision, "of-an-earlier-password")
		_, result := UserPassword(user, secret, "k")
		testkit.Contains(t, result.Message, "has not accepted the new password")
	}
}

// The UID is unknown until the Secret is stored, so a revision that depended on it would make every new user wait for a second rollout.
func TestTheRevisionOfAGeneratedPasswordIsKnownBeforeItIsStored(t *testing.T) {
	secret := &corev1.Secret{Data: map[string][]byte{"password": randomSecret(0)}}
	before := revisionOf(secret, "password")
	secret.UID = "stored"
	testkit.Equal(t, "revision", revisionOf(secret, "password"), before)
}
