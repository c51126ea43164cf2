// Package sandbox runs the real stages on someone's settings, with embedded servers in place of the real ones and a
// clock that can be moved. The demo and `mailrun try` both stand on it.
package sandbox

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/worker"
)

// Options say what to run.
type Options struct {
	// Settings are the real ones. Nothing that they name is reached but the steps and the people file.
	Settings *settings.Settings
	// Start is the time to begin at. Default: now.
	Start time.Time
	// Functions are the Go steps that the settings name.
	Functions map[string]worker.Step
	// Unscheduled names the processes whose schedules are off.
	Unscheduled []string
}

// A Sandbox is an office that lasts until Close. Its Engine has the settings as they were moved.
type Sandbox struct {
	engine.Engine
	Servers *embedded.Servers
	Post    *Post
	// Dir is a temporary folder, which holds the trial's file and its records.
	Dir string
	// Tokens has the token of each [[access]] block that has one, by name.
	Tokens map[string]string
	// Watch, if set, is called whenever the stages have come to rest.
	Watch func(context.Context) error

	trial     settings.Trial
	functions map[string]worker.Step
	issuer    *embedded.Issuer
}

// Open starts the servers. No stage has run yet.
func Open(ctx context.Context, options Options) (*Sandbox, error) {
	s := &Sandbox{Tokens: map[string]string{}, functions: functionsFor(options)}
	if err := s.open(ctx, options); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Sandbox) open(ctx context.Context, options Options) (err error) {
	if s.Dir, err = os.MkdirTemp("", "mailrun-trial-"); err != nil {
		return fmt.Errorf("a temporary folder is needed: %w", err)
	}
	if s.Servers, err = embedded.Start(); err != nil {
		return err
	}
	if !options.Start.IsZero() {
		s.Servers.SetClock(options.Start)
	}
	s.trial = settings.Trial{
		Settings: options.Settings.Path, Unscheduled: options.Unscheduled,
		Redis: s.Servers.RedisAddr, IMAPPort: Port(s.Servers.IMAPAddr), SMTPPort: Port(s.Servers.SMTPAddr),
	}
	if err := s.startIssuer(options.Settings); err != nil {
		return err
	}
	if err := errors.Join(s.writeSecrets(options.Settings), s.writeTrial()); err != nil {
		return err
	}
	if s.Settings, err = settings.Load(s.trialPath()); err != nil {
		return err
	}
	s.Settings.Clock = s.Servers.Clock.Now
	s.Post = &Post{servers: s.Servers, settings: s.Settings}
	s.Queue, err = service.Connect(ctx, s.Settings)
	return err
}

// functionsFor fills in for each Go step that is not in this program, whose jobs would otherwise stay queued in silence.
func functionsFor(options Options) map[string]worker.Step {
	functions := map[string]worker.Step{}
	for _, p := range options.Settings.Processes {
		for _, step := range p.Steps {
			if step.Function != "" {
				functions[step.Function] = func(_ context.Context, job worker.Job) (string, error) {
					return "", fmt.Errorf("this step is a Go function of another program: give the scenario stub = { %q = \"its text\" }", job.Step)
				}
			}
		}
	}
	maps.Copy(functions, options.Functions)
	return functions
}

// Stub runs a function in place of a step from now on. name is a [settings.StubName].
func (s *Sandbox) Stub(name string, function worker.Step) error {
	s.functions[name] = function
	if !slices.Contains(s.trial.Stubs, name) {
		s.trial.Stubs = append(s.trial.Stubs, name)
	}
	return s.writeTrial()
}

func (s *Sandbox) trialPath() string { return filepath.Join(s.Dir, settings.TrialFile) }

func (s *Sandbox) writeTrial() error {
	s.trial.Ahead = s.Servers.Clock.Ahead()
	data, err := json.Marshal(s.trial)
	if err != nil {
		return err
	}
	return os.WriteFile(s.trialPath(), data, 0o600)
}

func (s *Sandbox) writeSecrets(original *settings.Settings) error {
	files := map[string]string{settings.TrialPassword: s.Servers.Password}
	if s.issuer != nil {
		files[settings.TrialClientSecret] = s.issuer.ClientSecret
	}
	for _, access := range original.Access {
		if access.HasToken() {
			s.Tokens[access.Name] = rand.Text()
			files[settings.TrialToken(access.Name)] = s.Tokens[access.Name]
		}
	}
	for name, secret := range files {
		if err := os.WriteFile(filepath.Join(s.Dir, name), []byte(secret), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Port is that of an embedded server's address.
func Port(address string) int { return int(netip.MustParseAddrPort(address).Port()) }

// Close stops the servers and removes all that was stored.
func (s *Sandbox) Close() {
	if s.Queue != nil {
		_ = s.Queue.Close()
	}
	if s.Servers != nil {
		s.Servers.Close()
	}
	if s.issuer != nil {
		s.issuer.Close()
	}
	_ = os.RemoveAll(s.Dir)
}
