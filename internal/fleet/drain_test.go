package fleet

import (
	"testing"
	"time"

	"github.com/windlass-operator/windlass/internal/testkit"
)

func TestNextMoves(t *testing.T) {
	now := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	sound := now.Add(-time.Hour)
	running, stopped := Guest{ID: "a", Name: "web", Status: "ACTIVE"}, Guest{ID: "b", Name: "old", Status: "SHUTOFF"}
	leave := Order{Goal: Leave, Parallel: 2}
	host := func(migrations []Migration, guests ...Guest) Host {
		return Host{Up: true, Guests: guests, Migrations: migrations}
	}
	failed := []Migration{{Guest: "a", Type: "live-migration", Status: "error", Updated: now.Add(-time.Second)}}

	for name, tc := range map[string]struct {
		host  Host
		order Order
		sound time.Time
		want  Moves
	}{
		"it is disabled first": {Host{Up: true, Enabled: true, Guests: []Guest{running}}, leave, sound, Moves{Disable: true}},
		"running guests go live, stopped ones cold": {
			host(nil, running, stopped), leave, sound, Moves{Free: 2, Start: []Move{{running, true}, {stopped, false}}},
		},
		"a disruptive drain is cold": {host(nil, running), Order{Goal: Leave, Cold: true}, sound, Moves{Free: 1, Start: []Move{{running, false}}}},
		"a migration under way takes a place": {
			host(nil, Guest{ID: "a", Status: "MIGRATING"}, stopped), leave, sound, Moves{InFlight: 1, Free: 1, Start: []Move{{stopped, false}}},
		},
		"a cold migration is confirmed, and a user's resize is not": {
			host([]Migration{{Guest: "b", Type: "migration", Status: "finished"}, {Guest: "c", Type: "resize", Status: "finished"}}),
			leave, sound, Moves{Confirm: []string{"b"}, InFlight: 1, Free: 1},
		},
		"a failure is not repeated at once": {
			host(failed, running), leave, sound, Moves{Free: 2, Blocked: []string{`guest a ("web") has failed to migrate, and is tried again`}},
		},
		"unless the pods have restarted since": {host(failed, running), leave, now, Moves{Free: 2, Start: []Move{{running, true}}}},
		"a guest in error is named and left": {
			host(nil, Guest{ID: "e", Name: "sick", Status: "ERROR"}), leave, sound, Moves{Free: 2, Blocked: []string{`guest e ("sick") cannot be migrated while it is ERROR`}},
		},
		"a dead node's guests stay": {
			Host{Guests: []Guest{running}}, leave, sound, Moves{Free: 2, Blocked: []string{`guest a ("web") cannot move while the node is not up`}},
		},
		"an allocation keeps it from being empty": {
			Host{Up: true, Consumers: []string{"x"}}, leave, sound, Moves{Free: 2, Blocked: []string{"x still holds resources in Placement"}},
		},
		"unless its guest has been evacuated": {
			Host{Consumers: []string{"x"}, Migrations: []Migration{{Guest: "x", Type: "evacuation", Status: "done"}}}, leave, sound, Moves{Free: 2},
		},
		"a cancel enables what the drain has disabled": {Host{Up: true, DisabledForDrain: true}, Order{Goal: Cancel}, sound, Moves{Enable: true}},
		"and not what a person has":                    {host(nil, running), Order{Goal: Cancel}, sound, Moves{}},
	} {
		testkit.Equal(t, name, NextMoves(tc.host, tc.order, tc.sound, now), tc.want)
	}
}
