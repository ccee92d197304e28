package fencing

import (
	"slices"
	"testing"
	"time"

	"github.com/windlass-operator/windlass/internal/client/openstack"
	"github.com/windlass-operator/windlass/pkg/api/annotation"
	"github.com/windlass-operator/windlass/pkg/api/ledger"
	"github.com/windlass-operator/windlass/test/testkit"
)

func TestALostNodeIsFencedAndReturnsOnlyWhenTold(t *testing.T) {
	w := newWorld(3)
	lost := w.machines[0]
	lost.cutOff(true)
	testkit.Equal(t, "the state before the time is over", w.run(3 * time.Minute)["n0"].State, Lost)
	testkit.Equal(t, "its power", lost.powered, true)
	testkit.Equal(t, "the status", w.run(2 * time.Minute)["n0"], Status{State: Fenced, Message: "it is fenced: 1 of 1 guests were evacuated"})
	testkit.Equal(t, "the guest's places", w.placesOf("gn0"), []string{"n1"})

	lost.UnfenceRequest = "too early"
	w.run(tick)
	testkit.Contains(t, lost.Record.Refusal, "has not removed its copies")
	lost.cutOff(false)
	lost.powered = true
	testkit.Contains(t, w.run(time.Minute)["n0"].Message, "windlass nodes unfence n0")
	testkit.Equal(t, "up and disabled", []any{lost.Nova.Up, lost.Nova.DisabledReason}, []any{true, openstack.FenceReason})
	lost.UnfenceRequest = "now"
	testkit.Equal(t, "statuses", w.run(tick), map[string]Status{})
	testkit.Equal(t, "its reason", lost.Nova.DisabledReason, "")
	testkit.Equal(t, "events", w.events, []string{"Fencing", "PoweredOff", "Evacuating", "Evacuated", "Returned", "Unfenced"})
}

func TestNothingIsPoweredOffOrEvacuated(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*world)
		want   string
	}{
		"the BMC is unreachable":   {func(w *world) { w.machines[0].noBMC = true }, "not confirmed off: its BMC n0 does not answer"},
		"there is no BMC":          {func(w *world) { delete(w.settings.BMCs, "n0") }, "it has no BMC"},
		"the manager is off":       {func(w *world) { w.settings.Manager.Enabled = new(false) }, "eviction.manager.enabled is false"},
		"Kubernetes hears of it":   {func(w *world) { w.machines[0].noKubernetes = false }, ""},
		"Nova hears of it":         {func(w *world) { w.machines[0].noNova = false }, ""},
		"OVN hears of it":          {func(w *world) { w.machines[0].noOVN = false }, ""},
		"it is drained or skipped": {func(w *world) { w.machines[0].Exempt = true }, ""},
		"many nodes vanish": {
			func(w *world) { w.machines[1].noKubernetes, w.machines[2].noKubernetes = true, true }, "3 of 7 hypervisors are unreachable",
		},
		"most nodes vanish": {func(w *world) { w.machines = w.machines[:3]; w.machines[1].cutOff(true) }, "2 of 3 hypervisors are unreachable"},
		"the hour's limit is used up": {func(w *world) {
			w.settings.Manager.MaxPerHour, w.machines[1].Record.ConfirmedOff = 1, w.clock
		}, "eviction.manager.max_per_hour is 1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(7)
			w.machines[0].cutOff(true)
			test.change(w)
			status := w.run(30 * time.Minute)["n0"]
			if test.want == "" {
				testkit.Equal(t, "the status", status, Status{})
			} else {
				testkit.Contains(t, string(status.State)+": "+status.Message, "blocked: ", test.want)
			}
			testkit.Equal(t, "its power, and evacuations", []any{w.machines[0].powered, len(w.migrations)}, []any{true, 0})
		})
	}
}

func TestNeitherAJumpOfTheClockNorARestartShortensTheWait(t *testing.T) {
	w := newWorld(3)
	w.machines[0].cutOff(true)
	w.run(3 * time.Minute)
	w.clock, w.timers = w.clock.Add(24*time.Hour), &Timers{}
	testkit.Equal(t, "the state", w.run(110 * time.Second)["n0"].State, Lost)
}

func TestANodeThatIsBackSoonAfterItsBMCStaysOn(t *testing.T) {
	w := newWorld(3)
	node := w.machines[0]
	node.cutOff(true)
	node.noBMC = true
	w.run(10 * time.Minute)
	node.noBMC = false
	w.run(30 * time.Second)
	node.cutOff(false)
	testkit.Equal(t, "statuses", w.run(10*time.Minute), map[string]Status{})
	testkit.Equal(t, "powered, and blocked", []bool{node.powered, node.blocked}, []bool{true, false})
}

func TestAPersonsWordCountsOnlyForASilentNode(t *testing.T) {
	w := newWorld(3)
	node := w.machines[0]
	delete(w.settings.BMCs, "n0")
	for request, refusal := range map[string]string{"1": "has no BMC", "2" + annotation.PoweredOff: "still reports the node as up"} {
		node.FenceRequest = request
		w.run(tick)
		testkit.Contains(t, node.Record.Refusal, refusal)
	}
	node.powerOff()
	w.run(10 * time.Minute)
	testkit.Equal(t, "evacuations after the refused requests", len(w.migrations), 0)
	node.FenceRequest = "3" + annotation.PoweredOff
	w.run(time.Minute)
	testkit.Equal(t, "the guest's places", w.placesOf("gn0"), []string{"n1"})
}

