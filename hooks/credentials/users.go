package credentials

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/outcome"
	"github.com/windlass-operator/windlass/pkg/api/secretvalue"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// generated matches the passwords of randomSecret. Those of an earlier windlass have no suffix.
var generated = regexp.MustCompile(`^[A-Z2-7]{26}(` + passwordSuffix + `)?$`)

// revisionOf identifies the content of a password's Secret. People who cannot read the Secret see the revision, so for a password
// that could be guessed, the revision also depends on the Secret's UID.
func revisionOf(secret *corev1.Secret, key string) string {
	if generated.Match(secret.Data[key]) {
		return object.Digest(secret.Data)
	}
	return object.Digest(secret.Data, secret.UID)
}

// hasRevision also accepts a revision without the UID, which an earlier windlass has recorded.
func hasRevision(secret *corev1.Secret, key, revision string) bool {
	return revision == revisionOf(secret, key) || revision == object.Digest(secret.Data)
}

// PasswordSecret names the Secret from which a nested user takes its password. The name is empty for any other object.
func PasswordSecret(o *object.Object) string {
	name, _, _ := unstructured.NestedString(o.Object, "spec", "passwordSecretKeyRef", "name")
	return name
}

// UserPassword returns the password that a MySQLUser, AMQPUser or KeystoneUser may set on its server.
//
// A nested user reads the Secret as its parent's config files do, and waits until the parent has accepted that very content. Any
// other user takes the bytes as they are, as a pod does that mounts the Secret.
func UserPassword(user *object.Object, secret *corev1.Secret, key string) (string, outcome.Outcome) {
	stored, accepted := string(secret.Data[key]), object.Annotation(user, annotation.PasswordRevision)
	parent := object.ParentOf(user)
	if accepted == "" || parent == (object.Parent{}) {
		return stored, outcome.Done()
	}
	password, ok := secretvalue.Password(stored)
	switch {
	case !ok:
		return "", outcome.Blocked(outcome.ConfigurationInvalid,
			"spec.passwordSecretKeyRef: key %s of Secret %s cannot serve as a password. Give %s.", key, secret.Name, secretvalue.PasswordRule)
	case !hasRevision(secret, key, accepted):
		return "", outcome.Waiting("%s has not accepted the new password in Secret %s", parent, secret.Name)
	case user.GetKind() == "AMQPUser":
		// oslo.messaging cannot send a /. oslo.Escaped in helm_builder/common/oslo makes the same replacement.
		password = strings.ReplaceAll(password, "/", "%2F")
	}
	return password, outcome.Done()
}
