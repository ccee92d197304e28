package controller

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// restAfter is the time with no pass after which the process counts as idle.
	restAfter = 10 * time.Second
	// headroom is the garbage that may pile up, within the percentages of the live heap below.
	headroom                  = 40 << 20
	leastPercent, mostPercent = 50, 200
)

// giveBack returns the garbage of the last passes to the system, which Go would do only over minutes. A low GOMEMLIMIT
// is no way to that end: near it, the collector runs without a pause and takes half of the CPU.
var giveBack = sync.OnceValue(func() *time.Timer { return time.AfterFunc(restAfter, debug.FreeOSMemory) })

var percent atomic.Uint64

// tendMemory follows each pass. Go lets garbage grow as large as the live heap, which collects a small one needlessly
// often, and doubles that of a thousand nodes.
func tendMemory() {
	giveBack().Reset(restAfter)
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	// In steps, as each change stops the world.
	const step = 25
	wanted := min(max(100*headroom/(live[0].Value.Uint64()+1)/step*step, leastPercent), mostPercent)
	if percent.Swap(wanted) != wanted {
		debug.SetGCPercent(int(wanted))
	}
}
