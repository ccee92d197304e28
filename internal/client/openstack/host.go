package openstack

import (
	"fmt"
	"slices"
	"time"
)

// Guest is a Nova server.
type Guest struct {
	ID, Name, Status, Task string
	// State is Nova's vm_state. Unlike Status, it does not change with the task.
	State string
	// OnlyVolumes says that the guest boots from a volume and has no ephemeral disk.
	OnlyVolumes bool
}

func (g Guest) String() string { return fmt.Sprintf("%s (%q)", g.ID, g.Name) }

// Migration is Nova's record of a migration away from a host.
type Migration struct {
	// ID rises with each migration of a cell.
	ID                  int
	Guest, Type, Status string
	Updated             time.Time
}

// Failed reports whether the migration has ended without moving the guest.
func (m Migration) Failed() bool {
	return m.Status == "error" || m.Status == "failed" || m.Status == "cancelled"
}

// Ended reports whether Nova has nothing left to do for the migration.
func (m Migration) Ended() bool {
	return m.Failed() || slices.Contains([]string{"completed", "confirmed", "reverted", "done"}, m.Status)
}

// Host is a hypervisor as Nova and Placement report it. The zero value is an unknown host.
type Host struct {
	Up, Enabled bool
	// DisabledForDrain says that windlass, and not an administrator, has disabled the host.
	DisabledForDrain bool
	Guests           []Guest
	Migrations       []Migration
	// Consumers have allocations in Placement. They include servers that Guests lacks, such as those being built.
	Consumers []string
}

// Move is a migration to start.
type Move struct {
	Guest Guest
	Live  bool
}
