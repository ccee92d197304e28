package fencing

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/windlass-operator/windlass/internal/chart/nodespec"
	"github.com/windlass-operator/windlass/internal/client/bmc"
	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
)

const tick = 5 * time.Second

// machine is a hypervisor, with what Kubernetes and Nova know of it.
type machine struct {
	Node
	powered, computeRuns, blocked, full bool
	// The node is cut off from these.
	noKubernetes, noNova, noOVN, noBMC bool
	// cutAt is when a requested power-off takes effect.
	cutAt                   time.Duration
	running                 map[string]bool
	heardByKubernetes       time.Duration
	heardByNova, heardByOVN time.Duration
}

type guest struct {
	openstack.Guest
	host string
}

type migration struct {
	openstack.Migration
	source, destination string
}

type request struct {
	guest, destination string
	arrives            time.Duration
}

// world is a cloud whose Nova checks as little as the real one: only that the guest's host counts as down.
type world struct {
	settings   nodespec.Fencing
	machines   []*machine
	guests     []*guest
	migrations []*migration
	requests   []request
	timers     *Timers
	uptime     time.Duration
	clock      time.Time

	// beforeCall runs before each call of the operator. It may let time pass, fail the call, or kill the operator.
	beforeCall func() error
	// delay is how long the next request takes to reach Nova. A request with a delay fails for the operator.
	delay func() time.Duration
	// ignoresBlock and liesOff break the world, to show that the simulation notices.
	ignoresBlock, liesOff bool
	violations, events    []string
	destinations          []string
}

func newWorld(size int) *world {
	w := &world{
		timers: &Timers{}, clock: time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC),
		beforeCall: func() error { return nil }, delay: func() time.Duration { return 0 },
		settings: nodespec.Fencing{BMCs: map[string]nodespec.BMC{}, Manager: nodespec.FencingManager{LostSeconds: 120, MaxLostNodes: 2, MaxPerHour: 5}},
	}
	for i := range size {
		name := fmt.Sprint("n", i)
		w.machines = append(w.machines, &machine{Node: Node{Name: name, SharedDisks: "pool"}, powered: true})
		w.settings.BMCs[name] = nodespec.BMC{Address: name}
		w.addGuest("g"+name, name)
	}
	w.advance(tick)
	return w
}

func (w *world) addGuest(name, host string) *guest {
	w.guests = append(w.guests, &guest{openstack.Guest{ID: name, Name: name, State: "active"}, host})
	return w.guests[len(w.guests)-1]
}

func (w *world) machine(name string) *machine {
	return w.machines[slices.IndexFunc(w.machines, func(m *machine) bool { return m.Name == name })]
}

func (w *world) guest(id string) *guest {
	return w.guests[slices.IndexFunc(w.guests, func(g *guest) bool { return g.ID == id })]
}

func (m *machine) cutOff(cut bool) { m.noKubernetes, m.noNova, m.noOVN = cut, cut, cut }

func (m *machine) powerOff() { m.powered, m.computeRuns, m.running, m.cutAt = false, false, nil, 0 }

// placesOf lists the nodes on which a guest runs.
func (w *world) placesOf(id string) (nodes []string) {
	for _, m := range w.machines {
		if m.running[id] {
			nodes = append(nodes, m.Name)
		}
	}
	return nodes
}

func (w *world) advance(by time.Duration) {
	for end := w.uptime + by; w.uptime < end; {
		w.uptime, w.clock = w.uptime+tick, w.clock.Add(tick)
		for _, m := range w.machines {
			w.runMachine(m)
		}
		w.runNova()
		for _, g := range w.guests {
			if places := w.placesOf(g.ID); len(places) > 1 {
				w.violations = append(w.violations, fmt.Sprintf("%s runs on %v at %s", g.ID, places, w.uptime))
			}
		}
	}
}

func (w *world) runMachine(m *machine) {
	if m.cutAt != 0 && w.uptime >= m.cutAt {
		m.powerOff()
	}
	if m.powered && !m.computeRuns && !m.noKubernetes && !m.noNova && (!m.blocked || w.ignoresBlock) {
		w.startCompute(m)
	}
	hear := func(last *time.Duration, heard bool, patience time.Duration) (silent bool) {
		if heard {
			*last = w.uptime
		}
		return w.uptime-*last > patience
	}
	m.Unreachable = hear(&m.heardByKubernetes, m.powered && !m.noKubernetes, 40*time.Second)
	m.SilentInOVN = hear(&m.heardByOVN, m.powered && !m.noOVN, 75*time.Second)
	m.Nova.Silent = hear(&m.heardByNova, m.computeRuns && !m.noNova, time.Minute) || m.Nova.ForcedDown
	m.Nova.Up = !m.Nova.Silent
	if m.Unreachable {
		m.AvailableSince = time.Time{}
	} else if m.AvailableSince.IsZero() && m.computeRuns {
		m.AvailableSince = w.clock
	}
}

// startCompute removes the copies of evacuated guests, and starts the node's other guests.
func (w *world) startCompute(m *machine) {
	m.computeRuns, m.running, m.AvailableSince = true, map[string]bool{}, time.Time{}
	leaving := map[string]bool{}
	for _, record := range w.migrations {
		if record.source == m.Name && !record.Ended() {
			leaving[record.Guest] = true
		} else if record.source == m.Name && record.Status == "done" {
			record.Status = "completed"
		}
	}
	for _, g := range w.guests {
		m.running[g.ID] = g.host == m.Name && g.State == "active" && !leaving[g.ID]
	}
}

