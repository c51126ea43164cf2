package scaffold

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/settings"
)

func tokyo(t *testing.T) Machine {
	zone, err := time.LoadLocation("Asia/Tokyo")
	must(t, err)
	return Machine{
		Windows: runtime.GOOS == "windows", Program: "/usr/bin/mailrun", User: "mailrun",
		Zone: "Asia/Tokyo", Now: time.Now().In(zone).Add(-time.Minute).Truncate(time.Second),
	}
}

func write(t *testing.T, options Options, machine Machine) *Result {
	t.Helper()
	if options.Dir == "" {
		options.Dir = t.TempDir()
	}
	result, err := Write(options, machine)
	must(t, err)
	return result
}

func load(t *testing.T, dir string) *settings.Settings {
	t.Helper()
	s, err := settings.Load(filepath.Join(dir, settingsFile))
	must(t, err)
	return s
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(content)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEveryChoiceLoadsAsItIs(t *testing.T) {
	machine := tokyo(t)
	for _, provider := range []string{"imap", "graph", "microsoft365", "google"} {
		for _, language := range []string{"en", "ja"} {
			for _, lang := range []string{"", "sh", "python", "powershell", "go"} {
				machine.Windows = !machine.Windows
				s := load(t, write(t, Options{Provider: provider, Language: language, Lang: lang}, machine).Dir)
				got := fmt.Sprint(s.Zone, s.Mailboxes[0].Reading.Since.Equal(machine.Now), " ", s.Language, " ", s.Locale, " ", s.Processes[0].Charset, s.Processes[0].Subjects)
				want := map[string]string{"en": "Asia/Tokyo true en  utf-8[test order]", "ja": "Asia/Tokyo true ja ja shift_jis[テスト発注 test order]"}[language]
				if got != want {
					t.Errorf("%s, %s, %s: got %q, want %q", provider, language, lang, got, want)
				}
			}
		}
	}
}

func TestProviders(t *testing.T) {
	for provider, want := range map[string]struct{ servers, secret string }{
		"imap":         {"mail.example.com:993 mail.example.com:587 dmarc mx.example.com 0 18", "password"},
		"microsoft365": {"outlook.office365.com:993 smtp.office365.com:587 microsoft365  30 24", "client-secret"},
		"google":       {"imap.gmail.com:993 smtp.gmail.com:587 dmarc mx.google.com 20 17", "service-account.json"},
	} {
		result := write(t, Options{Provider: provider}, tokyo(t))
		s := load(t, result.Dir)
		got := fmt.Sprintln(s.IMAP.Addr(), s.SMTP.Addr(), s.Senders.Verify, s.Senders.AuthservID, s.SMTP.PerMinute, s.Limits.AttachMB)
		if got != want.servers+"\n" {
			t.Errorf("%s: got %q, want %q", provider, got, want.servers)
		}
		secret := s.SMTP.PasswordFile
		if oauth := s.SMTP.OAuth; oauth != nil {
			secret = oauth.ClientSecretFile + oauth.KeyFile
		}
		info, err := os.Stat(secret)
		must(t, err)
		if info.Name() != want.secret || info.Size() != 0 || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s: the secret's file is %s, with mode %s and %d bytes", provider, secret, info.Mode(), info.Size())
		}
		if !strings.Contains(result.NextSteps, want.secret) || !strings.Contains(result.NextSteps, "mailrun check") {
			t.Errorf("%s: the next steps are:\n%s", provider, result.NextSteps)
		}
	}
}

func TestTheProvidersPagesShowWhatIsWritten(t *testing.T) {
	for _, provider := range []string{"imap", "graph", "microsoft365", "google"} {
		page := read(t, "../../../docs/reference/providers", provider+".md")
		written := read(t, write(t, Options{Provider: provider}, tokyo(t)).Dir, settingsFile)
		_, written, _ = strings.Cut(written, `files = "records"`)
		written, _, _ = strings.Cut(written, "[[process]]")
		for line := range strings.SplitSeq(written, "\n") {
			if strings.Contains(line, " = ") && !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "since") && !strings.Contains(page, line) {
				t.Errorf("%s.md lacks: %s", provider, line)
			}
		}
	}
}

func TestNothingIsOverwritten(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "password"), []byte("mine"), 0o600))
	machine := tokyo(t)
	machine.Root = true
	first := write(t, Options{Dir: dir}, machine)
	if got := read(t, dir, "password"); got != "mine" || !first.Files[1].Kept || strings.Contains(first.NextSteps, "chown") {
		t.Errorf("the password is %q, the files are %v, and the next steps:\n%s", got, first.Files[1], first.NextSteps)
	}

	must(t, os.WriteFile(filepath.Join(dir, settingsFile), []byte("# mine"), 0o600))
	again := Options{Dir: dir, Provider: "google", Lang: "python"}
	if _, err := Write(again, machine); err == nil || !strings.Contains(err.Error(), "exists already") {
		t.Errorf("a second init: %v", err)
	}
	must(t, os.RemoveAll(filepath.Join(dir, "deploy")))
	for _, file := range write(t, again, machine).Files {
		if !strings.HasPrefix(file.Name, "deploy") {
			t.Errorf("beside settings that were there, it wrote %s", file.Name)
		}
	}
	if got := read(t, dir, settingsFile); got != "# mine" {
		t.Errorf("the settings are now %q", got)
	}
}

func TestAFolderThatCannotBeUsed(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o600))
	for dir, want := range map[string]string{file: "name a folder", file + "\n2": "line break"} {
		if _, err := Write(Options{Dir: dir}, tokyo(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", dir, err)
		}
	}
}

func TestZoneName(t *testing.T) {
	for _, c := range []struct {
		clock string
		names []string
		want  string
	}{
		{"Asia/Tokyo", []string{"", "/usr/share/zoneinfo/Asia/Tokyo"}, "Asia/Tokyo"},
		{"Asia/Tokyo", []string{"JST-9", "../usr/share/zoneinfo/posix/Asia/Tokyo"}, "Asia/Tokyo"},
		{"Europe/Berlin", []string{"/var/db/timezone/zoneinfo/Europe/Berlin"}, "Europe/Berlin"},
		{"Europe/London", []string{"Etc/UTC", "Europe/London"}, "Europe/London"},
		{"Asia/Tokyo", []string{"", "Local", "UTC"}, ""},
		{"UTC", []string{"", "", "UTC"}, "UTC"},
	} {
		zone, err := time.LoadLocation(c.clock)
		must(t, err)
		if got := zoneName(time.Date(2027, 1, 5, 9, 0, 0, 0, zone), c.names); got != c.want {
			t.Errorf("%s from %q: got %q, want %q", c.clock, c.names, got, c.want)
		}
	}
	machine := tokyo(t)
	machine.Zone = ""
	if s := load(t, write(t, Options{}, machine).Dir); s.Timezone != "" {
		t.Errorf("an unknown zone was written as %q", s.Timezone)
	}
}
