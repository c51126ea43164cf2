package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneRuntime fits Go's defaults to the stages, unless the environment has chosen others.
func tuneRuntime() {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(200 << 20) // a soft limit: it keeps a large sheet from taking twice what it needs
	}
	collectAt(250) // mailrun keeps so little that Go would collect all the time, even while it parses the command line
}

// runAtLeast lets n goroutines run at once, even on fewer cores. One that starts a program, or waits for it, holds
// its share for a while without using a core.
func runAtLeast(n int) {
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) < n {
		runtime.GOMAXPROCS(n)
	}
}

// runOnOneCore is for a stage that waits on the network after each small piece of work. Handing such pieces from core
// to core costs CPU time and saves little.
func runOnOneCore() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
}

// collectAt lets the heap grow by a percentage between two collections of garbage.
func collectAt(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
