// Package settings reads mailrun.toml. Loading reads no secret and reaches no server.
package settings

import (
	"context"
	"errors"
	"fmt"
	"net/mail"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings/hours"
)

// Settings are the file's values, with defaults filled in. docs/reference/settings.md describes each.
type Settings struct {
	Address      string         `toml:"address"`
	Admins       []string       `toml:"admins"`
	Language     string         `toml:"language"`
	Timezone     string         `toml:"timezone"`
	Slots        Count          `toml:"slots"`
	HostSlots    Count          `toml:"host_slots"`
	Lease        Duration       `toml:"lease"`
	Retention    Duration       `toml:"retention"`
	Include      []string       `toml:"include"`
	Templates    string         `toml:"templates"`
	AlertCommand []string       `toml:"alert_command"`
	Hours        string         `toml:"hours"`
	Holidays     []string       `toml:"holidays"`
	Country      string         `toml:"calendar"`
	Locale       string         `toml:"locale"`
	Charset      string         `toml:"charset"`
	PeoplePath   string         `toml:"people"`
	Licences     map[string]int `toml:"licences"`
	Redis        Redis          `toml:"redis"`
	IMAP         IMAP           `toml:"imap"`
	SMTP         SMTP           `toml:"smtp"`
	Graph        *Graph         `toml:"graph"`
	OAuth        *auth.OAuth    `toml:"oauth"`
	Unmatched    string         `toml:"unmatched"`
	Mailboxes    []*Mailbox     `toml:"mailbox"` // once loaded, the top level's own comes first
	Senders      Senders        `toml:"senders"`
	Recipients   Recipients     `toml:"recipients"`
	Limits       Limits         `toml:"limits"`
	Alerts       Alerts         `toml:"alerts"`
	Records      *Records       `toml:"records"`
	Processes    []*Process     `toml:"process"`
	Access       []*Access      `toml:"access"`
	OIDC         *OIDC          `toml:"oidc"`

	Path     string         `toml:"-"` // absolute
	Dir      string         `toml:"-"`
	Robot    *mail.Address  `toml:"-"`
	Zone     *time.Location `toml:"-"`
	Calendar hours.Calendar `toml:"-"`
	// Clock, if set, stands in for the machine's clock.
	Clock func() time.Time `toml:"-"`

	peopleFile *people.File
	sources    []source
	// original is set in a trial: the settings as their file has them.
	original *Settings
}

// Now is the time by which jobs are decided.
func (s *Settings) Now() time.Time {
	if s.Clock != nil {
		return s.Clock()
	}
	return time.Now()
}

// Redis is the [redis] table.
type Redis struct {
	URL          string `toml:"url"`
	Namespace    string `toml:"namespace"`
	PasswordEnv  string `toml:"password_env"`
	PasswordFile string `toml:"password_file"`
	CAFile       string `toml:"ca_file"`
	WaitReplicas int    `toml:"wait_replicas"`
}

// Senders is the [senders] table.
type Senders struct {
	Allow      Addresses `toml:"allow"`
	Verify     string    `toml:"verify"`
	AuthservID string    `toml:"authserv_id"`
	// PerHour is how many requests one sender may make in an hour. Zero is no limit.
	PerHour Count `toml:"per_hour"`
}

// Recipients is the [recipients] table.
type Recipients struct {
	Allow Addresses `toml:"allow"`
}

// Limits is the [limits] table.
type Limits struct {
	MailMB   Count `toml:"mail_mb"`
	Rows     Count `toml:"rows"`
	OutputMB Count `toml:"output_mb"`
	AttachMB Count `toml:"attach_mb"`
}

// Alerts is the [alerts] table.
type Alerts struct {
	StageAfter   Duration `toml:"stage_after"`
	BacklogAfter Duration `toml:"backlog_after"`
}

// Error lists what is wrong with the settings. Each problem names the file, the key and the fix.
type Error struct{ Problems []string }

func (e *Error) Error() string { return strings.Join(e.Problems, "\n") }

// Wrong reports whether err means that settings or secrets need fixing, which no retry will do.
func Wrong(err error) bool {
	_, wrong := errors.AsType[*Error](err)
	return wrong || errors.Is(err, auth.ErrSettings) || errors.Is(err, queue.ErrURL)
}

// Problem returns an Error about one key.
func (s *Settings) Problem(key, format string, args ...any) error {
	return &Error{[]string{s.Path + ": " + key + ": " + fmt.Sprintf(format, args...)}}
}

// Process returns the process called name, or nil.
func (s *Settings) Process(name string) *Process {
	if i := slices.IndexFunc(s.Processes, func(p *Process) bool { return p.Name == name }); i >= 0 {
		return s.Processes[i]
	}
	return nil
}

// TitleOf returns what people call the process of that name, which may have left the settings.
func (s *Settings) TitleOf(process string) catalog.Text {
	if p := s.Process(process); p != nil {
		return p.Title()
	}
	return catalog.Plain(process)
}

// Names lists the processes.
func (s *Settings) Names() []string {
	names := make([]string, len(s.Processes))
	for i, p := range s.Processes {
		names[i] = p.Name
	}
	return names
}

// RedisPassword reads the password that is given beside the URL, if there is one.
func (s *Settings) RedisPassword() (string, error) {
	if s.Redis.PasswordEnv == "" && s.Redis.PasswordFile == "" {
		return "", nil
	}
	password, err := auth.Secret{Env: s.Redis.PasswordEnv, File: s.Redis.PasswordFile}.Read()
	if err != nil {
		return "", fmt.Errorf("%s: redis: %w", s.Path, err)
	}
	return password, nil
}

// Queue connects to Redis.
func (s *Settings) Queue(ctx context.Context) (*queue.Queue, error) {
	password, err := s.RedisPassword()
	if err != nil {
		return nil, err
	}
	roots, err := auth.Trusted(s.Redis.CAFile)
	if err != nil {
		return nil, fmt.Errorf("%s: redis: %w", s.Path, err)
	}
	q, err := queue.Open(ctx, queue.Options{
		URL: s.Redis.URL, Password: password, Roots: roots, Namespace: s.Redis.Namespace, Lease: s.Lease.Duration, WaitReplicas: s.Redis.WaitReplicas,
	})
	if errors.Is(err, queue.ErrURL) {
		err = fmt.Errorf("%s: %w", s.Path, err)
	}
	return q, err
}
