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
	if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) < 4 {
		runtime.GOMAXPROCS(4) // a goroutine that starts a program holds its share until the program is loaded
	}
}

// collectLess is for work and send, which keep so little that Go would collect garbage all the time.
func collectLess() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
}
