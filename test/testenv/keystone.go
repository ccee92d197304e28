package testenv

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/windlass-operator/windlass/pkg/kube/object"
	"github.com/windlass-operator/windlass/test/testkit"
)

// The stand-in's address and login for an ExternalKeystoneDeployment.
const (
	ExternalURL      = "https://" + externalHost + "/v3"
	ExternalUser     = "visitor"
	ExternalPassword = "visitor's password"

	externalHost = "keystone.test"
)

// Row is a user, an endpoint or any other thing in a Keystone, by the names in its API.
type Row map[string]any

// Keystone stands in for the Keystone API, over TLS on loopback. At the address of the site's KeystoneDeployment it uses
// that resource's certificate and administrator. It also answers at ExternalURL.
type Keystone struct {
	// CA has signed the certificate for ExternalURL.
	CA string

	client    client.Client
	namespace string
	server    *httptest.Server
	external  tls.Certificate

	mutex  sync.Mutex
	down   bool
	tables map[string][]Row
	// tokens maps each token to the password that it was issued for. A token expires when that password changes.
	tokens map[string]string
	serial int
	writes []string
	logins map[string]int
	// frozenAdministrators is set by FreezeAdministrators.
	frozenAdministrators atomic.Pointer[map[string]string]
}

// externalCertificate is shared by all sites, because RSA keys are slow to generate.
var externalCertificate = testkit.SelfSigned(externalHost)

func newKeystone(t testing.TB, c client.Client, namespace string) *Keystone {
	cert, key := externalCertificate()
	external, err := tls.X509KeyPair(cert, key)
	testkit.Must(t, err)
	k := &Keystone{CA: string(cert), external: external, client: c, namespace: namespace, tokens: map[string]string{}, logins: map[string]int{}}
	k.tables = map[string][]Row{
		"domains": {{"id": "default", "name": "Default", "enabled": true}},
		"roles": {
			{"id": "r-admin", "name": "admin"}, {"id": "r-service", "name": "service"},
			{"id": "r-manager", "name": "manager"}, {"id": "r-reader", "name": "reader"},
		},
		"regions": {{"id": "RegionOne", "description": ""}},
	}
	k.server = httptest.NewUnstartedServer(http.HandlerFunc(k.serve))
	k.server.TLS = &tls.Config{GetCertificate: k.certificate, MinVersion: tls.VersionTLS12}
	k.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	k.server.StartTLS()
	t.Cleanup(k.server.Close)
	return k
}

// Dial is the openstack.Dialer. It reaches nothing but this Keystone.
func (k *Keystone) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	if address != externalHost+":443" && address != "keystone."+k.namespace+".svc:5000" {
		return nil, &net.DNSError{Name: address, IsNotFound: true}
	}
	k.mutex.Lock()
	down := k.down
	k.mutex.Unlock()
	if down {
		return nil, errors.New("connection refused")
	}
	return (&net.Dialer{}).DialContext(ctx, network, k.Address())
}

func (k *Keystone) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if hello.ServerName == externalHost {
		return &k.external, nil
	}
	var secret corev1.Secret
	if err := k.client.Get(hello.Context(), client.ObjectKey{Namespace: k.namespace, Name: "keystone-api-tls"}, &secret); err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
	return &certificate, err
}

// Address is where the stand-in listens, for an operator in another process.
func (k *Keystone) Address() string { return k.server.Listener.Addr().String() }

// FreezeAdministrators keeps the present passwords. Otherwise each request makes the API server search all Secrets.
func (k *Keystone) FreezeAdministrators(ctx context.Context) {
	k.frozenAdministrators.Store(new(k.administrators(ctx)))
}

// administrators returns the administrators' passwords, by user name.
func (k *Keystone) administrators(ctx context.Context) map[string]string {
	if frozen := k.frozenAdministrators.Load(); frozen != nil {
		return *frozen
	}
	passwords := map[string]string{ExternalUser: ExternalPassword}
	var secrets corev1.SecretList
	_ = k.client.List(ctx, &secrets, client.InNamespace(k.namespace), // Without them, the login is refused.
		client.MatchingLabels{object.ParentPluralLabel: "keystonedeployments", object.ComponentLabel: "admin_credentials"})
	for _, secret := range secrets.Items {
		passwords[string(secret.Data["OS_USERNAME"])] = string(secret.Data["OS_PASSWORD"])
	}
	return passwords
}

// SetDown makes the stand-in refuse connections, or accept them again.
func (k *Keystone) SetDown(down bool) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.down = down
}

// Rows returns copies of the rows in a table, such as "users", that have all of the fields. A user's row includes the password.
func (k *Keystone) Rows(table string, fields Row) []Row {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return clone(k.where(table, fields))
}

// Add writes a row without the operator's knowledge, and returns its ID.
func (k *Keystone) Add(table string, row Row) string {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return fmt.Sprint(k.insert(table, maps.Clone(row))["id"])
}

// Edit changes the rows that have all of the fields.
func (k *Keystone) Edit(table string, fields, change Row) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	for _, row := range k.where(table, fields) {
		maps.Copy(row, change)
	}
}

// Remove deletes the rows that have all of the fields, and the rows that refer to them.
func (k *Keystone) Remove(table string, fields Row) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.remove(table, fields)
}

// Backup returns the function that puts the database back as it is now.
func (k *Keystone) Backup() (restore func()) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	saved := map[string][]Row{}
	for table, rows := range k.tables {
		saved[table] = clone(rows)
	}
	return func() {
		k.mutex.Lock()
		defer k.mutex.Unlock()
		k.tables = saved
	}
}

// Writes lists the method and path of every request that has changed something.
func (k *Keystone) Writes() []string {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return slices.Clone(k.writes)
}

// Logins counts the times that a user's password was tried.
func (k *Keystone) Logins(user string) int {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.logins[user]
}

func clone(rows []Row) []Row {
	copies := make([]Row, len(rows))
	for i, row := range rows {
		copies[i] = maps.Clone(row)
	}
	return copies
}

func (r Row) has(fields Row) bool {
	for name, value := range fields {
		if r[name] != value {
			return false
		}
	}
	return true
}

func (k *Keystone) where(table string, fields Row) []Row {
	return slices.DeleteFunc(slices.Clone(k.tables[table]), func(row Row) bool { return !row.has(fields) })
}

func (k *Keystone) insert(table string, row Row) Row {
	if k.serial++; row["id"] == nil {
		// IDs are unordered, so that the operator cannot rely on their order.
		row["id"] = object.Digest(k.serial)
	}
	if row["enabled"] == nil {
		row["enabled"] = true
	}
	k.tables[table] = append(k.tables[table], row)
	return row
}

func (k *Keystone) remove(table string, fields Row) {
	for _, row := range k.where(table, fields) {
		switch table {
		case "services":
			k.remove("endpoints", Row{"service_id": row["id"]})
		case "regions":
			k.remove("regions", Row{"parent_region_id": row["id"]})
		case "users":
			k.remove("role_assignments", Row{"user.id": row["id"]})
		}
	}
	k.tables[table] = slices.DeleteFunc(k.tables[table], func(row Row) bool { return row.has(fields) })
}