func (w *world) runNova() {
	w.requests = slices.DeleteFunc(w.requests, func(r request) bool {
		if r.arrives <= w.uptime {
			_ = w.accept(r) // Nobody waits for the answer.
		}
		return r.arrives <= w.uptime
	})
	for _, record := range w.migrations {
		g := w.guest(record.Guest)
		switch record.Status {
		case "accepted":
			at := slices.IndexFunc(w.machines, func(m *machine) bool {
				return m.Nova.Up && !m.full && m.Nova.DisabledReason == "" && m.Name != record.source && (record.destination == "" || record.destination == m.Name)
			})
			if at < 0 {
				record.Status, g.State, g.Task = "error", "error", ""
			} else {
				record.Status, record.destination = "pre-migrating", w.machines[at].Name
			}
		case "pre-migrating":
			switch to := w.machine(record.destination); {
			case !to.computeRuns:
				record.Status, g.State, g.Task = "failed", "error", ""
			case to.noNova:
			case !to.running[g.ID]:
				to.running[g.ID] = true
			default:
				record.Status, g.host, g.State, g.Task = "done", to.Name, "active", ""
			}
		}
	}
}

func (w *world) accept(r request) error {
	g := w.guest(r.guest)
	if w.machine(g.host).Nova.Up {
		return &openstack.RefusedError{Status: http.StatusBadRequest, Message: "the service is still in use"}
	}
	if slices.ContainsFunc(w.migrations, func(m *migration) bool { return m.Guest == g.ID && !m.Ended() }) {
		w.violations = append(w.violations, g.ID+" is evacuated twice")
	}
	g.Task, w.destinations = "rebuilding", append(w.destinations, r.destination)
	w.migrations = append(w.migrations, &migration{
		openstack.Migration{ID: len(w.migrations) + 1, Guest: g.ID, Type: "evacuation", Status: "accepted"}, g.host, r.destination,
	})
	return nil
}

// pass runs the operator once, on a copy of the world's state.
func (w *world) pass() map[string]Status {
	p := Pass{Fencing: w.settings, Cluster: w, Nova: w, Timers: w.timers, Now: w.clock, Uptime: w.uptime}
	for _, m := range w.machines {
		p.Nodes = append(p.Nodes, new(m.Node))
	}
	statuses, _ := p.Run(context.Background()) // A failed pass is repeated.
	return statuses
}

// run alternates ticks and passes, and returns the last statuses.
func (w *world) run(duration time.Duration) (statuses map[string]Status) {
	for end := w.uptime + duration; w.uptime < end; {
		w.advance(tick)
		statuses = w.pass()
	}
	return statuses
}

func (w *world) call(do func() error) error {
	if err := w.beforeCall(); err != nil {
		return err
	}
	return do()
}

func (w *world) Save(_ context.Context, node string, before, after ledger.Fence) error {
	return w.call(func() error {
		if !reflect.DeepEqual(w.machine(node).Record, before) {
			return errors.New("the ledger has changed")
		}
		after.Guests = maps.Clone(after.Guests)
		w.machine(node).Record = after
		return nil
	})
}

func (w *world) BlockCompute(_ context.Context, node string, blocked bool) error {
	return w.call(func() error { w.machine(node).blocked = blocked; return nil })
}

func (w *world) Event(_ context.Context, reason, _ string) { w.events = append(w.events, reason) }

func (w *world) OpenBMC(_ context.Context, named nodespec.BMC) (bmc.Client, error) {
	return fakeBMC{w, w.machine(named.Address)}, nil
}

type fakeBMC struct {
	*world
	*machine
}

func (b fakeBMC) ask(do func()) error {
	return b.call(func() error {
		if b.noBMC {
			return errors.New("does not answer")
		}
		do()
		return nil
	})
}

func (b fakeBMC) IsOff(context.Context) (off bool, err error) {
	err = b.ask(func() { off = !b.powered || b.liesOff })
	return off, err
}

func (b fakeBMC) PowerOff(context.Context) error {
	return b.ask(func() {
		if b.cutAt == 0 {
			b.cutAt = b.uptime + 3*tick
		}
	})
}

func (w *world) Read(_ context.Context, name string) (host openstack.Host, err error) {
	err = w.call(func() error {
		for _, g := range w.guests {
			if g.host == name {
				host.Guests = append(host.Guests, g.Guest)
			}
		}
		return nil
	})
	return host, errors.Join(err, w.call(func() error {
		for _, record := range w.migrations {
			if record.source == name {
				host.Migrations = append(host.Migrations, record.Migration)
			}
		}
		return nil
	}))
}

func (w *world) SetEnabled(ctx context.Context, host string, _ bool) error {
	return w.Disable(ctx, host, "")
}

func (w *world) Disable(_ context.Context, host, reason string) error {
	return w.call(func() error { w.machine(host).Nova.DisabledReason = reason; return nil })
}

func (w *world) ForceDown(_ context.Context, host string, down bool) error {
	return w.call(func() error {
		if !down && slices.ContainsFunc(w.migrations, func(m *migration) bool { return m.source == host && m.Status == "done" }) {
			return &openstack.RefusedError{Status: http.StatusBadRequest}
		}
		report := &w.machine(host).Nova
		report.ForcedDown, report.Up = down, report.Up && !down
		return nil
	})
}

func (w *world) Evacuate(_ context.Context, id, destination string) error {
	return w.call(func() error {
		if delay := w.delay(); delay > 0 {
			w.requests = append(w.requests, request{id, destination, w.uptime + delay})
			return errors.New("no answer")
		}
		return w.accept(request{guest: id, destination: destination})
	})
}

func (*world) EmptyHosts(context.Context) ([]string, error) { return nil, nil }
