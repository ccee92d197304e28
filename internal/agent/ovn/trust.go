package ovn

import (
	"bytes"
	"context"
	"os"

	"github.com/windlass-operator/windlass/internal/agent/ovsrpc"
	"github.com/windlass-operator/windlass/internal/agent/process"
)

// dropDistrustedClients makes all clients connect again when a CA leaves the server's bundle. The server checks a certificate
// only when its client connects.
func dropDistrustedClients(ctx context.Context) {
	var trusted []byte
	watcher := process.FolderWatcher{Folder: ovsdbTLS, Apply: func(context.Context) error {
		bundle, err := os.ReadFile(ovsdbTLS + "/ca.crt")
		if err == nil && hasLostCA(trusted, bundle) {
			err = ovsrpc.CallSocket(ovsdbControl, nil, "ovsdb-server/reconnect")
		}
		if err == nil {
			trusted = bundle
		}
		return err
	}}
	watcher.Run(ctx)
}

func hasLostCA(before, after []byte) bool {
	for ca := range bytes.SplitAfterSeq(before, []byte("-----END CERTIFICATE-----\n")) {
		if !bytes.Contains(after, ca) {
			return true
		}
	}
	return false
}
