package alert

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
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
	marker := markerPath(s)
	alert := notice.Content{Subject: catalog.RedisBackTitle.In(s.Language)}
	if outage == nil && os.Remove(marker) != nil {
		return
	}
	if outage != nil {
		_ = os.MkdirAll(filepath.Dir(marker), 0o700) // if it fails, so does the next line
		file, err := os.OpenFile(marker, os.O_CREATE|os.O_EXCL, 0o600)
		if os.IsExist(err) {
			return
		}
		_ = file.Close()
		alert.Subject = catalog.RedisDownTitle.In(s.Language)
		alert.Text = catalog.RedisDownText.With(outage.Error()).In(s.Language)
	}
	if err := Page(ctx, s, "", alert); err != nil {
		_ = os.Remove(marker) // so that the next run tries again
		zerolog.Ctx(ctx).Error().Err(err).Msg("could not page")
	}
}

func markerPath(s *settings.Settings) string {
	cache, _ := os.UserCacheDir()
	name := sha256.Sum256([]byte(s.Path))
	return filepath.Join(cmp.Or(os.Getenv("STATE_DIRECTORY"), cache, os.TempDir()), fmt.Sprintf("mailrun-outage-%x", name[:8]))
}
