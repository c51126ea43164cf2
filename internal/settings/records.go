package settings

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/mail/auth"
)

// Records is the [records] table.
type Records struct {
	Database string   `toml:"database"`
	Files    string   `toml:"files"`
	Keep     Duration `toml:"keep"`
	// PasswordEnv or PasswordFile gives PostgreSQL's password.
	PasswordEnv  string    `toml:"password_env"`
	PasswordFile string    `toml:"password_file"`
	S3           RecordsS3 `toml:"s3"`

	// SQLite is the database's absolute path, or "" for PostgreSQL.
	SQLite string `toml:"-"`
	// Folder is the store's absolute path, or "" for S3.
	Folder string `toml:"-"`
}

// RecordsS3 is the [records.s3] table. What it leaves out comes from the usual AWS_ variables.
type RecordsS3 struct {
	Endpoint      string `toml:"endpoint"`
	Region        string `toml:"region"`
	AccessKey     string `toml:"access_key"`
	SecretKeyEnv  string `toml:"secret_key_env"`
	SecretKeyFile string `toml:"secret_key_file"`

	Bucket string `toml:"-"`
	Prefix string `toml:"-"`
}

// Keep returns how long a process's records are kept after their jobs have ended. Zero means for good.
func (s *Settings) Keep(process string) time.Duration {
	if s.Records == nil {
		return 0
	}
	if p := s.Process(process); p != nil && p.Keep.given {
		return p.Keep.Duration
	}
	return s.Records.Keep.Duration
}

// MailMemory is how long a mail is known again after its job was purged, lest it be read and run a second time.
func (s *Settings) MailMemory() time.Duration {
	memory := max(s.Retention.Duration, 24*time.Hour)
	for _, mailbox := range s.Mailboxes {
		memory = max(memory, mailbox.Reading.MaxAge.Duration)
	}
	return memory
}

func (s *Settings) prepareRecords(c checker) {
	for _, p := range s.Processes {
		in := c.in("process %q: ", p.Name)
		in.need(p.MinutesSaved >= 0, "minutes_saved", "write 0 or more")
		in.need(!p.Keep.given || p.Keep.Duration > 0, "keep", "must be more than zero")
	}
	r := s.Records
	if r == nil {
		return
	}
	c = c.in("records.")
	c.need(!r.Keep.given || r.Keep.Duration > 0, "keep", "must be more than zero; leave it out to keep records for good")
	s.prepareDatabase(c, r)
	s.prepareStore(c, r)
}

// prepareDatabase never repeats the setting in a problem, since it may hold a password.
func (s *Settings) prepareDatabase(c checker, r *Records) {
	r.Database = cmp.Or(r.Database, "sqlite:records.db")
	r.PasswordFile = s.absolute(r.PasswordFile)
	c.add(auth.Secret{Env: r.PasswordEnv, File: r.PasswordFile}.Check("password"))
	if path, isSQLite := strings.CutPrefix(r.Database, "sqlite:"); isSQLite && path != "" {
		r.SQLite = s.absolute(path)
		return
	}
	address, err := url.Parse(r.Database)
	isPostgres := err == nil && (address.Scheme == "postgres" || address.Scheme == "postgresql") && address.Opaque == ""
	c.need(isPostgres, "database", `write "sqlite:records.db" or "postgres://user@host/name"`)
}

func (s *Settings) prepareStore(c checker, r *Records) {
	r.Files = cmp.Or(r.Files, "records")
	place, isS3 := strings.CutPrefix(r.Files, "s3://")
	if !isS3 {
		c.need(!strings.Contains(r.Files, "://"), "files", `write a folder, or "s3://bucket/prefix"`)
		c.need(r.S3 == RecordsS3{}, "s3", `it goes with files = "s3://bucket/prefix"`)
		r.Folder = s.absolute(r.Files)
		return
	}
	s3 := &r.S3
	s3.Bucket, s3.Prefix, _ = strings.Cut(strings.TrimRight(place, "/"), "/")
	s3.SecretKeyFile = s.absolute(s3.SecretKeyFile)
	c.need(s3.Bucket != "", "files", `name the bucket, as in "s3://bucket/prefix"`)
	c.add(auth.Secret{Env: s3.SecretKeyEnv, File: s3.SecretKeyFile}.Check("s3.secret_key"))
	if s3.Endpoint != "" {
		address, err := url.Parse(s3.Endpoint)
		isWeb := err == nil && (address.Scheme == "https" || address.Scheme == "http") && address.Host != "" && address.User == nil
		c.need(isWeb, "s3.endpoint", `write an address such as "https://s3.example.com"`)
	}
}
