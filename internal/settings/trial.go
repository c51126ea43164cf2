package settings

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/mail/auth"
)

// TrialFile is the name of the file that holds a [Trial]. [Load] takes it in place of a settings file.
const TrialFile = "mailrun-trial.json"

// TryVariable is "1" in the environment of a trial's steps.
const TryVariable = "MAILRUN_TRY"

// A Trial is someone's settings, moved to the embedded servers. It is kept in a file so that the stages, and any
// mailrun command that a step runs, all see the same servers and clock.
type Trial struct {
	// Settings is the absolute path of the real settings.
	Settings string
	// Redis is an address, and the mail servers are on 127.0.0.1.
	Redis              string
	IMAPPort, SMTPPort int
	// Issuer and ClientID stand in for those of [oidc], if the real settings have it.
	Issuer, ClientID string
	// Ahead is how far the trial's clock is from the machine's.
	Ahead time.Duration
	// Stubs names the steps that are not run, by [StubName]. Each becomes a Go function of that name.
	Stubs []string
	// Unscheduled names the processes whose schedules are off.
	Unscheduled []string
}

// StubName names one step of one process.
func StubName(p *Process, step *Step) string { return p.Name + "/" + step.Name }

// TrialPassword is the name of the file, beside the TrialFile, that has the embedded IMAP server's password.
const TrialPassword = "password"

// TrialClientSecret is the name of the file, beside the TrialFile, that has the embedded issuer's client secret.
const TrialClientSecret = "client-secret"

// TrialToken is the name of the file, beside the TrialFile, that has the token of an [[access]] block.
func TrialToken(access string) string { return "token-" + access }

// never is longer than any trial.
var never = Duration{mostDays * 24 * time.Hour, true}

func loadTrial(path string) (*Settings, error) {
	var trial Trial
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &trial)
	}
	if err != nil {
		return nil, &Error{[]string{fmt.Sprintf("this trial has ended, or cannot be read: %v", err)}}
	}
	original, err := loadFile(trial.Settings)
	if err != nil {
		return nil, err
	}
	s := *original
	s.original = original
	s.Path = path
	s.Clock = func() time.Time { return time.Now().Add(trial.Ahead) }
	s.Redis = Redis{URL: "redis://" + trial.Redis + "/0", Namespace: "mailrun"}
	s.AlertCommand = nil
	// No stage runs while the clock jumps, which is no fault.
	s.Alerts = Alerts{StageAfter: never, BacklogAfter: never}
	trial.moveMailboxes(&s)
	trial.moveRecords(&s)
	trial.moveAccess(&s)
	trial.changeProcesses(&s)
	return &s, nil
}

// moveMailboxes gives each mailbox the embedded account of its address. Nothing signs mail there, so nothing is verified.
func (t Trial) moveMailboxes(s *Settings) {
	s.Mailboxes = nil
	for _, original := range s.original.Mailboxes {
		m := *original
		m.Graph = nil
		m.OAuth = nil
		m.Senders.Verify = "none"
		m.Reading.Inbox = "INBOX"
		m.Reading.Archive = "Archive"
		m.Reading.Rejected = "Rejected"
		m.Reading.MaxAge = never
		m.Reading.Since = time.Time{}
		m.Sending = Sending{Connections: 1, RetryDelay: m.Sending.RetryDelay}

		account := strings.ToLower(m.Robot.Address)
		if s.IsRobot(account) { // it is another folder of an earlier mailbox
			account = m.Name + "." + account
		}
		m.IMAP = IMAP{Reading: m.Reading, Account: auth.Account{
			Host: "127.0.0.1", Port: t.IMAPPort, TLS: "none", Username: account, PasswordFile: s.besideTrial(TrialPassword),
		}}
		m.SMTP = SMTP{Sending: m.Sending, Account: auth.Account{Host: "127.0.0.1", Port: t.SMTPPort, TLS: "none"}}
		s.Mailboxes = append(s.Mailboxes, &m)
	}
	main := s.Mailboxes[0]
	s.IMAP = main.IMAP
	s.SMTP = main.SMTP
	s.Senders = main.Senders
	s.Graph = nil
	s.OAuth = nil
}

func (Trial) moveRecords(s *Settings) {
	if s.Records != nil {
		database := s.besideTrial("records.db")
		folder := s.besideTrial("records")
		s.Records = &Records{Database: "sqlite:" + database, SQLite: database, Files: folder, Folder: folder, Keep: s.Records.Keep}
	}
}

// moveAccess gives each program a token of the trial's own, and has people sign in at the embedded issuer.
func (t Trial) moveAccess(s *Settings) {
	if s.OIDC != nil {
		s.OIDC = &OIDC{Issuer: t.Issuer, ClientID: t.ClientID, ClientSecretFile: s.besideTrial(TrialClientSecret)}
	}
	s.Access = nil
	for _, a := range s.original.Access {
		moved := &Access{Name: a.Name, Role: a.Role, Processes: a.Processes, People: a.People}
		if a.HasToken() {
			moved.TokenFile = s.besideTrial(TrialToken(a.Name))
		}
		s.Access = append(s.Access, moved)
	}
}

func (t Trial) changeProcesses(s *Settings) {
	for _, p := range s.Processes {
		if slices.Contains(t.Unscheduled, p.Name) {
			p.Timetable = nil
		}
		for _, step := range p.Steps {
			if name := StubName(p, step); slices.Contains(t.Stubs, name) {
				step.becomeFunction(name)
			}
		}
	}
}

func (s *Step) becomeFunction(name string) {
	s.Function = name
	s.Command = nil
	s.Stop = nil
	s.Secrets = nil
	s.Session = false
	s.OutputCharset = ""
}

func (s *Settings) besideTrial(name string) string { return filepath.Join(filepath.Dir(s.Path), name) }

// withRealSecrets returns the settings that name the real secrets, which a trial hides from its steps too.
func (s *Settings) withRealSecrets() *Settings { return cmp.Or(s.original, s) }
