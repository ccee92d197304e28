package libvirt

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/windlass-operator/windlass/internal/agent/process"
	"github.com/windlass-operator/windlass/pkg/api/nodehealth"
)

const (
	securityFS     = "/sys/kernel/security"
	loadedProfiles = securityFS + "/apparmor/profiles"
	// libvirt writes each guest's profile to guestProfiles, and changes the profile when a volume is attached. So the profiles
	// must outlive the pod, in keptProfiles on the node.
	guestProfiles = "/etc/apparmor.d/libvirt"
	keptProfiles  = "/var/lib/libvirt/windlass-apparmor"
	// runningGuests has the files NAME.xml and NAME.pid for each running guest.
	runningGuests = "/run/libvirt/qemu"
)

// guestRules adds to Debian's rules for QEMU, whose certificates are on the node here. libvirtd has whatever label the container
// runtime gives it, so the first two rules name no peer. Another guest's profile does not let that guest send a signal.
const guestRules = `signal (receive),
unix (send, receive) type=stream addr=none,
` + qemuCertificates + `/*/ r,
` + qemuCertificates + `/*/*.pem r,
deny /etc/pki/libvirt/** r,
`

// hasAppArmor is false for an image without AppArmor's parser too, so that libvirt still runs.
func hasAppArmor() bool {
	_, noParser := exec.LookPath("apparmor_parser")
	enabled, _ := os.ReadFile("/sys/module/apparmor/parameters/enabled") // A kernel without AppArmor has no such file.
	return noParser == nil && strings.TrimSpace(string(enabled)) == "Y"
}

// prepareAppArmor makes libvirtd give each guest that it starts a profile of its own.
func prepareAppArmor(ctx context.Context) error {
	const template, rules = "TEMPLATE.qemu", "/etc/apparmor.d/abstractions/libvirt-qemu.d/windlass"
	text, err := os.ReadFile(filepath.Join(guestProfiles, template))
	err = errors.Join(err, os.MkdirAll(keptProfiles, 0o755), os.WriteFile(filepath.Join(keptProfiles, template), text, 0o600),
		syscall.Mount(keptProfiles, guestProfiles, "", syscall.MS_BIND, ""),
		os.MkdirAll(filepath.Dir(rules), 0o755), os.WriteFile(rules, []byte(guestRules), 0o600))
	if _, missing := os.Stat(loadedProfiles); missing != nil {
		err = errors.Join(err, syscall.Mount("securityfs", securityFS, "securityfs", 0, ""))
	}
	loaded, readErr := os.ReadFile(loadedProfiles)
	if err = errors.Join(err, readErr); err != nil || strings.Contains("\n"+string(loaded), "\nlibvirtd (") {
		return err
	}
	// libvirtd uses AppArmor only if a profile named libvirtd is loaded. This profile applies to no program.
	const marker = "/tmp/libvirtd-profile"
	if err := os.WriteFile(marker, []byte("profile libvirtd {\n}\n"), 0o600); err != nil {
		return err
	}
	_, err = process.Output(ctx, "apparmor_parser", "--replace", "--skip-cache", marker)
	return err
}

// checkAppArmor is needed because a libvirtd that cannot use AppArmor starts all the same.
func checkAppArmor(ctx context.Context) error {
	capabilities, err := process.Output(ctx, "virsh", "capabilities")
	if err == nil && !strings.Contains(capabilities, "<model>apparmor</model>") {
		return errors.New("the node has AppArmor, but libvirtd does not use it; see the pod's log")
	}
	return err
}

func (d *Daemon) sendConfinement(w http.ResponseWriter, _ *http.Request) {
	state := nodehealth.Confinement{AppArmor: d.usesAppArmor()}
	if state.AppArmor {
		state.Unconfined = countUnconfined(runningGuests, "/proc")
	}
	_ = json.NewEncoder(w).Encode(state) // The operator asks again.
}

func (d *Daemon) usesAppArmor() bool { return d.AppArmor && hasAppArmor() }

// countUnconfined counts the running guests whose QEMU has no enforced profile from libvirt.
func countUnconfined(guests, proc string) (count int) {
	files, _ := filepath.Glob(filepath.Join(guests, "*.xml")) // The pattern is valid.
	for _, file := range files {
		// A guest may end at any time.
		pid, _ := os.ReadFile(strings.TrimSuffix(file, ".xml") + ".pid")
		content, err := os.ReadFile(fmt.Sprintf("%s/%s/attr/current", proc, strings.TrimSpace(string(pid))))
		label := strings.TrimSpace(string(content))
		if err == nil && (!strings.HasPrefix(label, "libvirt-") || !strings.HasSuffix(label, "(enforce)")) {
			count++
		}
	}
	return count
}
