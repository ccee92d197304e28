package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/windlass-operator/windlass/internal/outcome"
)

// Guest is a server, in Nova's words.
type Guest struct {
	ID, Name, Status, Task string
}

func (g Guest) String() string { return fmt.Sprintf("%s (%q)", g.ID, g.Name) }

// Migration is one away from the host, in Nova's words.
type Migration struct {
	Guest, Type, Status string
	Updated             time.Time
}

func (m Migration) failed() bool {
	return m.Status == "error" || m.Status == "failed" || m.Status == "cancelled"
}

func (m Migration) over() bool {
	return m.failed() || slices.Contains([]string{"completed", "confirmed", "reverted", "done"}, m.Status)
}

// Host is a hypervisor as Nova and Placement have it. The zero value is one that they do not know.
type Host struct {
	Up, Enabled bool
	// DisabledForDrain tells windlass's doing from an administrator's.
	DisabledForDrain bool
	Guests           []Guest
	Migrations       []Migration
	// Consumers hold resources in Placement. They include what the list of guests lacks, such as one being built.
	Consumers []string
}

// Move is a migration to start.
type Move struct {
	Guest Guest
	Live  bool
}

// Moves is the next step of a drain. It has no way to delete or evacuate a guest.
type Moves struct {
	// Disable comes alone: only after it can a list of guests be final.
	Disable, Enable bool
	// Confirm has the guests whose cold migration has arrived.
	Confirm []string
	// Start has the candidates, of which the first Free that Nova accepts are started.
	Start []Move
	Free  int
	// InFlight counts the migrations under way.
	InFlight int
	// Blocked says of each guest that cannot move now why not.
	Blocked []string
}

// Empty reports whether nothing is left to do or to wait for.
func (m Moves) Empty() bool {
	return !m.Disable && !m.Enable && len(m.Confirm)+len(m.Start)+m.InFlight+len(m.Blocked) == 0
}

const firstRetry = time.Minute

// NextMoves decides a step. soundSince is when the node's pods last became sound, or zero if they are not: failures
// from before a fix do not delay the next try.
func NextMoves(host Host, order Order, soundSince, now time.Time) (moves Moves) {
	if order.Goal.drains() && host.Enabled {
		return Moves{Disable: true}
	}
	moving := map[string]bool{}
	for _, m := range host.Migrations {
		switch {
		case m.over() || m.Type == "resize" || m.Type == "evacuation":
			// A resize is its user's to confirm or revert.
		case m.Status == "finished":
			moves.Confirm, moving[m.Guest] = append(moves.Confirm, m.Guest), true
		// The record of a migration that a crash has ended stays as it was.
		case host.Up && now.Sub(m.Updated) < time.Minute:
			moving[m.Guest] = true
		}
	}
	for _, guest := range host.Guests {
		if host.Up && (guest.Status == "MIGRATING" || guest.Status == "RESIZE") {
			moving[guest.ID] = true
		}
	}
	moves.InFlight = len(moving)
	if !order.Goal.drains() {
		moves.Enable = host.DisabledForDrain
		return moves
	}

	moves.Free = max(0, max(1, order.Parallel)-moves.InFlight)
	tries := map[string]int{}
	for _, guest := range host.Guests {
		if moving[guest.ID] {
			continue
		}
		var retryAt time.Time
		tries[guest.ID], retryAt = host.failures(guest, soundSince)
		if cause := host.blocks(guest, !soundSince.IsZero()); cause != "" {
			moves.Blocked = append(moves.Blocked, fmt.Sprintf("guest %s %s", guest, cause))
		} else if now.Before(retryAt) {
			moves.Blocked = append(moves.Blocked, fmt.Sprintf("guest %s has failed to migrate, and is tried again", guest))
		} else {
			moves.Start = append(moves.Start, Move{guest, guest.Status == "PAUSED" || guest.Status == "ACTIVE" && !order.Cold})
		}
	}
	slices.SortFunc(moves.Start, func(a, b Move) int {
		return cmp.Or(tries[a.Guest.ID]-tries[b.Guest.ID], cmp.Compare(a.Guest.ID, b.Guest.ID))
	})
	if moves.Empty() {
		for _, consumer := range host.Consumers {
			// Nova frees these only when the host comes back or is removed.
			evacuated := func(m Migration) bool { return m.Guest == consumer && m.Type == "evacuation" && m.Status == "done" }
			if !slices.ContainsFunc(host.Migrations, evacuated) {
				moves.Blocked = append(moves.Blocked, consumer+" still holds resources in Placement")
			}
		}
	}
	slices.Sort(moves.Blocked)
	return moves
}

func (h Host) blocks(guest Guest, sound bool) string {
	switch {
	case !h.Up || !sound:
		return "cannot move while the node is not up"
	case guest.Task != "":
		return "is busy with " + guest.Task
	case !slices.Contains([]string{"ACTIVE", "PAUSED", "SHUTOFF"}, guest.Status):
		return "cannot be migrated while it is " + guest.Status
	}
	return ""
}

func (h Host) failures(guest Guest, since time.Time) (count int, retryAt time.Time) {
	var last time.Time
	for _, m := range h.Migrations {
		if m.Guest == guest.ID && m.failed() && m.Updated.After(since) {
			if count++; m.Updated.After(last) {
				last = m.Updated
			}
		}
	}
	return count, last.Add(outcome.Backoff(firstRetry, count))
}
