// Package certificates provides the TLS certificates that a chart declares, and the bundles that trust them.
//
// A chart always declares a cert-manager Certificate. A Certificate with an issuer stays in the release. For a Certificate
// without an issuer, this hook issues and renews the Secret from the built-in CA.
package certificates

import (
	"context"
	"crypto/x509"
	"fmt"
	"net"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/hooks"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/kube/object"
)

const (
	certManager = "cert-manager.io/v1"
	caKey       = "ca.crt"
	// namespaceCA is the value of annotation.BuiltInCA that asks for the namespace's CA.
	namespaceCA = "true"
)

// certificate is the part of cert-manager's type that windlass reads.
type certificate struct {
	Spec struct {
		SecretName  string   `json:"secretName"`
		CommonName  string   `json:"commonName"`
		DNSNames    []string `json:"dnsNames"`
		IPAddresses []string `json:"ipAddresses"`
		Usages      []string `json:"usages"`
		IssuerRef   issuer   `json:"issuerRef"`
	} `json:"spec"`
}

// keyUsage adds key encipherment only on request: an ECDSA key cannot encipher, but libvirt and QEMU require the bit.
func (c *certificate) keyUsage() x509.KeyUsage {
	if slices.Contains(c.Spec.Usages, "key encipherment") {
		return x509.KeyUsageDigitalSignature | x509.KeyUsageKeyEncipherment
	}
	return x509.KeyUsageDigitalSignature
}

func (c *certificate) addresses() (parsed []net.IP) {
	for _, address := range c.Spec.IPAddresses {
		parsed = append(parsed, net.ParseIP(address))
	}
	return parsed
}

func (c *certificate) matches(leaf *x509.Certificate) bool {
	return slices.Equal(leaf.DNSNames, c.Spec.DNSNames) && slices.EqualFunc(leaf.IPAddresses, c.addresses(), net.IP.Equal) &&
		leaf.KeyUsage == c.keyUsage() && (c.Spec.CommonName == "" || leaf.Subject.CommonName == c.Spec.CommonName)
}

func declared(objects object.Set) []*object.Object {
	return objects.Filter(func(o *object.Object) bool { return o.GetAPIVersion() == certManager && o.GetKind() == "Certificate" })
}

// NewBuiltInCertificate declares a certificate from the built-in CA, as a chart would.
func NewBuiltInCertificate(name string, parent object.Parent, hosts []string) *object.Object {
	o := &object.Object{Object: map[string]any{"apiVersion": certManager, "kind": "Certificate"}}
	o.SetName(name)
	o.SetLabels(parent.Labels())
	object.Annotate(o, annotation.BuiltInCA, namespaceCA)
	_ = unstructured.SetNestedStringSlice(o.Object, hosts, "spec", "dnsNames") // This cannot fail, as o has no spec yet.
	return o
}

func isBuiltIn(declaration *object.Object) bool {
	return object.Annotation(declaration, annotation.BuiltInCA) != ""
}

// Gather issues and renews certificates from the built-in CA, checks those from cert-manager, and updates the trust bundles.
func Gather(ctx context.Context, env *hooks.Env, objects object.Set, snapshot *hooks.Snapshot) error {
	if env.Offline {
		return nil
	}
	if err := unlabelUnusedLeaves(ctx, env, declared(objects)); err != nil {
		return err
	}
	authorities := map[string]*authority{}
	for _, declaration := range declared(objects) {
		wanted, err := object.As[certificate](declaration)
		labelValue := object.Annotation(declaration, annotation.BuiltInCA)
		if err == nil && isBuiltIn(declaration) && authorities[labelValue] == nil {
			authorities[labelValue], err = ensureAuthority(ctx, env, declaration, rotationRequestOf(objects, labelValue), snapshot)
		}
		switch {
		case err != nil:
		case isBuiltIn(declaration):
			err = ensureLeaf(ctx, env, authorities[labelValue], declaration, wanted, snapshot)
		default:
			err = checkIssued(ctx, env, declaration, wanted, snapshot)
		}
		if err != nil {
			return fmt.Errorf("certificate %s: %w", declaration.GetName(), err)
		}
	}
	for _, declaration := range declaredBundles(objects) {
		if err := ensureBundle(ctx, env, declaration, snapshot); err != nil {
			return fmt.Errorf("trust bundle %s: %w", declaration.GetName(), err)
		}
	}
	return nil
}

// PostRender takes what Gather provides out of the release, and gives cert-manager's Certificates a common name.
func PostRender(out *hooks.Output, _ *hooks.Snapshot) error {
	for _, declaration := range declared(out.Objects) {
		if !isBuiltIn(declaration) {
			if err := setCommonName(declaration); err != nil {
				return fmt.Errorf("certificate %s: %w", declaration.GetName(), err)
			}
			continue
		}
		if name, _, _ := unstructured.NestedString(declaration.Object, "spec", "secretName"); name != declaration.GetName() {
			return fmt.Errorf("certificate %s must have the name of its Secret, %s", declaration.GetName(), name)
		}
		secret := &object.Object{Object: map[string]any{
			"apiVersion": "v1", "kind": "Secret", "type": string(corev1.SecretTypeTLS),
			"metadata": declaration.Object["metadata"],
			"stringData": map[string]any{
				corev1.TLSCertKey: hooks.Placeholder, corev1.TLSPrivateKeyKey: hooks.Placeholder, caKey: hooks.Placeholder,
			},
		}}
		out.MoveOutside(declaration, secret)
	}
	for _, declaration := range declaredBundles(out.Objects) {
		out.MoveOutside(declaration, declaration)
	}
	return nil
}
