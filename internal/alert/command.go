package alert

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/settings"
)

const timeout = 30 * time.Second

// Page gives an alert to the command on stdin: its subject, an empty line, and the rest. job may be empty.
func Page(ctx context.Context, s *settings.Settings, job string, alert notice.Content) error {
	parts := []string{"[mailrun] " + strings.TrimSpace(alert.Subject+" "+notice.Ref{Job: job}.Tag()), alert.Text}
	if alert.Log != "" {
		parts = append(parts, strings.TrimSpace(alert.Log))
	}
	for _, fix := range alert.Fixes {
		parts = append(parts, strings.TrimPrefix(fix.When+": "+fix.Command, ": "))
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it ran for %s", timeout))
	defer cancel()
	runner := program.NewRunner()
	defer runner.Close()
	result := runner.Run(ctx, program.Command{
		Args: s.AlertCommand, Dir: s.Dir, Env: append(s.Environment(), "MAILRUN_JOB="+job), Stdin: []byte(strings.Join(parts, "\n\n") + "\n"),
	})
	if result.Err != nil {
		return fmt.Errorf("alert_command %s: %w", s.AlertCommand[0], result.Err)
	}
	return nil
}

// Redis pages when Redis stops answering, and when it answers again. outage is the error in reaching it, or nil.
// No other alert can be stored meanwhile, so a file on this machine remembers that it was said.
func Redis(ctx context.Context, s *settings.Settings, outage error) {
	if s.AlertCommand == nil {
		return
	}
	marker := markerOf(s)
	alert := notice.Content{Subject: catalog.RedisBackTitle.In(s.Language)}
	if outage == nil && !marker.clear() {
		return
	}
	if outage != nil {
		if !marker.set() {
			return
		}
		alert.Subject = catalog.RedisDownTitle.In(s.Language)
		alert.Text = catalog.RedisDownText.With(outage.Error()).In(s.Language)
	}
	if err := Page(ctx, s, "", alert); err != nil {
		marker.clear() // If the outage lasts, the next run pages again.
		zerolog.Ctx(ctx).Error().Err(err).Msg("could not page")
	}
}

// A marker is a file that exists while an outage has been paged. It has the paths to try, since a service's user may
// have no home to write in.
type marker []string

func markerOf(s *settings.Settings) marker {
	cache, _ := os.UserCacheDir()
	sum := sha256.Sum256([]byte(s.Path))
	name := fmt.Sprintf("mailrun-outage-%x", sum[:8])
	return marker{filepath.Join(cmp.Or(os.Getenv("STATE_DIRECTORY"), cache, os.TempDir()), name), filepath.Join(os.TempDir(), name)}
}

// set reports whether the marker was not set before.
func (m marker) set() bool {
	for _, path := range m {
		_ = os.MkdirAll(filepath.Dir(path), 0o700) // if it fails, so does the next line
		file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			_ = file.Close()
			return true
		}
		if os.IsExist(err) {
			return false
		}
	}
	return true
}

// clear reports whether the marker was set.
func (m marker) clear() bool {
	return slices.ContainsFunc(m, func(path string) bool { return os.Remove(path) == nil })
}
