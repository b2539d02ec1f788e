package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets the heap double between collections. A heap of over largeHeap, such as
// the list of very many files, may grow by largeHeapGrowth, or by leastPercent if that is more.
const (
	largeHeap       = 48 << 20
	largeHeapGrowth = 15 << 20
	leastPercent    = 10
)

// paceCollector spares a short job any garbage collection, and a long one with a
// small heap most of them. The ballast is never touched, so it takes no memory.
func paceCollector() (ballast []byte) {
	usual := debug.SetGCPercent(600) // the first collection is due at 4 MB times this
	runtime.AddCleanup(new(*int), afterCollection, usual)
	return make([]byte, 8<<20)
}

func afterCollection(usual int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	if size := live[0].Value.Uint64(); size > largeHeap {
		debug.SetGCPercent(min(usual, max(leastPercent, int(100*largeHeapGrowth/size))))
	} else {
		debug.SetGCPercent(usual)
	}
	runtime.AddCleanup(new(*int), afterCollection, usual)
}
