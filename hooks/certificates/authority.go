package certificates

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

// AuthoritySecret is the name of the Secret that holds a namespace's built-in CA.
const AuthoritySecret = "windlass-ca"

const (
	nextCertKey     = "next.crt"
	nextKeyKey      = "next.key"
	previousCertKey = "previous.crt"
)

// authority is a built-in CA: the namespace's, or a separate CA for the members of one resource.
//
// A rotation has three steps: the next CA joins the bundle, the next CA starts to sign, and the previous CA leaves the bundle.
// Each step waits until all leaf Secrets show the step before, and the settle time has passed.
type authority struct {
	// labelValue is the value of annotation.BuiltInCALabel on the CA's leaf Secrets.
	labelValue string
	signer     tls.Certificate
	bundle     []byte
}

// nextSteps has a nextStep for each rotating CA, by the UID of its Secret. Without this, each hypervisor's reconcile would list
// the leaves of all hypervisors.
var nextSteps sync.Map

// nextStep is the earliest time of a rotation's next step, for one resource version of the CA's Secret.
type nextStep struct {
	version   string
	notBefore time.Time
}

// ensureAuthority creates or rotates the CA that a Certificate's annotation.BuiltInCA names.
func ensureAuthority(ctx context.Context, env *hooks.Env, declaration *object.Object, request chartRequest, snapshot *hooks.Snapshot) (*authority, error) {
	labelValue := object.Annotation(declaration, annotation.BuiltInCA)
	stored, name := &corev1.Secret{}, labelValue
	if labelValue == namespaceCA {
		name = AuthoritySecret
	}
	if _, err := env.Store.Get(ctx, name, stored); err != nil {
		return nil, err
	}
	secret := stored.DeepCopy()
	if len(secret.Data) == 0 {
		first, err := newAuthority(env.Now)
		if err != nil {
			return nil, err
		}
		secret.Name = name
		secret.Labels = map[string]string{annotation.KeptLabel: "true", object.ComponentLabel: "certificate_authority"}
		if labelValue != namespaceCA && object.Annotation(declaration, annotation.KeptCA) == "" {
			// Only the resource's own pods trust this CA, so the CA is deleted with the resource.
			secret.Labels, secret.OwnerReferences = object.AsParent(env.Resource).Labels(), env.Owners()
			secret.Labels[object.ComponentLabel] = "member_authority"
		}
		secret.Data = map[string][]byte{corev1.TLSCertKey: first.cert, corev1.TLSPrivateKeyKey: first.key}
		object.Annotate(secret, annotation.RotatedFor, request.value)
	}
	if metav1.IsControlledBy(secret, env.Resource) {
		secret.OwnerReferences = env.Owners()
	}
	ca, err := readAuthority(secret, labelValue)
	if err != nil {
		return nil, err
	}
	if err := ca.advanceRotation(ctx, env, secret, request, snapshot); err != nil {
		return nil, err
	}
	if equality.Semantic.DeepEqual(stored, secret) {
		return ca, nil
	}
	if err := env.Store.Save(ctx, secret); err != nil {
		return nil, err
	}
	return readAuthority(secret, labelValue)
}

func readAuthority(secret *corev1.Secret, labelValue string) (*authority, error) {
	signer, err := keyPair{secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey]}.parse()
	if err != nil {
		return nil, fmt.Errorf("the CA in Secret %s cannot be read: %w", secret.Name, err)
	}
	if !signer.Leaf.IsCA {
		return nil, fmt.Errorf("the certificate in Secret %s is not a CA", secret.Name)
	}
	bundle := slices.Concat(secret.Data[previousCertKey], encodeCertificate(signer.Leaf.Raw), secret.Data[nextCertKey])
	return &authority{labelValue: labelValue, signer: signer, bundle: bundle}, nil
}

// AuthorityRotated reports whether a CA's Secret has been through all three steps of a requested rotation.
func AuthorityRotated(stored *corev1.Secret, request string) bool {
	return stored.Annotations[annotation.Rotated] == request && !rotating(stored)
}

func rotating(secret *corev1.Secret) bool {
	return len(secret.Data[nextCertKey])+len(secret.Data[previousCertKey]) > 0
}

// advanceRotation takes the next step of a rotation, if a step is due.
func (ca *authority) advanceRotation(ctx context.Context, env *hooks.Env, secret *corev1.Secret, ofChart chartRequest, snapshot *hooks.Snapshot) error {
	data := secret.Data
	requested, err := ofChart.isDue(ctx, env, secret, snapshot)
	if err != nil {
		return err
	}
	if !rotating(secret) {
		request := secret.Annotations[annotation.Rotate]
		due := renewalTime(ca.signer.Leaf)
		if requested {
			object.Annotate(secret, annotation.RotatedFor, ofChart.value)
		} else if env.Now.Before(due) && (request == "" || request == secret.Annotations[annotation.Rotated]) {
			snapshot.Alarm.Set(due)
			return nil
		}
		next, err := newAuthority(env.Now)
		data[nextCertKey], data[nextKeyKey] = next.cert, next.key
		object.Annotate(secret, annotation.Rotated, request)
		return err
	}

	if known, _ := nextSteps.Load(secret.UID); known != nil {
		if step := known.(nextStep); step.version == secret.ResourceVersion && env.Now.Before(step.notBefore) {
			snapshot.Alarm.Set(step.notBefore)
			return nil
		}
	}
	var leaves corev1.SecretList
	if err := env.Store.List(ctx, map[string]string{annotation.BuiltInCALabel: ca.labelValue}, &leaves); err != nil {
		return err
	}
	if at := ca.leavesSettledAt(leaves.Items, env); env.Now.Before(at) {
		// A preview has no Watch, and may run with a time in the future.
		if env.Watch != nil && secret.UID != "" {
			nextSteps.Store(secret.UID, nextStep{secret.ResourceVersion, at})
		}
		snapshot.Alarm.Set(at)
		return nil
	}
	nextSteps.Delete(secret.UID)
	if len(data[nextCertKey]) == 0 {
		delete(data, previousCertKey)
		return nil
	}
	data[previousCertKey] = encodeCertificate(ca.signer.Leaf.Raw)
	data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey] = data[nextCertKey], data[nextKeyKey]
	delete(data, nextCertKey)
	delete(data, nextKeyKey)
	return nil
}

// leavesSettledAt returns the earliest time at which all pods can have leaves that match the CA's current state.
func (ca *authority) leavesSettledAt(leaves []corev1.Secret, env *hooks.Env) time.Time {
	var latest time.Time
	for _, leaf := range leaves {
		changed, err := time.Parse(time.RFC3339, leaf.Annotations[annotation.ChangedAt])
		if _, signed := ca.signedLeaf(leaf.Data); err != nil || !signed || !bytes.Equal(leaf.Data[caKey], ca.bundle) {
			return env.Now.Add(env.SettleTime)
		}
		if changed.After(latest) {
			latest = changed
		}
	}
	return latest.Add(env.SettleTime)
}

// signedLeaf returns the certificate in a TLS Secret's data, and whether it matches its key and the CA's current key signed it.
func (ca *authority) signedLeaf(data map[string][]byte) (tls.Certificate, bool) {
	leaf, err := keyPair{data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey]}.parse()
	return leaf, err == nil && leaf.Leaf.CheckSignatureFrom(ca.signer.Leaf) == nil
}
