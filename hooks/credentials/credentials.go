// Package credentials makes passwords and keys once, in Secrets outside the release, and rotates them.
package credentials

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/internal/ledger"
	"github.com/windlass-operator/windlass/internal/object"
)

// What a chart writes on a Secret.
const (
	// passwordAnnotation names the key that gets a password. The Secret's own stringData is kept beside it.
	passwordAnnotation = "windlass.dev/password"
	// bytesAnnotation makes it a key in place of a password: this many random bytes, in URL-safe base64.
	bytesAnnotation = "windlass.dev/random-bytes"
	// generationAnnotation replaces the password when it rises.
	generationAnnotation = "windlass.dev/generation"
	// fernetAnnotation asks for a key repository; see repository.go for how it rotates.
	fernetAnnotation = "windlass.dev/fernet-keys"
	// irreplaceableAnnotation says that data is lost with the Secret, so a missing one is not made again.
	irreplaceableAnnotation = "windlass.dev/irreplaceable"
	// disposableAnnotation lets the Secret go once the chart no longer declares it.
	disposableAnnotation = "windlass.dev/disposable"
)

// DisposableLabel marks a stored credential that goes once the chart no longer declares it.
const DisposableLabel = disposableAnnotation

// What a user writes on a resource. Each new value is one request.
const (
	RotatePasswordsAnnotation = "windlass.dev/rotate"
	RotateKeysAnnotation      = "windlass.dev/rotate-keys"
)

// TakeRequest notes a request for new passwords as carried out, and reports whether it is a new one.
func TakeRequest(resource *object.Object, l *ledger.Ledger) bool {
	request := object.Annotation(resource, RotatePasswordsAnnotation)
	if request == "" || request == l.Requests[RotatePasswordsAnnotation] {
		return false
	}
	l.Requests[RotatePasswordsAnnotation] = request
	return true
}

func declared(objects object.Set) []*object.Object {
	return slices.DeleteFunc(objects.Sorted(), func(o *object.Object) bool {
		return o.GetKind() != "Secret" || object.Annotation(o, passwordAnnotation)+object.Annotation(o, fernetAnnotation) == ""
	})
}

// Gather makes the declared credentials that are missing, and rotates those that are due.
func Gather(ctx context.Context, env *hooks.Env, objects object.Set, snapshot *hooks.Snapshot) error {
	if env.Offline {
		return nil
	}
	for _, declaration := range declared(objects) {
		if err := ensure(ctx, env, declaration, objects, snapshot); err != nil {
			return fmt.Errorf("credential %s: %w", declaration.GetName(), err)
		}
	}
	return nil
}

func ensure(ctx context.Context, env *hooks.Env, declaration *object.Object, objects object.Set, snapshot *hooks.Snapshot) error {
	key, name := object.KeyOf(declaration), declaration.GetName()
	stored := &corev1.Secret{}
	found, err := env.Store.Get(ctx, name, stored)
	if err != nil {
		return err
	}
	madeBefore := slices.Contains(env.Ledger.Irreplaceable, name)
	if !found && madeBefore {
		snapshot.Unresolved[key] = fmt.Sprintf("Secret %s is gone, and stored data cannot be read without it; "+
			"restore it, or create it empty to give that data up", name)
		return nil
	}
	irreplaceable := object.Annotation(declaration, irreplaceableAnnotation) != ""
	if file := object.Annotation(declaration, passwordAnnotation); irreplaceable && file != "" && len(stored.Data) > 0 && len(stored.Data[file]) == 0 {
		snapshot.Unresolved[key] = fmt.Sprintf("Secret %s has no key %s, and stored data cannot be read with a new one", name, file)
		return nil
	}
	secret := stored.DeepCopy()
	if refusal := hooks.Adopt(secret, declaration); refusal != "" {
		snapshot.Unresolved[key] = fmt.Sprintf("Secret %s cannot be used: %s", name, refusal)
		return nil
	}
	secret.Labels[object.KeptLabel] = "true"
	if object.Annotation(declaration, disposableAnnotation) != "" {
		secret.Labels[DisposableLabel] = "true"
	}
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}

	if object.Annotation(declaration, fernetAnnotation) != "" {
		err = fillKeys(env, declaration, objects, secret, snapshot)
	} else {
		err = fillPassword(declaration, secret, snapshot)
	}
	if err != nil {
		return err
	}
	snapshot.Data[key] = secret.Data
	if !madeBefore && irreplaceable {
		snapshot.Irreplaceable = append(snapshot.Irreplaceable, name)
		if !found {
			snapshot.KeysMissing = name
		} else if stored.Annotations[historyAnnotation]+stored.Annotations[irreplaceableAnnotation] != "" {
			snapshot.KeysMadeBefore = name
		}
	}
	if equality.Semantic.DeepEqual(stored, secret) {
		return nil
	}
	return env.Store.Save(ctx, secret)
}

func fillPassword(declaration *object.Object, secret *corev1.Secret, snapshot *hooks.Snapshot) error {
	fixed, _, err := unstructured.NestedStringMap(declaration.Object, "stringData")
	if err != nil {
		return err
	}
	for key, value := range fixed {
		if len(secret.Data[key]) == 0 {
			secret.Data[key] = []byte(value)
		}
	}
	key := object.Annotation(declaration, passwordAnnotation)
	wanted := number(declaration, generationAnnotation)
	have := Generation(secret)
	if len(secret.Data[key]) == 0 || have < wanted {
		secret.Data[key] = random(number(declaration, bytesAnnotation))
		// This tells a key of an earlier install from one that the user has brought.
		object.Annotate(secret, irreplaceableAnnotation, object.Annotation(declaration, irreplaceableAnnotation))
	}
	if have != wanted {
		// Also when it falls, as it does with a new ledger: the next rotation must find a lower one here.
		object.Annotate(secret, generationAnnotation, strconv.Itoa(wanted))
	}
	snapshot.Sensitive = append(snapshot.Sensitive, string(secret.Data[key]))
	snapshot.Revisions[secret.Name] = object.Digest(secret.Data)
	return nil
}

func random(size int) []byte {
	if size <= 0 {
		// Letters and digits only: some services cannot take a password that needs escaping in a URL.
		return []byte(rand.Text())
	}
	key := make([]byte, size)
	_, _ = rand.Read(key) // It never fails.
	return base64.URLEncoding.AppendEncode(nil, key)
}

// PasswordSecret names the Secret from which a user resource takes its password. It is empty for any other object.
func PasswordSecret(o *object.Object) string {
	name, _, _ := unstructured.NestedString(o.Object, "spec", "passwordSecretKeyRef", "name")
	return name
}

// number reads an annotation that a chart has written as a whole number. It is 0 when absent.
func number(o *object.Object, annotation string) int {
	n, _ := strconv.Atoi(object.Annotation(o, annotation))
	return n
}

// PostRender takes the declarations out of the release, and makes a nested user change with its password, so that later
// waves wait until that is set.
func PostRender(out *hooks.Output, snapshot *hooks.Snapshot) error {
	for _, o := range out.Objects {
		if revision := snapshot.Revisions[PasswordSecret(o)]; revision != "" {
			object.Annotate(o, object.PasswordRevisionAnnotation, revision)
		}
	}
	for _, declaration := range declared(out.Objects) {
		keys := []string{object.Annotation(declaration, passwordAnnotation)}
		if keys[0] == "" {
			keys = []string{staged, "1"}
		}
		for _, key := range keys {
			if err := unstructured.SetNestedField(declaration.Object, hooks.Placeholder, "stringData", key); err != nil {
				return err
			}
		}
		out.Lift(declaration, declaration)
	}
	return nil
}