func TestWhichGuestsAreLeft(t *testing.T) {
	for name, test := range map[string]struct {
		change            func(*world, *guest)
		left, destination string
	}{
		"a local disk":               {change: func(w *world, _ *guest) { w.machines[0].SharedDisks = "" }, left: "its disk is on the node"},
		"a local disk to rebuild":    {change: func(w *world, _ *guest) { w.machines[0].SharedDisks, w.settings.RebuildLocalDisks = "", true }},
		"only volumes":               {change: func(w *world, g *guest) { w.machines[0].SharedDisks, g.OnlyVolumes = "", true }},
		"its owner's reboot":         {change: func(_ *world, g *guest) { g.Task = "rebooting_hard" }},
		"stopped":                    {change: func(_ *world, g *guest) { g.State = "stopped" }},
		"a live migration":           {change: func(_ *world, g *guest) { g.Task = "migrating" }, left: "it is busy with migrating"},
		"an error":                   {change: func(_ *world, g *guest) { g.State = "error" }, left: "its state is error"},
		"one node lacks the pool":    {change: func(w *world, _ *guest) { w.machines[1].SharedDisks = "" }, destination: "n2"},
		"no other node has the pool": {change: func(w *world, _ *guest) { w.machines[0].SharedDisks = "own" }, left: "no other hypervisor that is up has its Ceph pool"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(3)
			test.change(w, w.guest("gn0"))
			w.machines[0].FenceRequest = "1"
			status := w.run(3 * time.Minute)["n0"]
			testkit.Equal(t, "why it is left", w.machines[0].Record.Guests["gn0"].Left, test.left)
			if test.left == "" {
				testkit.Equal(t, "the requested destinations", w.destinations, []string{test.destination})
			} else {
				testkit.Contains(t, status.Message, `guest gn0 ("gn0") is left, as `+test.left)
				testkit.Equal(t, "guests left, and evacuations", []int{status.GuestsLeft, len(w.migrations)}, []int{1, 0})
			}
		})
	}
}

func TestAGuestThatFoundNoHostIsTriedAgainOnRequest(t *testing.T) {
	w := newWorld(2)
	w.machines[1].Nova.DisabledReason, w.machines[0].FenceRequest = "full", "1"
	testkit.Contains(t, w.run(10 * time.Minute)["n0"].Message, "its evacuation has failed")
	testkit.Equal(t, "evacuations", len(w.migrations), 1)
	w.machines[1].Nova.DisabledReason, w.machines[0].FenceRequest = "", "2"
	w.run(time.Minute)
	testkit.Equal(t, "the guest's places", w.placesOf("gn0"), []string{"n1"})
	testkit.Equal(t, "the stage", w.machines[0].Record.Stage, ledger.Evacuated)
}

func TestAnAdministratorsReasonOutlastsTheFencing(t *testing.T) {
	w := newWorld(3)
	node := w.machines[0]
	node.Nova.DisabledReason, node.FenceRequest = "bad memory", "1"
	w.run(3 * time.Minute)
	node.powered = true
	w.run(time.Minute)
	node.UnfenceRequest = "2"
	testkit.Equal(t, "statuses", w.run(tick), map[string]Status{})
	testkit.Equal(t, "its reason", node.Nova.DisabledReason, "bad memory")
}

func TestNoNodeIsPoweredOffWhileARepairedNetworkComesBack(t *testing.T) {
	w := newWorld(9)
	for _, m := range w.machines[:4] {
		m.cutOff(true)
	}
	w.run(time.Hour)
	for _, m := range w.machines[:4] {
		m.cutOff(false)
		w.run(20 * time.Second)
	}
	testkit.Equal(t, "events", w.events, nil)
}

func TestTheBMCOfAnotherMachineConfirmsNothing(t *testing.T) {
	w := newWorld(3)
	w.settings.BMCs["n0"] = w.settings.BMCs["n2"]
	w.machines[2].Exempt, w.machines[0].FenceRequest = true, "1"
	testkit.Contains(t, w.run(time.Hour)["n0"].Message, "check the BMC's address")
	testkit.Equal(t, "evacuations", len(w.migrations), 0)
}

func TestNoBrakeStopsAFencingThatHasCutThePower(t *testing.T) {
	w := newWorld(3)
	w.machines[0].cutOff(true)
	for !w.machines[0].Record.PowerCut {
		w.run(tick)
	}
	w.settings.Manager.Enabled = new(false)
	w.run(time.Minute)
	testkit.Equal(t, "the guest's places", w.placesOf("gn0"), []string{"n1"})
}

func TestEachHostWithThePoolIsTried(t *testing.T) {
	w := newWorld(5)
	w.machines[1].SharedDisks, w.machines[0].FenceRequest = "", "1"
	for _, m := range w.machines[2:] {
		m.full = true
	}
	testkit.Contains(t, w.run(10 * time.Minute)["n0"].Message, "its evacuation has failed")
	testkit.Equal(t, "the requested destinations", slices.Sorted(slices.Values(w.destinations)), []string{"n2", "n3", "n4"})
}

func TestAnEvacuationThatDoesNotEndIsNamed(t *testing.T) {
	w := newWorld(2)
	w.machines[0].FenceRequest = "1"
	for len(w.migrations) == 0 {
		w.run(tick)
	}
	w.machines[1].noNova = true
	testkit.Contains(t, w.run(time.Hour)["n0"].Message, `Nova has not finished the evacuation of guest gn0 ("gn0")`)
}
