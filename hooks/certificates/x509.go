package certificates

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/hex"
	"encoding/pem"
	"time"

	"k8s.io/client-go/util/keyutil"
)

const (
	day           = 24 * time.Hour
	authorityLife = 3650 * day
	leafLife      = 90 * day
	// clockSkew lets a machine whose clock is behind accept a new certificate.
	clockSkew = time.Hour
)

// keyPair is a certificate and its key, in PEM.
type keyPair struct {
	cert, key []byte
}

func (p keyPair) parse() (tls.Certificate, error) { return tls.X509KeyPair(p.cert, p.key) }

func newAuthority(now time.Time) (keyPair, error) {
	return sign(nil, &x509.Certificate{
		// Some clients pick a CA from a bundle by its name alone, so each CA gets a unique name.
		Subject:               pkix.Name{CommonName: "windlass CA " + rand.Text()[:8]},
		NotBefore:             now.Add(-clockSkew),
		NotAfter:              now.Add(authorityLife),
		IsCA:                  true,
		MaxPathLenZero:        true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
	})
}

func newLeaf(signer *tls.Certificate, wanted *certificate, now time.Time) (keyPair, error) {
	return sign(signer, &x509.Certificate{
		// MariaDB's state transfer fails without a common name.
		Subject:               pkix.Name{Organization: []string{"windlass"}, CommonName: cmp.Or(wanted.Spec.CommonName, "windlass")},
		DNSNames:              wanted.Spec.DNSNames,
		IPAddresses:           wanted.addresses(),
		NotBefore:             now.Add(-clockSkew),
		NotAfter:              now.Add(leafLife),
		BasicConstraintsValid: true,
		KeyUsage:              wanted.keyUsage(),
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	})
}

// sign creates a key and its certificate. The certificate is self-signed if signer is nil.
func sign(signer *tls.Certificate, template *x509.Certificate) (keyPair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return keyPair{}, err
	}
	if signer == nil {
		signer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	if err != nil {
		return keyPair{}, err
	}
	keyPEM, err := keyutil.MarshalPrivateKeyToPEM(key)
	return keyPair{cert: encodeCertificate(der), key: keyPEM}, err
}

func encodeCertificate(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

// renewalTime is when two thirds of a certificate's life have passed.
func renewalTime(cert *x509.Certificate) time.Time {
	return cert.NotAfter.Add(-cert.NotAfter.Sub(cert.NotBefore) / 3)
}

func fingerprint(cert *x509.Certificate) string {
	sum := sha256.Sum256(cert.Raw)
	return hex.EncodeToString(sum[:8])
}
