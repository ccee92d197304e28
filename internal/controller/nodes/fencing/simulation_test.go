package fencing

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
)

const seeds = 300

// killed is the panic with which the operator dies before a call.
type killed struct{}

// simulate runs two hours of failures, and then an hour in which everything is repaired.
func simulate(seed uint64, breakWorld func(*world)) *world {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // The test must be repeatable.
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	w := newWorld(6)
	w.settings.Manager.LostSeconds = 30
	for i := range 12 {
		w.addGuest(fmt.Sprint("more", i), w.machines[i%6].Name)
	}
	for _, m := range w.machines {
		w.startCompute(m)
	}
	breakWorld(w)
	w.beforeCall = func() error {
		switch roll := random.IntN(25); {
		case roll == 0:
			panic(killed{})
		case roll == 1:
			return errors.New("no answer")
		case roll < 5:
			// The operator stalls, and the world goes on.
			for range random.IntN(20) {
				disturb(w, random)
				w.advance(tick)
			}
		}
		return nil
	}
	w.delay = func() time.Duration {
		if oneIn(4) {
			return time.Duration(1+random.IntN(30)) * tick
		}
		return 0
	}
	for w.uptime < 2*time.Hour {
		disturb(w, random)
		w.advance(tick)
		passUntilKilled(w)
	}

	w.beforeCall, w.delay = func() error { return nil }, func() time.Duration { return 0 }
	for range 6 {
		for _, m := range w.machines {
			m.cutOff(false)
			m.noBMC, m.powered = false, m.powered || !isDeclaredOff(m)
			m.UnfenceRequest = fmt.Sprint(w.uptime)
		}
		w.run(10 * time.Minute)
	}
	return w
}

func passUntilKilled(w *world) {
	defer func() {
		if cause := recover(); cause == (killed{}) {
			w.timers = &Timers{}
		} else if cause != nil {
			panic(cause)
		}
	}()
	w.pass()
}

// isDeclaredOff is true while the person who has declared a node off must leave it off.
func isDeclaredOff(m *machine) bool {
	pending := m.FenceRequest != m.Record.FenceRequest && strings.HasSuffix(m.FenceRequest, annotation.PoweredOff)
	return pending || m.Record.DeclaredOff && m.Record.Stage == ledger.PoweringOff
}

func disturb(w *world, random *rand.Rand) {
	m, value := w.machines[random.IntN(len(w.machines))], fmt.Sprint(w.uptime)
	switch roll := random.IntN(400); {
	case roll < 3:
		m.cutOff(true)
	case roll < 5:
		m.noKubernetes, m.noNova, m.noOVN = random.IntN(2) == 0, random.IntN(2) == 0, random.IntN(2) == 0
	case roll < 20:
		m.cutOff(false)
	case roll < 24:
		m.noBMC = random.IntN(3) == 0
	case roll < 26:
		m.powerOff()
	case roll < 90:
		m.powered = m.powered || !isDeclaredOff(m)
	case roll < 93:
		w.clock = w.clock.Add(time.Duration(random.IntN(48)-24) * time.Hour)
	case roll < 95 && !isDeclaredOff(m):
		m.FenceRequest = value
	case roll < 110 && !m.powered:
		m.FenceRequest = value + annotation.PoweredOff
	case roll >= 110 && roll < 120:
		m.UnfenceRequest = value
	}
}

func TestNoGuestEverRunsInTwoPlaces(t *testing.T) {
	evacuated := 0
	for seed := range uint64(seeds) {
		w := simulate(seed, func(*world) {})
		if len(w.violations) > 0 {
			t.Fatalf("seed %d: %s", seed, w.violations[0])
		}
		for _, m := range w.machines {
			if m.Record.Stage != "" || m.blocked || m.Nova.ForcedDown || m.Nova.DisabledReason != "" {
				t.Fatalf("seed %d: after the repairs, %s is blocked: %t, with %+v and %+v", seed, m.Name, m.blocked, m.Record, m.Nova)
			}
		}
		for _, g := range w.guests {
			if g.State == "active" && len(w.placesOf(g.ID)) != 1 {
				t.Fatalf("seed %d: after the repairs, %s does not run", seed, g.ID)
			}
		}
		evacuated += len(w.migrations)
	}
	if t.Logf("%d evacuations in %d runs", evacuated, seeds); evacuated < seeds {
		t.Error("that is too few to show anything")
	}
}

func TestTheSimulationNoticesABrokenRule(t *testing.T) {
	for name, breakWorld := range map[string]func(*world){
		"nova-compute starts although it is blocked": func(w *world) { w.ignoresBlock = true },
		"the BMC reports a running node as off":      func(w *world) { w.liesOff = true },
	} {
		seed := uint64(0)
		for seed < seeds && len(simulate(seed, breakWorld).violations) == 0 {
			seed++
		}
		if seed == seeds {
			t.Errorf("no guest runs twice if %s", name)
		}
	}
}
