package settings

import (
	"cmp"
	"fmt"
	"net/mail"
	"os"
	"path/filepath"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files

	"golang.org/x/text/encoding"

	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings/hours"
	"github.com/mailrun/mailrun/internal/text/charset"
)

// Load reads the file at path, else at $MAILRUN_CONFIG, else ./mailrun.toml. Its error is an *Error.
func Load(path string) (*Settings, error) {
	if os.Getenv(TryVariable) == "1" && filepath.Base(os.Getenv("MAILRUN_CONFIG")) == TrialFile && filepath.Base(path) != TrialFile {
		path = "" // A trial's step may name the real settings, and must not reach the real servers.
	}
	path, err := filepath.Abs(cmp.Or(path, os.Getenv("MAILRUN_CONFIG"), "mailrun.toml"))
	if err != nil {
		return nil, &Error{[]string{err.Error()}}
	}
	if filepath.Base(path) == TrialFile {
		return loadTrial(path)
	}
	return loadFile(path)
}

func loadFile(path string) (*Settings, error) {
	s := &Settings{Path: path, Dir: filepath.Dir(path)}
	s.noteSource(path)
	problems := Decode(path, s)
	if len(problems) == 0 {
		s.fillDefaults()
		s.prepare(checker{path + ": ", &problems})
	}
	if len(problems) > 0 {
		return nil, &Error{problems}
	}
	return s, nil
}

// checker gathers problems under a prefix that says where they are.
type checker struct {
	where    string
	problems *[]string
}

func (c checker) in(format string, args ...any) checker {
	return checker{c.where + fmt.Sprintf(format, args...), c.problems}
}

// add notes each line of err, if there is one.
func (c checker) add(err error) {
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			*c.problems = append(*c.problems, c.where+line)
		}
	}
}

func (c checker) need(holds bool, key, format string, args ...any) {
	if !holds {
		c.in("%s: ", key).add(fmt.Errorf(format, args...))
	}
}

func (c checker) positive(key string, d Duration) {
	c.need(d.Duration > 0, key, "must be more than zero")
}

func (c checker) encoding(key, label string) encoding.Encoding {
	enc, known := charset.Lookup(label)
	c.need(known, key, `%q is not known: write one such as "utf-8", "shift_jis" or "windows-1252"`, label)
	return enc
}

func (s *Settings) fillDefaults() {
	s.Language = cmp.Or(s.Language, "en")
	s.Lease.orElse(30 * time.Second)
	s.Retention.orElse(2160 * time.Hour)
	s.Redis.Namespace = cmp.Or(s.Redis.Namespace, "mailrun")

	l := &s.Limits
	l.MailMB = cmp.Or(l.MailMB, 50)
	l.Rows = cmp.Or(l.Rows, 100000)
	l.OutputMB = cmp.Or(l.OutputMB, 200)
	l.AttachMB = cmp.Or(l.AttachMB, 18)
	s.Alerts.StageAfter.orElse(10 * time.Minute)
	s.Alerts.BacklogAfter.orElse(time.Hour)
}

func (s *Settings) prepare(c checker) {
	s.prepareTop(c)
	s.prepareServers(c)
	s.prepareMailboxes(c)
	s.preparePeople(c)
	s.prepareProcesses(c)
	s.prepareRecords(c)
	s.prepareAccess(c)
	s.prepareRecipients(c)
}

func (s *Settings) prepareTop(c checker) {
	var err error
	s.Robot, err = mail.ParseAddress(s.Address)
	c.need(err == nil, "address", `give the robot's own address, as in "Robot <robot@example.com>"`)
	c.need(len(s.Admins) > 0, "admins", `list who gets alerts, as in ["ops@example.com"]`)
	c.in("admins: ").add(Addresses(s.Admins).tidy(true))
	c.need(catalog.IsLanguage(s.Language), "language", languageFix)
	for name, seats := range s.Licences {
		c.need(isName(name), "licences", nameFix)
		c.need(seats > 0, "licences."+name, "write a whole number of 1 or more")
	}
	if s.Zone, err = time.LoadLocation(cmp.Or(s.Timezone, "Local")); err != nil {
		c.need(false, "timezone", `%q is not known: write a name such as "Asia/Tokyo" or "UTC"`, s.Timezone)
		s.Zone = time.UTC
	}
	s.Calendar, err = hours.Parse(s.Hours, s.Holidays, s.Zone)
	c.add(err)
	s.Calendar, err = s.Calendar.WithCountry(s.Country, s.Zone)
	c.add(err)
	_, err = value.ParseLocale(s.Locale)
	c.in("locale: ").add(err)
	c.need(s.Lease.Duration >= 100*time.Millisecond, "lease", `must be "100ms" or more`)
	c.need(s.AlertCommand == nil || isCommand(s.AlertCommand), "alert_command", commandFix)
	c.positive("retention", s.Retention)
	c.positive("alerts.stage_after", s.Alerts.StageAfter)
	c.positive("alerts.backlog_after", s.Alerts.BacklogAfter)
	s.Templates = s.absolute(s.Templates)
}

func (s *Settings) prepareServers(c checker) {
	r := &s.Redis
	r.PasswordFile = s.absolute(r.PasswordFile)
	r.CAFile = s.absolute(r.CAFile)
	c.need(r.CAFile == "" || strings.HasPrefix(r.URL, "rediss"), "redis.ca_file", "it is for TLS: start url with rediss://")
	c.add(auth.Secret{Env: r.PasswordEnv, File: r.PasswordFile}.Check("redis.password"))
	c.need(!strings.ContainsAny(r.Namespace, "{} \t\r\n"), "redis.namespace", "leave out braces and spaces")
	c.need(r.WaitReplicas >= 0, "redis.wait_replicas", "write 0 or more")
}

func (s *Settings) prepareProcesses(c checker) {
	for _, p := range s.Processes {
		p.prepare(c, s)
	}
	for _, pattern := range s.Include {
		paths, err := filepath.Glob(s.absolute(pattern))
		c.in("include: %q: ", pattern).add(err)
		c.need(len(paths) > 0 || strings.ContainsAny(pattern, "*?["), "include", "there is no file %q", pattern)
		for _, path := range paths {
			s.include(path, c.problems)
		}
	}
	s.linkProcesses()
	for _, p := range s.Processes {
		c.need(s.Process(p.Name) == p, "process.name", "two processes are called %q: rename one", p.Name)
	}
	for _, m := range s.Mailboxes {
		c.add(m.prepareRoutes(s.Processes))
	}
}

func (s *Settings) include(path string, problems *[]string) {
	var file struct {
		Processes []*Process `toml:"process"`
	}
	s.noteSource(path)
	if wrong := Decode(path, &file); len(wrong) > 0 {
		*problems = append(*problems, wrong...)
		return
	}
	for _, p := range file.Processes {
		p.prepare(checker{path + ": ", problems}, s)
	}
	s.Processes = append(s.Processes, file.Processes...)
}

func (s *Settings) absolute(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Dir, path)
}
