package libvirt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/windlass-operator/windlass/internal/agent/health"
	"github.com/windlass-operator/windlass/internal/agent/process"
	"github.com/windlass-operator/windlass/pkg/api/nodehealth"
)

// The user IDs in the hypervisor's image.
const (
	computeUser = 10016
	qemuUser    = 64055
)

const instances = "/var/lib/nova/instances"

// qemuCertificates is on the node. A guest keeps the mounts of the pod that started it, and that pod's Secrets
// may be gone when the guest migrates.
const qemuCertificates = "/run/libvirt/pki"

// Daemon runs libvirtd outside the pod's cgroups, so that its guests outlive the pod. The pod must share the node's PIDs.
type Daemon struct {
	health.Endpoint
	Node string
	// KVM says that guests need it.
	KVM bool
	// AppArmor confines the guests if the node has AppArmor.
	AppArmor bool

	state health.Result
}

// Run returns when libvirtd has ended.
func (d *Daemon) Run(ctx context.Context) error {
	if err := d.Serve(ctx, d.state.Get, map[string]http.HandlerFunc{nodehealth.ConfinementPath: d.sendConfinement}); err != nil {
		return err
	}
	process.Until(ctx, 10*time.Second, func() bool {
		if !d.KVM {
			return true
		}
		err := openKVM(ctx)
		d.state.Set(cmp.Or[error](err, health.Pending("libvirtd is starting")))
		return err == nil
	})
	// The host name belongs to this thread, and libvirtd is killed when the thread ends.
	runtime.LockOSThread()
	err := errors.Join(d.setHostname(), prepareFolders(), openTerminals(), keepLibraries(ctx), publishCephConfig(cephSecret, qemuCephConfig),
		copyForQEMU("stream"), copyForQEMU("vnc"))
	if err == nil && d.usesAppArmor() {
		err = prepareAppArmor(ctx)
	}
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	daemon := process.Attached(ctx, "libvirtd", "--listen", "--pid-file="+pidFile)
	daemon.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setsid: true}
	if err := daemon.Start(); err != nil {
		return err
	}
	if err := leavePod("/sys/fs/cgroup", daemon.Process.Pid); err != nil {
		return err
	}
	weighGuests("/sys/fs/cgroup")
	// Guests would inherit the pod's OOM score adjustment. A node that refuses this write has not adjusted the score either.
	_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", daemon.Process.Pid), []byte("0"), 0o600)
	for _, use := range []string{"migration", "stream", "vnc"} {
		watcher := &process.FolderWatcher{Folder: filepath.Join("/etc/windlass", use), Apply: func(ctx context.Context) error { return d.renew(ctx, use) }}
		go watcher.Run(ctx)
	}
	go d.watch(ctx)
	go process.Every(ctx, 10*time.Second, func() { trimConsoleLogs(instances) })
	if err := daemon.Wait(); ctx.Err() == nil {
		return fmt.Errorf("libvirtd has ended: %w", err)
	}
	return nil
}

// setHostname gives libvirtd the node's name in Kubernetes, by which Nova then knows the hypervisor. libvirt would look a
// name with no dot up, and take the first of its aliases.
func (d *Daemon) setHostname() error {
	hosts, err := os.ReadFile("/etc/hosts")
	return errors.Join(err, syscall.Unshare(syscall.CLONE_NEWUTS), syscall.Sethostname([]byte(d.Node)),
		os.WriteFile("/etc/hosts", fmt.Appendf(nil, "%s %s\n%s", d.Address, d.Node, hosts), 0o600))
}

// prepareFolders makes Nova the owner of its folders.
func prepareFolders() (err error) {
	for _, folder := range []string{filepath.Dir(instances), instances} {
		err = errors.Join(err, os.MkdirAll(folder, 0o755), os.Chown(folder, computeUser, computeUser))
	}
	return err
}

// openTerminals lets QEMU create terminals in the node's /dev/pts. In a container, /dev/ptmx is a link
// to a device that only root may open.
func openTerminals() error {
	const path, number = "/dev/ptmx", 5<<8 | 2
	if _, err := os.Readlink(path); err != nil {
		return nil //nolint:nilerr // The device is already the node's.
	}
	return errors.Join(os.Remove(path), syscall.Mknod(path, syscall.S_IFCHR, number), syscall.Chmod(path, 0o666))
}

func copyForQEMU(use string) error {
	into := filepath.Join(qemuCertificates, use)
	err := os.MkdirAll(into, 0o755)
	for name, key := range map[string]string{
		"ca-cert.pem": "ca.crt", "server-cert.pem": "tls.crt", "server-key.pem": "tls.key", "client-cert.pem": "tls.crt", "client-key.pem": "tls.key",
	} {
		content, readErr := os.ReadFile(filepath.Join("/etc/windlass", use, key))
		if readErr != nil {
			return readErr
		}
		draft := filepath.Join(into, "draft")
		err = errors.Join(err, os.WriteFile(draft, content, 0o600), os.Chown(draft, qemuUser, -1), os.Rename(draft, filepath.Join(into, name)))
	}
	return err
}

// renew reloads a certificate in every program that uses it. QEMU reads the stream certificate again for each migration.
func (*Daemon) renew(ctx context.Context, use string) error {
	if use == "migration" {
		_, err := process.Output(ctx, "virt-admin", "--connect=libvirtd:///system", "server-update-tls", "libvirtd")
		return err
	}
	if err := copyForQEMU(use); err != nil || use == "stream" {
		return err
	}
	guests, err := process.Output(ctx, "virsh", "list", "--uuid")
	for guest := range strings.FieldsSeq(guests) {
		if screen, _ := process.Output(ctx, "virsh", "domdisplay", "--type=vnc", guest); screen != "" {
			_, reloadErr := process.Output(ctx, "virsh", "domdisplay-reload", guest, "--type=1")
			err = errors.Join(err, reloadErr)
		}
	}
	return err
}

// watch sets the state that the probes get. libvirtd is ready once it has the Ceph keys, and for as long as it answers.
func (d *Daemon) watch(ctx context.Context) {
	ping := func() error {
		ctx, stop := context.WithTimeout(ctx, time.Minute)
		defer stop()
		if _, err := process.Output(ctx, "virsh", "uri"); err != nil {
			return health.Pending("libvirtd does not answer: " + err.Error())
		}
		return nil
	}
	process.Until(ctx, 2*time.Second, func() bool {
		err := ping()
		if err == nil && d.KVM {
			err = checkKVM(ctx)
		}
		if err == nil && d.usesAppArmor() {
			err = checkAppArmor(ctx)
		}
		if err == nil {
			err = errors.Join(defineCephKeys(ctx), registerShutdown(ctx))
		}
		d.state.Set(err)
		return err == nil
	})
	process.Every(ctx, time.Minute, func() { d.state.Set(ping()) })
}
