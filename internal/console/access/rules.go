package access

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/settings"
)

// Rules follows the settings file, so that a change to [[access]] or [oidc] needs no restart.
type Rules struct {
	mu      sync.Mutex
	current *settings.Settings
	read    stamp
}

// A stamp tells one state of a file from another.
type stamp struct {
	modified time.Time
	size     int64
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.ModTime(), info.Size()}
}

// NewRules starts from settings that have just been loaded.
func NewRules(s *settings.Settings) *Rules { return &Rules{current: s, read: stampOf(s.Path)} }

// Current returns the settings by which to admit a caller. While the file is wrong, the last good ones hold.
func (r *Rules) Current(ctx context.Context) *settings.Settings {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := stampOf(r.current.Path)
	if now == r.read {
		return r.current
	}
	r.read = now
	loaded, err := settings.Load(r.current.Path)
	if err != nil {
		zerolog.Ctx(ctx).Error().Err(err).Msg("the settings have changed and cannot be used, so the console keeps its earlier roles")
		return r.current
	}
	r.current = loaded
	return loaded
}
