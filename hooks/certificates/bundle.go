package certificates

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	certutil "k8s.io/client-go/util/cert"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/internal/object"
)

const (
	// trustAnnotation on a ConfigMap lists TLS Secrets, and other bundles as configmap/NAME. Their CAs join those that
	// the chart put into it.
	trustAnnotation = "windlass.dev/trust"
	// leavingAnnotation says when each CA that is no longer wanted leaves the stored bundle.
	leavingAnnotation = "windlass.dev/leaving"
	bundleKey         = "ca-bundle.crt"
)

func declaredBundles(objects object.Set) []*object.Object {
	return slices.DeleteFunc(objects.Sorted(), func(o *object.Object) bool {
		return o.GetKind() != "ConfigMap" || object.Annotation(o, trustAnnotation) == ""
	})
}

func ensureBundle(ctx context.Context, env *hooks.Env, declaration *object.Object, snapshot *hooks.Snapshot) error {
	key, sources := object.KeyOf(declaration), object.List(declaration, trustAnnotation)
	dataKey, given := declaredContent(declaration)
	wanted := byFingerprint([]byte(given))
	for _, source := range sources {
		from, file := trustSource(source)
		data, _, err := snapshot.Read(ctx, env.Store, from)
		if err != nil {
			return err
		}
		maps.Copy(wanted, byFingerprint(data[file]))
	}
	if len(wanted) == 0 {
		from, file := trustSource(sources[0])
		reason, known := snapshot.Unresolved[from]
		if !known {
			reason = fmt.Sprintf("%s has no %s; give the issuer's CA in spec.caCertificates", from, file)
		}
		snapshot.Unresolved[key] = reason
		return nil
	}

	stored := &corev1.ConfigMap{}
	if _, err := env.Store.Get(ctx, key.Name, stored); err != nil {
		return err
	}
	bundle := stored.DeepCopy()
	if refusal := hooks.Adopt(bundle, declaration); refusal != "" {
		snapshot.Unresolved[key] = fmt.Sprintf("%s cannot be used: %s", key, refusal)
		return nil
	}
	bundle.OwnerReferences = object.OwnedBy(env.Resource)
	if err := fill(bundle, dataKey, wanted, env, snapshot); err != nil {
		return err
	}
	snapshot.Data[key] = hooks.Data{dataKey: []byte(bundle.Data[dataKey])}
	if equality.Semantic.DeepEqual(stored, bundle) {
		return nil
	}
	return env.Store.Save(ctx, bundle)
}

// declaredContent returns the one key of a bundle, and the CAs that the chart put there.
func declaredContent(declaration *object.Object) (key, given string) {
	data, _, _ := unstructured.NestedStringMap(declaration.Object, "data")
	if given, found := data[caKey]; found {
		return caKey, given
	}
	return bundleKey, data[bundleKey]
}

func trustSource(source string) (from object.Key, file string) {
	if name, isBundle := strings.CutPrefix(source, "configmap/"); isBundle {
		return object.ConfigMap(name), bundleKey
	}
	return object.Secret(source), caKey
}

// fill writes the wanted CAs into a bundle. One that was there before stays until pods have had time to stop serving
// its leaves.
func fill(bundle *corev1.ConfigMap, dataKey string, wanted map[string]*x509.Certificate, env *hooks.Env, snapshot *hooks.Snapshot) error {
	var before map[string]time.Time
	_ = json.Unmarshal([]byte(bundle.Annotations[leavingAnnotation]), &before) // Without it, the wait starts anew.
	leaving := map[string]time.Time{}
	for id, cert := range byFingerprint([]byte(bundle.Data[dataKey])) {
		at, known := before[id]
		if !known {
			at = env.Now.Add(env.Settle).UTC().Truncate(time.Second)
		}
		if wanted[id] == nil && env.Now.Before(at) {
			wanted[id], leaving[id] = cert, at
			snapshot.Alarm.Set(at)
		}
	}
	var text strings.Builder
	for _, id := range slices.Sorted(maps.Keys(wanted)) {
		text.Write(encode(wanted[id].Raw))
	}
	bundle.Data = map[string]string{dataKey: text.String()}
	encoded, err := json.Marshal(leaving)
	object.Annotate(bundle, leavingAnnotation, string(encoded))
	return err
}

func byFingerprint(text []byte) map[string]*x509.Certificate {
	certs, _ := certutil.ParseCertsPEM(text) // Text with no certificate adds none.
	set := map[string]*x509.Certificate{}
	for _, cert := range certs {
		set[fingerprint(cert)] = cert
	}
	return set
}
