package settings

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"time"
)

// source is a settings file, and its stamp when it was read.
type source struct{ path, stamp string }

func stampOf(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

func (s *Settings) noteSource(path string) {
	s.sources = append(s.sources, source{path, stampOf(path)})
}

// IsCurrent reports whether every settings file is still as it was loaded. It costs no reading.
func (s *Settings) IsCurrent() bool {
	return !slices.ContainsFunc(s.sources, func(file source) bool { return stampOf(file.path) != file.stamp })
}

// Edition is a text that changes with the settings files, the people file and the date, since who is away depends on
// that. It costs no reading. It is "" if the files have changed since these settings were loaded.
func (s *Settings) Edition() string {
	if !s.IsCurrent() {
		return ""
	}
	sum := sha256.New()
	for _, file := range s.sources {
		_, _ = fmt.Fprintln(sum, file.path, file.stamp)
	}
	_, _ = fmt.Fprintln(sum, s.PeopleStamp(), s.Now().In(s.Zone).Format(time.DateOnly))
	return hex.EncodeToString(sum.Sum(nil)[:12])
}
