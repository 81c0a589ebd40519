package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
)

// How far the heap may grow between collections, in percent.
const (
	// A command ends soon.
	growthOfCommand = 200
	growthOfServer  = 50
	// The first pack of a long history is indexed in memory.
	growthWhileCloning = 20
	// A heap that would pass largeHeap grows by less, but by at least leastGrowth.
	largeHeap   = 300 << 20
	leastGrowth = 15
)

var usualGrowth atomic.Int64

// limitHeapGrowth gives way to GOGC.
func limitHeapGrowth(percent int) {
	if os.Getenv("GOGC") == "" {
		usualGrowth.Store(int64(percent))
		debug.SetGCPercent(percent)
		startFollowingHeap()
	}
}

var startFollowingHeap = sync.OnceFunc(followHeap)

// followHeap sets the growth anew after each collection. A fixed memory limit would leave a
// process that needs more doing little but collect.
func followHeap() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/gogc:percent"}}
	metrics.Read(samples)
	live, growth := max(1, int64(samples[0].Value.Uint64())), int64(samples[1].Value.Uint64())
	if wanted := min(usualGrowth.Load(), max(leastGrowth, 100*(largeHeap-live)/live)); wanted != growth {
		debug.SetGCPercent(int(wanted))
	}
	runtime.AddCleanup(new([32]byte), func(struct{}) { followHeap() }, struct{}{})
}
