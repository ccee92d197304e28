package libvirt

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/windlass-operator/windlass/internal/agent/process"
)

// keptLibraries is on the node, and has a folder for each image that a guest or this pod runs from.
const keptLibraries = "/var/lib/libvirt/windlass-libraries"

// keepLibraries replaces the image's libraries by a copy on the node. QEMU loads a library when it first needs it, such as
// Ceph's for a guest's first volume. By then the kubelet may have removed the image that the guest was started from.
func keepLibraries(ctx context.Context) error {
	modules, _ := filepath.Glob("/usr/lib/*-linux-gnu/qemu") // The pattern is valid.
	packages, err := os.ReadFile("/var/lib/dpkg/status")
	if len(modules) != 1 || err != nil {
		return errors.Join(err, errors.New("the image does not have QEMU's modules where Debian has them"))
	}
	name := fmt.Sprintf("%.8x", sha256.Sum256(packages))
	// The files in /usr/share/qemu include the ROM of a network card that is plugged in later.
	folders := []string{filepath.Dir(modules[0]), "/usr/share/qemu"}
	if err := removeUnusedCopies(keptLibraries, name, mountsOfGuests()); err != nil {
		return err
	}
	kept := filepath.Join(keptLibraries, name)
	if _, err := os.Stat(kept); err != nil {
		if err := copyFolders(ctx, folders, kept); err != nil {
			return err
		}
	}
	for _, folder := range folders {
		// The second call also drops any noexec of the node's /var.
		err = errors.Join(err, syscall.Mount(filepath.Join(kept, filepath.Base(folder)), folder, "", syscall.MS_BIND, ""),
			syscall.Mount("", folder, "", syscall.MS_BIND|syscall.MS_REMOUNT|syscall.MS_RDONLY, ""))
	}
	return err
}

// copyFolders leaves either a whole copy or none under the name, even if the node loses power.
func copyFolders(ctx context.Context, from []string, to string) error {
	draft := to + ".new"
	for _, command := range [][]string{{"mkdir", draft}, append([]string{"cp", "--archive", "--target-directory=" + draft}, from...), {"sync", "--file-system", draft}} {
		if _, err := process.Output(ctx, command...); err != nil {
			return err
		}
	}
	return os.Rename(draft, to)
}

func mountsOfGuests() string {
	var mounts strings.Builder
	files, _ := filepath.Glob(runningGuests + "/*.pid") // The pattern is valid.
	for _, file := range files {
		// A guest may end at any time.
		pid, _ := os.ReadFile(file)
		table, _ := os.ReadFile(filepath.Join("/proc", strings.TrimSpace(string(pid)), "mountinfo"))
		mounts.Write(table)
	}
	return mounts.String()
}

func removeUnusedCopies(folder, own, mounts string) error {
	err := os.MkdirAll(folder, 0o755)
	copies, _ := os.ReadDir(folder) // Without the list, nothing is removed.
	for _, entry := range copies {
		if entry.Name() != own && !strings.Contains(mounts, "/"+filepath.Base(folder)+"/"+entry.Name()+"/") {
			err = errors.Join(err, os.RemoveAll(filepath.Join(folder, entry.Name())))
		}
	}
	return err
}
