// Package credentials creates passwords and keys once, in Secrets outside the release, and rotates them.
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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// DisposableLabel marks a stored credential that is deleted once the chart no longer declares it.
const DisposableLabel = annotation.Disposable

// RecordRotationRequest records a request for new passwords as carried out, and reports whether the request is new.
func RecordRotationRequest(resource *object.Object, l *ledger.Ledger) bool {
	request := object.Annotation(resource, annotation.Rotate)
	if request == "" || request == l.Requests[annotation.Rotate] {
		return false
	}
	l.Requests[annotation.Rotate] = request
	return true
}

// RotateOnce carries out a chart's annotation.RotateOnce, unless an install or upgrade is under way. The new logins then come
// with the same rollout as the new chart.
func RotateOnce(request string, l *ledger.Ledger, steady bool) {
	if request == l.Requests[annotation.RotateOnce] || request == "" || !steady && !l.IsUnused() {
		return
	}
	if l.Requests[annotation.RotateOnce] = request; !l.IsUnused() {
		l.PasswordGeneration++
	}
}

func declared(objects object.Set) []*object.Object {
	return objects.Filter(func(o *object.Object) bool {
		return o.GetKind() == "Secret" && (object.Annotation(o, annotation.Password) != "" || DeclaresKeys(o))
	})
}

// Gather creates the declared credentials that are missing, and rotates those that are due.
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
	inLedger := slices.Contains(env.Ledger.Irreplaceable, name)
	if !found && inLedger {
		snapshot.Unresolved[key] = fmt.Sprintf("Secret %s is gone, and stored data cannot be read without it; "+
			"restore it, or create it empty to give that data up", name)
		return nil
	}
	irreplaceable := object.Annotation(declaration, annotation.Irreplaceable) != ""
	if file := object.Annotation(declaration, annotation.Password); irreplaceable && file != "" && len(stored.Data) > 0 && len(stored.Data[file]) == 0 {
		snapshot.Unresolved[key] = fmt.Sprintf("Secret %s has no key %s, and stored data cannot be read with a new one", name, file)
		return nil
	}
	secret := stored.DeepCopy()
	if refusal := hooks.Adopt(secret, declaration); refusal != "" {
		snapshot.Unresolved[key] = fmt.Sprintf("Secret %s cannot be used: %s", name, refusal)
		return nil
	}
	secret.Labels[annotation.KeptLabel] = "true"
	if object.Annotation(declaration, annotation.Disposable) != "" {
		secret.Labels[DisposableLabel] = "true"
	}
	if secret.Data == nil {
		secret.Data = map[string][]byte{}
	}

	switch {
	case DeclaresKeys(declaration):
		err = fillKeys(env, declaration, objects, secret, snapshot)
	case object.Annotation(declaration, annotation.StagedFor) != "":
		err = fillStagedPassword(ctx, env, declaration, secret, snapshot)
	default:
		err = fillPassword(declaration, secret, snapshot)
	}
	if err != nil {
		return err
	}
	snapshot.Data[key] = secret.Data
	if !inLedger && irreplaceable {
		snapshot.Irreplaceable = append(snapshot.Irreplaceable, name)
		if !found {
			snapshot.KeysMissing = name
		} else if stored.Annotations[annotation.KeyHistory]+stored.Annotations[annotation.Irreplaceable] != "" {
			snapshot.KeysMadeBefore = name
		}
	}
	if equality.Semantic.DeepEqual(stored, secret) {
		return nil
	}
	return env.Store.Save(ctx, secret)
}

// fillPassword generates a password that is missing or of an older generation. The chart's stringData is kept beside it.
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
	key := object.Annotation(declaration, annotation.Password)
	have, wanted := Generation(secret), intAnnotation(declaration, annotation.Generation)
	if len(secret.Data[key]) == 0 || have < wanted {
		secret.Data[key] = randomSecret(intAnnotation(declaration, annotation.RandomBytes))
		// The annotation distinguishes a key of an earlier install from a key that the user has provided.
		object.Annotate(secret, annotation.Irreplaceable, object.Annotation(declaration, annotation.Irreplaceable))
	}
	setGeneration(secret, wanted)
	snapshot.Sensitive = append(snapshot.Sensitive, string(secret.Data[key]))
	snapshot.Revisions[secret.Name] = revisionOf(secret, key)
	return nil
}

// setGeneration also stores a lower generation, as a new ledger gives. Otherwise the next rotation would not exceed the stored one.
func setGeneration(secret *corev1.Secret, generation int) {
	if Generation(secret) != generation {
		object.Annotate(secret, annotation.Generation, strconv.Itoa(generation))
	}
}

// passwordSuffix makes every generated password meet a rule that asks for capital letters, small letters and digits.
const passwordSuffix = "k9"

func randomSecret(size int) []byte {
	if size <= 0 {
		return []byte(rand.Text() + passwordSuffix)
	}
	key := make([]byte, size)
	_, _ = rand.Read(key) // rand.Read never fails.
	return base64.URLEncoding.AppendEncode(nil, key)
}

// Generation returns the generation of a stored password. It is 0 for a password that is never replaced in place.
func Generation(stored *corev1.Secret) int { return intAnnotation(stored, annotation.Generation) }

// intAnnotation reads an annotation that has a whole number, and returns 0 if the annotation is absent.
func intAnnotation(o metav1.Object, annotation string) int {
	n, _ := strconv.Atoi(object.Annotation(o, annotation))
	return n
}

// PostRender takes the declarations out of the release. It also annotates each nested user with the revision of its password, so
// that later waves wait until the server has a new password.
func PostRender(out *hooks.Output, snapshot *hooks.Snapshot) error {
	for _, o := range out.Objects {
		if revision := snapshot.Revisions[PasswordSecret(o)]; revision != "" {
			object.Annotate(o, annotation.PasswordRevision, revision)
		}
	}
	for _, declaration := range declared(out.Objects) {
		keys := []string{object.Annotation(declaration, annotation.Password)}
		if keys[0] == "" {
			keys = []string{staged, "1"}
		}
		for _, key := range keys {
			if err := unstructured.SetNestedField(declaration.Object, hooks.Placeholder, "stringData", key); err != nil {
				return err
			}
		}
		out.MoveOutside(declaration, declaration)
	}
	return nil
}
