//go:build linux

// Package faults drives the real binary on real servers while processes, connections and servers fail. Every test
// ends in the same verdict. docs/reference/durability.md says how to run the long form.
package faults

import (
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	// go test cannot see what the binary is built from. These keep it from reusing a result after a stage has changed.
	_ "github.com/mailrun/mailrun/dispatcher"
	_ "github.com/mailrun/mailrun/mailer"
	_ "github.com/mailrun/mailrun/worker"
)

var (
	// seed fixes the workload and the faults. It cannot fix the machine's timing.
	seed = variable("MAILRUN_FAULTS_SEED", rand.IntN(1e9))
	// kills is how often each stage is killed at random. From 1,000 on, the other tests are exhaustive too.
	kills = variable("MAILRUN_FAULTS_KILLS", 40)
	long  = kills >= 1000

	buildDir = filepath.Join(os.TempDir(), "mailrun-faults-"+strconv.Itoa(os.Getpid()))
	binary   = filepath.Join(buildDir, "mailrun")
	build    = sync.OnceValues(func() ([]byte, error) {
		return exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../../cmd/mailrun").CombinedOutput()
	})
)

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "100") // most tests only wait; turns limits the busy ones
	fmt.Printf("MAILRUN_FAULTS_SEED=%d MAILRUN_FAULTS_KILLS=%d\n", seed, kills)
	defer os.RemoveAll(buildDir)
	m.Run()
}

func variable(name string, fallback int) int {
	if os.Getenv(name) == "" {
		return fallback
	}
	n, err := strconv.Atoi(os.Getenv(name))
	if err != nil {
		fmt.Fprintln(os.Stderr, name, "must be a whole number")
		os.Exit(2)
	}
	return n
}

// dice gives a test the same throws whichever others run beside it.
func dice(name string) *rand.Rand {
	sum := fnv.New64()
	sum.Write([]byte(name))
	return rand.New(rand.NewPCG(uint64(seed), sum.Sum64()))
}

func byForm[T any](short, longForm T) T {
	if long {
		return longForm
	}
	return short
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
