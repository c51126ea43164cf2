// Package backoff says how long to wait before trying again.
package backoff

import "time"

// Doubling is a pause that starts at First and doubles with each failure, up to Longest.
type Doubling struct{ First, Longest time.Duration }

// After returns the pause after so many failures in a row. A First above Longest is kept as it is.
func (d Doubling) After(failures int) time.Duration {
	pause := d.First
	for n := 1; n < failures && pause > 0 && pause < d.Longest; n++ {
		pause = min(2*pause, d.Longest)
	}
	return pause
}
