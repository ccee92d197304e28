package ovn

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"testing"

	certutil "k8s.io/client-go/util/cert"

	"github.com/windlass-operator/windlass/test/testkit"
)

// fakeMember answers the leader query with a row, and then echoes. With no row, the member stays silent.
func fakeMember(t *testing.T, certificate tls.Certificate, row string) string {
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12})
	testkit.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			t.Cleanup(func() { _ = client.Close() })
			if row != "" && json.NewDecoder(client).Decode(new(any)) == nil {
				_, _ = fmt.Fprintf(client, `{"id": 0, "error": null, "result": [{"rows": [%s]}]}`, row)
				_, _ = io.Copy(client, client)
			}
		}
	}()
	return listener.Addr().String()
}

func TestFirstLeader(t *testing.T) {
	chain, key, err := certutil.GenerateSelfSignedCertKey("members", nil, nil)
	testkit.Must(t, err)
	certificate, err := tls.X509KeyPair(chain, key)
	testkit.Must(t, err)
	roots, err := certutil.NewPoolFromBytes(chain)
	testkit.Must(t, err)
	config := &tls.Config{RootCAs: roots, ServerName: "members", MinVersion: tls.VersionTLS12}
	follower := fakeMember(t, certificate, `{"leader": false, "connected": true}`)
	deposed := fakeMember(t, certificate, `{"leader": true, "connected": false}`)
	leader := fakeMember(t, certificate, `{"leader": true, "connected": true}`)

	_, err = firstLeader(t.Context(), []string{follower, deposed}, config)
	testkit.Contains(t, err, "no member leads")
	_, err = firstLeader(t.Context(), []string{leader}, &tls.Config{RootCAs: roots, ServerName: "another", MinVersion: tls.VersionTLS12})
	testkit.Contains(t, err, "not another")

	connection, err := firstLeader(t.Context(), []string{fakeMember(t, certificate, ""), follower, leader}, config)
	testkit.Must(t, err)
	defer func() { _ = connection.Close() }()
	testkit.Equal(t, "member", connection.RemoteAddr().String(), leader)
	echo := make([]byte, 2)
	_, err = connection.Write([]byte("{}"))
	testkit.Must(t, err)
	_, err = io.ReadFull(connection, echo)
	testkit.Must(t, err)
	testkit.Equal(t, "what the client reads first", string(echo), "{}")
}

func TestRaftPeers(t *testing.T) {
	peers := raftPeers("ssl:net-2-ovsdb-1.net-2-ovsdb.cloud.svc:6643")
	testkit.Equal(t, "first peers", peers[:2], []string{"ssl:net-2-ovsdb-0.net-2-ovsdb.cloud.svc:6643", "ssl:net-2-ovsdb-2.net-2-ovsdb.cloud.svc:6643"})
}

func TestClientsAreDroppedOnlyWhenACALeaves(t *testing.T) {
	const old, next = "old\n-----END CERTIFICATE-----\n", "next\n-----END CERTIFICATE-----\n"
	for _, step := range []struct {
		before, after string
		lost          bool
	}{{"", old, false}, {old, old + next, false}, {old + next, old + next, false}, {old + next, next, true}} {
		if got := hasLostCA([]byte(step.before), []byte(step.after)); got != step.lost {
			t.Errorf("from %q to %q: got %t", step.before, step.after, got)
		}
	}
}
