package main

import (
	"os"
	"runtime/debug"
)

// How far the heap may grow between collections, in percent.
const (
	// A command ends soon.
	growthOfCommand = 200
	growthOfServer  = 50
	// Go-git keeps some 170 MB while it indexes the first pack of a long history.
	growthWhileCloning = 20
)

// limitHeapGrowth gives way to GOGC.
func limitHeapGrowth(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
