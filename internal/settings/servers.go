package settings

import (
	"cmp"
	"strings"
	"time"

	"golang.org/x/text/encoding"

	"github.com/mailrun/mailrun/internal/mail/auth"
)

// IMAP is the [imap] table.
type IMAP struct {
	auth.Account
	Reading
}

// SMTP is the [smtp] table.
type SMTP struct {
	auth.Account
	Sending
	// Helo is the name by which this machine greets the server.
	Helo string `toml:"helo"`
}

// Graph is the [graph] table, which stands in for both [imap] and [smtp].
type Graph struct {
	auth.API
	Reading
	Sending
}

// Reading says which mail is read and where it goes afterwards, on any transport.
type Reading struct {
	Inbox    string    `toml:"inbox"`
	Archive  string    `toml:"archive"`
	Rejected string    `toml:"rejected"`
	MaxAge   Duration  `toml:"max_age"`
	Since    time.Time `toml:"since"`
	Charset  string    `toml:"charset"`
	Poll     Duration  `toml:"poll"`

	Encoding encoding.Encoding `toml:"-"`
}

// Sending says how notices leave, on any transport.
type Sending struct {
	Connections Count    `toml:"connections"`
	PerMinute   Count    `toml:"per_minute"`
	RetryDelay  Duration `toml:"retry_delay"`
}

// Earliest is when the oldest mail that is the robot's to take may have arrived.
func (r *Reading) Earliest() time.Time {
	if oldest := time.Now().Add(-r.MaxAge.Duration); oldest.After(r.Since) {
		return oldest
	}
	return r.Since
}

func (r *Reading) prepare(c checker) {
	r.Inbox = cmp.Or(r.Inbox, "INBOX")
	r.Archive = cmp.Or(r.Archive, "Archive")
	r.Rejected = cmp.Or(r.Rejected, "Rejected")
	r.Charset = cmp.Or(r.Charset, "utf-8")
	r.MaxAge.orElse(168 * time.Hour)
	r.Poll.orElse(time.Minute)

	c.need(!strings.EqualFold(r.Archive, r.Inbox), "archive", "must be another folder than the inbox")
	c.need(!strings.EqualFold(r.Rejected, r.Inbox), "rejected", "must be another folder than the inbox")
	c.positive("max_age", r.MaxAge)
	c.positive("poll", r.Poll)
	r.Encoding = c.encoding("charset", r.Charset)
}

func (s *Sending) prepare() {
	s.Connections = cmp.Or(s.Connections, 3)
	s.RetryDelay.orElse(time.Minute)
}

func (i *IMAP) prepare(c checker, dir string, shared *auth.OAuth) {
	i.Port = cmp.Or(i.Port, 993)
	i.TLS = cmp.Or(i.TLS, auth.ImplicitTLS)
	prepareAccount(c, &i.Account, dir, shared)
	c.need(i.Host == "" || i.Username != "", "username", "is missing: give the mailbox's login")
	i.Reading.prepare(c)
}

func (s *SMTP) prepare(c checker, dir string, shared *auth.OAuth) {
	s.Port = cmp.Or(s.Port, 587)
	s.TLS = cmp.Or(s.TLS, auth.StartTLS)
	prepareAccount(c, &s.Account, dir, shared)
	odd := func(r rune) bool { return r <= ' ' || r > '~' }
	c.need(!strings.ContainsFunc(s.Helo, odd), "helo", `write this machine's full name, such as "robot.example.com"`)
	s.Sending.prepare()
}

// prepareAccount passes over an absent table: a worker's machine needs neither.
func prepareAccount(c checker, account *auth.Account, dir string, shared *auth.OAuth) {
	if account.Host == "" {
		return
	}
	if account.Username != "" && !hasLogin(account) {
		account.OAuth = shared
	}
	c.add(account.Prepare(dir))
}

func hasLogin(account *auth.Account) bool {
	return account.OAuth != nil || account.PasswordEnv != "" || account.PasswordFile != ""
}

func (g *Graph) prepare(c checker, dir string, shared *auth.OAuth) {
	g.URL = cmp.Or(g.URL, "https://graph.microsoft.com")
	g.OAuth = cmp.Or(g.OAuth, shared)
	c.add(g.Prepare(dir))
	g.Reading.prepare(c)
	g.Sending.prepare()
	// Microsoft serves four calls at once for a mailbox, and the dispatcher needs one of them.
	c.need(g.Connections <= 3, "connections", "write 3 or less: Microsoft takes four calls at once, and one is for reading")
}
