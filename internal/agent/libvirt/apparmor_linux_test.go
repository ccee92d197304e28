package libvirt

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/windlass-operator/windlass/test/testkit"
)

func TestOnlyAnEnforcedProfileOfLibvirtCountsAsConfined(t *testing.T) {
	guests, proc := t.TempDir(), t.TempDir()
	write := func(path, content string) {
		testkit.Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	for pid, label := range map[string]string{"1": "libvirt-1a2b (enforce)\n", "2": "unconfined\n", "3": "libvirt-3c4d (complain)\n"} {
		write(filepath.Join(guests, "guest"+pid+".xml"), "")
		write(filepath.Join(guests, "guest"+pid+".pid"), pid)
		write(filepath.Join(proc, pid, "attr/current"), label)
	}
	write(filepath.Join(guests, "driver.pid"), "2")
	write(filepath.Join(guests, "ended.xml"), "")
	testkit.Equal(t, "unconfined guests", countUnconfined(guests, proc), 2)
}
