package controller

import (
	"runtime/debug"
	"sync"
	"time"
)

// restAfter is the time with no pass after which the process counts as idle.
const restAfter = 10 * time.Second

// giveBack returns the garbage of the last passes to the system, which Go would do only over minutes. A low GOMEMLIMIT
// is no way to that end: near it, the collector runs without a pause and takes half of the CPU.
var giveBack = sync.OnceValue(func() *time.Timer { return time.AfterFunc(restAfter, debug.FreeOSMemory) })

func restSoon() { giveBack().Reset(restAfter) }
