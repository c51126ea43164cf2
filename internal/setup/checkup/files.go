package checkup

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/notice/render"
	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/settings"
)

// certificateWarning is how long before its end a certificate is pointed out.
const certificateWarning = 30 * 24 * time.Hour

// certificates warns of those that will soon expire. One that cannot be used shows when its server is tried.
func certificates(s *settings.Settings) []Finding {
	r := report{topic: "secrets"}
	seen := map[string]bool{"": true}
	for _, oauth := range logins(s) {
		if seen[oauth.CertificateFile] {
			continue
		}
		seen[oauth.CertificateFile] = true
		if pair, err := oauth.Certificate(); err == nil && time.Until(pair.Leaf.NotAfter) < certificateWarning {
			r.add(Warning, "%s expires on %s, and the robot stops with it; make a new one, and upload it to the application",
				oauth.CertificateFile, pair.Leaf.NotAfter.Format(time.DateOnly))
		}
	}
	return r.findings
}

// logins lists the OAuth tables that the mailboxes sign in with.
func logins(s *settings.Settings) []*auth.OAuth {
	var tables []*auth.OAuth
	for _, box := range s.Mailboxes {
		tables = append(tables, box.IMAP.OAuth, box.SMTP.OAuth)
		if box.Graph != nil {
			tables = append(tables, box.Graph.OAuth)
		}
	}
	return slices.DeleteFunc(tables, func(oauth *auth.OAuth) bool { return oauth == nil })
}

// secrets looks only at who may read them. One that is missing shows when its server is tried.
func secrets(s *settings.Settings) []Finding {
	if runtime.GOOS == "windows" { // a file's mode says nothing of its access list
		return nil
	}
	r := report{topic: "secrets"}
	for _, path := range secretFiles(s) {
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o004 != 0 {
			r.add(Warning, "%s holds a secret, and its mode lets every user read it; run chmod 600 on it", path)
		}
	}
	return r.findings
}

func secretFiles(s *settings.Settings) []string {
	paths := s.SecretFiles()
	for _, oauth := range logins(s) {
		if oauth.KeyFile != "" { // A certificate without its key is public.
			paths = slices.DeleteFunc(paths, func(path string) bool { return path == oauth.CertificateFile })
		}
	}
	if address, err := url.Parse(s.Redis.URL); err == nil {
		if _, given := address.User.Password(); given || address.Query().Has("password") {
			paths = append(paths, s.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func templates(s *settings.Settings) []Finding {
	if s.Templates == "" {
		return nil
	}
	r := report{topic: "templates"}
	writer, err := render.New(s)
	if err == nil {
		err = writer.Check()
	}
	if err != nil {
		r.fail(err)
	}
	return r.orOK("every notice can be written with %s", s.Templates)
}

func programs(s *settings.Settings) []Finding {
	r := report{topic: "programs"}
	for _, p := range s.Processes {
		for _, step := range p.Steps {
			where := fmt.Sprintf("process %q", p.Name)
			if len(p.Steps) > 1 {
				where += fmt.Sprintf(", step %q", step.Name)
			}
			if step.Function != "" {
				r.add(Note, "%s: the Go function %q is run by the worker program that has it, not by mailrun work", where, step.Function)
			}
			r.command(where, step.Command, s.Dir)
		}
	}
	r.command("alert_command", s.AlertCommand, s.Dir)
	return r.findings
}

func (r *report) command(where string, command []string, dir string) {
	if command == nil {
		return
	}
	path, err := program.Find(command[0], dir)
	if err != nil {
		r.add(Problem, "%s: %v", where, err)
	} else if script := missingScript(command, dir); script != "" {
		r.add(Problem, "%s: %s does not exist; create it or correct the command", where, script)
	} else {
		r.add(OK, "%s: %s", where, path)
	}
}

// missingScript finds the file that is not there in a command such as ["python3", "book.py"].
func missingScript(command []string, dir string) string {
	i := slices.IndexFunc(command[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if file := slices.Index(command, "-File"); file > 0 && file+1 < len(command) { // PowerShell's other options take values
		i = file
	} else if i > 0 { // it may be the value of an option, as in -m or -c
		return ""
	}
	interpreter := strings.TrimRight(strings.TrimSuffix(strings.ToLower(filepath.Base(command[0])), ".exe"), "0123456789.")
	if i < 0 || !slices.Contains([]string{"sh", "bash", "python", "py", "ruby", "perl", "php", "node", "pwsh", "powershell"}, interpreter) {
		return ""
	}
	script := command[i+1]
	if !filepath.IsAbs(script) {
		script = filepath.Join(dir, script)
	}
	if _, err := os.Stat(script); filepath.Ext(script) == "" || !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return script
}
