//go:build e2e

// Images: keystone:2026.2

package e2e

import (
	"strings"
	"testing"

	"github.com/windlass-operator/windlass/internal/status"
)

func TestUpgrade(t *testing.T) {
	c := newCloud(t)
	c.install()
	checkCredential := c.storeCredential()
	backup := c.kubectl("exec", dbPod, "--", "sh", "-c",
		"MYSQL_PWD=$(cat /etc/windlass/admin/password) mariadb-dump -u yaook-sys-maint --single-transaction --add-drop-database --databases keystone")

	c.step("the jump is refused", func() {
		_, err := c.try("", "kubectl", "patch", "--namespace", c.Name, keystone, "--type=merge", "-p", `{"spec": {"targetRelease": "2026.2"}}`)
		if err == nil || !strings.Contains(err.Error(), "Go 2025.1 -> 2026.1 -> 2026.2") {
			t.Errorf("the webhook said: %v", err)
		}
	})
	c.step("2025.1 to 2026.2 under load", func() {
		stop := c.startLoad()
		c.Patch(keystone, upgradePatch)
		c.WaitReady(keystone)
		stop()
		c.checkRelease("2026.2", "30.")
		checkCredential()
	})
	c.step("the data outlives the resource", func() {
		c.Delete(keystone)
		c.Eventually("all pods are gone", func() bool { return len(c.List("pod/keystone")) == 0 })
		c.Apply(strings.Replace(c.example(), `"2025.1"`, `"2026.2"`, 1))
		c.WaitReady(keystone)
		if jobs := c.List("job"); len(jobs) > 0 {
			t.Errorf("Job %s ran again", jobs[0].GetName())
		}
		checkCredential()
	})
	c.step("the way out leads back to 2025.1", func() {
		c.restore(backup)
		checkCredential()
	})
	c.step("no secret shows", c.checkNoSecretShows)
}

// restore follows "The way out" in docs/upgrades.md.
func (c *cloud) restore(backup string) {
	c.Patch(keystone, `spec: {api: {replicas: 0}}`)
	c.Eventually("the API is stopped", func() bool { return len(c.List("pod/keystone-api")) == 0 })
	c.Patch(keystone, `metadata: {annotations: {state.yaook.cloud/pause: restore}}`)
	_, err := c.try(backup, "kubectl", "exec", "--stdin", "--namespace", c.Name, dbPod, "--",
		"sh", "-c", "MYSQL_PWD=$(cat /etc/windlass/admin/password) mariadb -u yaook-sys-maint")
	must(c.t, err)
	c.kubectl("delete", "pod", "--selector", "state.yaook.cloud/component=memcached")
	c.Patch(keystone, `
metadata: {annotations: {windlass.dev/database-release: "2025.1", state.yaook.cloud/pause: null}}
spec: {targetRelease: "2025.1"}`)
	c.WaitReady(keystone)
	c.Patch(keystone, `spec: {api: {replicas: 1}}`)
	c.WaitReady(keystone)
	c.checkRelease("2025.1", "27.")
}

// storeCredential returns a check that Keystone can still decrypt it.
func (c *cloud) storeCredential() (check func()) {
	const blob = "only the credential keys can read this"
	id := c.openstack("credential", "create", "--type", "cert", "yaook-sys-maint", blob, "-f", "value", "-c", "id")
	return func() {
		c.t.Helper()
		if got := c.openstack("credential", "show", id, "-f", "value", "-c", "blob"); got != blob {
			c.t.Errorf("the credential reads %q", got)
		}
	}
}

// checkRelease asks Keystone itself for its version, and whether the schema is the one for that.
func (c *cloud) checkRelease(release, major string) {
	c.t.Helper()
	version := c.kubectl("exec", api, "--", "keystone-manage", "--version")
	c.kubectl("exec", api, "--", "keystone-manage", "db_sync", "--check")
	if s := c.Status(keystone); s.Phase != status.Updated || s.InstalledRelease != release || !strings.HasPrefix(version, major) {
		c.t.Errorf("the installed release is %s, and Keystone's version %s", s.InstalledRelease, version)
	}
}
