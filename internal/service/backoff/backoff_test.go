package backoff

import (
	"testing"
	"time"
)

func TestThePauseDoublesUpToItsLimit(t *testing.T) {
	pauses := Doubling{First: time.Second, Longest: 5 * time.Second}
	for failures, want := range map[int]time.Duration{1: 1, 2: 2, 3: 4, 4: 5, 1 << 30: 5} {
		if got := pauses.After(failures); got != want*time.Second {
			t.Errorf("after %d failures: %s, want %d s", failures, got, want)
		}
	}
}
