package worker

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/settings"
)

// rereadSecrets is how long the secrets are taken to be unchanged. It spares a batch's rows from each reading them.
const rereadSecrets = 250 * time.Millisecond

// secrets keeps the settings' secrets from the steps that they are not meant for, and out of what steps print.
// It is safe for concurrent use, and reads nothing until a step runs.
type secrets struct {
	settings *settings.Settings
	// environment is what every step inherits.
	environment func() []string

	mu sync.Mutex
	// known also has secrets that have since been replaced, which a running step may still print.
	known  map[string]bool
	hider  *program.Mask
	readAt time.Time
}

func newSecrets(s *settings.Settings) *secrets {
	return &secrets{settings: s, known: map[string]bool{}, environment: sync.OnceValue(func() []string {
		program.ConcealVariables(s.SecretVariables())
		return s.Environment()
	})}
}

// of reads a step's own secrets, by the name of their variable.
func (s *secrets) of(step *settings.Step) (map[string]string, error) {
	own, err := s.settings.StepSecrets(step)
	if len(own) > 0 {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.learn(slices.Collect(maps.Values(own)))
	}
	return own, err
}

// mask hides every secret that this machine has.
func (s *secrets) mask() *program.Mask {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.readAt) > rereadSecrets {
		s.learn(s.settings.SecretValues())
		s.readAt = time.Now()
	}
	return s.hider
}

func (s *secrets) learn(values []string) {
	before := len(s.known)
	for _, value := range values {
		s.known[value] = true
	}
	if len(s.known) > before {
		s.hider = program.NewMask(slices.Collect(maps.Keys(s.known)))
	}
}
