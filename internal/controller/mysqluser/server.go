package mysqluser

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/windlass-operator/windlass/internal/mariadb"
	"github.com/windlass-operator/windlass/internal/object"
	"github.com/windlass-operator/windlass/internal/outcome"
	"github.com/windlass-operator/windlass/internal/status"
)

// A server that has only just become available may not be behind its Service on every node yet.
const dialRetry = time.Second

// Server is a database server.
type Server interface {
	EnsureLogin(ctx context.Context, login mariadb.Login) error
	DropLogin(ctx context.Context, user string) error
	Close() error
}

// Dialer connects to a server as its administrator.
type Dialer func(host, password string, roots *x509.CertPool) (Server, error)

// DialMariaDB is the Dialer for real servers.
func DialMariaDB(host, password string, roots *x509.CertPool) (Server, error) {
	return mariadb.Dial(host, password, roots)
}

// onServer calls use with a connection to a MySQLService and its schema. It returns ifGone when the service does not
// exist or is being deleted.
func (p *pass) onServer(ctx context.Context, name string, ifGone outcome.Outcome, use func(Server, string) error) (outcome.Outcome, error) {
	service := &object.Object{}
	service.SetGroupVersionKind(p.Kind.GVK().GroupVersion().WithKind("MySQLService"))
	found, err := p.Store.Get(ctx, name, service)
	if err != nil || !found || service.GetDeletionTimestamp() != nil {
		return ifGone, err
	}
	if !status.Of(service).Is(status.Available) {
		// Not a wait of its own: the service's status has the cause, and must be the one that a parent shows.
		return outcome.Progressing("MySQLService %s is not available", name), nil
	}
	password, result, err := p.secretValue(ctx, name+"-db-admin", "password")
	if err != nil || !result.IsDone() {
		return result, err
	}
	var tls corev1.Secret
	if _, err := p.Store.Get(ctx, name+"-db-tls", &tls); err != nil {
		return outcome.Done(), err
	}
	// Some issuers give no CA, and then the certificate itself is what can be trusted.
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(tls.Data["ca.crt"])
	roots.AppendCertsFromPEM(tls.Data[corev1.TLSCertKey])

	server, err := p.Dial(fmt.Sprintf("%s-db-frontend.%s.svc", name, p.Resource.GetNamespace()), password, roots)
	if err != nil {
		return outcome.Done(), err
	}
	schema, _, _ := unstructured.NestedString(service.Object, "spec", "database")
	err = errors.Join(use(server, schema), server.Close())
	if mariadb.Unreachable(err) {
		p.Alarm.Set(time.Now().Add(dialRetry))
		return outcome.Waiting("MySQLService %s does not answer at its Service", name), nil
	}
	return outcome.Done(), err
}

func (p *pass) secretValue(ctx context.Context, name, key string) (string, outcome.Outcome, error) {
	var secret corev1.Secret
	found, err := p.Store.Get(ctx, name, &secret)
	switch {
	case err != nil || !found:
		return "", outcome.Waiting("Secret %s does not exist", name), err
	case len(secret.Data[key]) == 0:
		return "", outcome.Waiting("Secret %s has no value for the key %s", name, key), nil
	}
	p.Sensitive = append(p.Sensitive, string(secret.Data[key]))
	return string(secret.Data[key]), outcome.Done(), nil
}
