package pod

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/windlass-operator/windlass/internal/mariadb"
)

// Where the chart mounts things, and my.cnf expects them.
const (
	dataFolder   = "/var/lib/mysql/data"
	adminFolder  = "/etc/windlass/admin"
	tlsFolder    = "/etc/windlass/tls"
	socketPath   = "/run/mysqld/mysqld.sock"
	initFilePath = "/run/mysqld/init.sql"
	healthPort   = ":9200"
)

// RunMariaDB runs the server until ctx ends. It creates the data folder and the schema, keeps the administrator's
// password and the certificate as their Secrets have them, and answers health checks.
func RunMariaDB(ctx context.Context, schema string) error {
	if err := createDataFolder(ctx); err != nil {
		return fmt.Errorf("create the data folder: %w", err)
	}
	// A login of its own lets this work even when the administrator's password was changed while the server was down.
	password := rand.Text()
	if err := os.WriteFile(initFilePath, []byte(mariadb.SupervisorScript(password)), 0o600); err != nil {
		return err
	}
	client, err := mariadb.DialSocket(socketPath, password)
	if err != nil {
		return err
	}
	var healthy atomic.Bool
	go supervise(ctx, client, schema, &healthy)
	go serveHealth(func() bool { return healthy.Load() && ctx.Err() == nil })

	server := child(ctx, "mariadbd", "--init-file="+initFilePath)
	server.Stdout, server.Stderr = os.Stdout, os.Stderr
	if err := server.Run(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// createDataFolder works beside the folder and renames the result, so that one which exists is whole.
func createDataFolder(ctx context.Context) error {
	if _, err := os.Stat(dataFolder); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	scratch := dataFolder + ".new"
	if err := os.RemoveAll(scratch); err != nil {
		return err
	}
	install := child(ctx, "mariadb-install-db", "--datadir="+scratch, "--skip-test-db", "--skip-name-resolve", "--auth-root-socket-user=root")
	if output, err := install.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return os.Rename(scratch, dataFolder)
}

func supervise(ctx context.Context, client *mariadb.Client, schema string, healthy *atomic.Bool) {
	certificate := folderWatcher{folder: tlsFolder, apply: client.ReloadCertificate}
	administrator := folderWatcher{folder: adminFolder, apply: func(ctx context.Context) error {
		password, err := os.ReadFile(filepath.Join(adminFolder, "password"))
		if err == nil && len(password) == 0 {
			err = errors.New("the password is empty")
		}
		if err != nil {
			return err
		}
		return errors.Join(client.EnsureAdministrator(ctx, string(password)), client.EnsureSchema(ctx, schema))
	}}
	every(ctx, pollInterval/2, func() {
		healthy.Store(client.Ping(ctx) == nil && administrator.check(ctx) && certificate.check(ctx))
	})
}

func serveHealth(healthy func() bool) {
	server := &http.Server{
		Addr: healthPort, ReadHeaderTimeout: 5 * time.Second,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			if !healthy() {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}),
	}
	slog.Error("no health checks are answered", "error", server.ListenAndServe())
}
