package settings

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// Count is a whole number of at least 1, so 0 means that the key is absent.
type Count int

// MB is the count, in megabytes, as bytes.
func (c Count) MB() int64 { return int64(c) << 20 }

// Duration is a length of time such as "90s" or "1d12h". A day is 24 hours.
type Duration struct {
	time.Duration
	given bool
}

// mostDays keeps a length of time well within what a time.Duration can hold.
const mostDays = 50000

var errDuration = errors.New(`write a length of time in quotes, such as "30s", "10m", "24h" or "7d"`)

// UnmarshalText reads a TOML string.
func (d *Duration) UnmarshalText(text []byte) error {
	var days time.Duration
	rest := string(text)
	if number, after, hasDays := strings.Cut(rest, "d"); hasDays {
		count, err := strconv.ParseFloat(number, 64)
		if err != nil || !(count >= 0 && count <= mostDays) {
			return errDuration
		}
		days = time.Duration(count * float64(24*time.Hour))
		rest = "0s" + after
	}
	length, err := time.ParseDuration(rest)
	if err != nil || length < 0 || days+length < 0 {
		return errDuration
	}
	*d = Duration{days + length, true}
	return nil
}

func (d *Duration) orElse(fallback time.Duration) {
	if !d.given {
		d.Duration = fallback
	}
}
