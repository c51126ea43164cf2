package access

import (
	"context"
	"sync"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/settings"
)

// Rules follows the settings files, so that a change to [[access]] or [oidc] needs no restart.
type Rules struct {
	mu      sync.Mutex
	current *settings.Settings
	// logged is why the files could not be loaded when last they changed.
	logged string
}

// NewRules starts from settings that have just been loaded.
func NewRules(s *settings.Settings) *Rules { return &Rules{current: s} }

// Current returns the settings by which to admit a caller. While the file is wrong, the last good ones hold.
func (r *Rules) Current(ctx context.Context) *settings.Settings {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current.IsCurrent() {
		return r.current
	}
	loaded, err := settings.Load(r.current.Path)
	switch {
	case err == nil:
		r.current = loaded
		r.logged = ""
	case err.Error() != r.logged:
		r.logged = err.Error()
		zerolog.Ctx(ctx).Error().Err(err).Msg("the settings have changed and cannot be used, so the console keeps its earlier roles")
	}
	return r.current
}
