//go:build bench

package bench

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The items of the two lists, with the fields of the real APIs. Each takes a node's number and name, and the present time.
const (
	computeService = `{"id": "00000000-0000-4000-8000-%012[1]d", "binary": "nova-compute", "host": %[2]q, "zone": "nova", "status": "enabled",
"state": "up", "updated_at": %[3]q, "disabled_reason": null, "forced_down": false}`
	agentFields = `"host": %[2]q, "heartbeat_timestamp": %[3]q, "availability_zone": "", "topic": "n/a", "description": "", "start_flag": true,
"alive": true, "admin_state_up": true, "configurations": {"chassis_name": "00000000-0000-4000-8000-%012[1]d", "bridge-mappings": ""}}`
	networkAgents = `{"id": "00000000-0000-4000-8000-%012[1]d", "binary": "ovn-controller", "agent_type": "OVN Controller agent", ` + agentFields +
		`, {"id": "00000000-0000-5000-8000-%012[1]d", "binary": "neutron-ovn-metadata-agent", "agent_type": "OVN Metadata agent", ` + agentFields
)

// services stands in for the APIs of Nova and Neutron. Both list every node as up, and no guest runs.
type services struct {
	address string
	nodes   atomic.Int64
	// lists counts the answers that list all nodes.
	lists atomic.Int64
}

func newServices(t *testing.T, c client.Client, namespace string) *services {
	t.Helper()
	s, mux := &services{}, http.NewServeMux()
	mux.HandleFunc("GET /v2.1/os-services", s.list("services", computeService))
	mux.HandleFunc("GET /v2.0/agents", s.list("agents", networkAgents))
	mux.HandleFunc("GET /v2.1/servers/detail", func(w http.ResponseWriter, _ *http.Request) { answer(w, "servers", nil) })
	server := httptest.NewUnstartedServer(mux)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		var secret corev1.Secret
		service, _, _ := strings.Cut(hello.ServerName, ".")
		if err := c.Get(hello.Context(), client.ObjectKey{Namespace: namespace, Name: service + "-tls"}, &secret); err != nil {
			return nil, err
		}
		certificate, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
		return &certificate, err
	}}
	server.StartTLS()
	t.Cleanup(server.Close)
	s.address = server.Listener.Addr().String()
	return s
}

func (s *services) list(key, item string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		s.lists.Add(1)
		now := time.Now().UTC().Format("2006-01-02T15:04:05.000000")
		items := make([]string, s.nodes.Load())
		for i := range items {
			items[i] = fmt.Sprintf(item, i, nodeName(i), now)
		}
		answer(w, key, items)
	}
}

func answer(w http.ResponseWriter, key string, items []string) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{%q: [%s]}`, key, strings.Join(items, ","))
}
