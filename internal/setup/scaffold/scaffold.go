// Package scaffold sets up a robot's folder: settings, a starter process, and the files that keep the stages running.
// It never overwrites a file.
package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

const settingsFile = "mailrun.toml"

// Options are the operator's choices. An empty one takes its default.
type Options struct {
	Dir      string
	Provider string // "imap", "graph", "microsoft365" or "google"
	Language string // of the people: "en" or "ja"
	Lang     string // of the starter: "sh", "python", "powershell", "bat" or "go"
}

// Result says what was done, and what is left to the operator.
type Result struct {
	Dir       string
	Files     []File
	NextSteps string
}

// A File is one of the robot's, named from its folder.
type File struct {
	Name string
	Kept bool // it was there already

	content []byte
	mode    fs.FileMode
}

// Write makes the files that are missing. In a folder that has settings, it makes only those under deploy.
func Write(options Options, machine Machine) (*Result, error) {
	r, err := newRobot(options, machine)
	if err != nil {
		return nil, err
	}
	files, err := r.files()
	if err != nil {
		return nil, err
	}
	for i := range files {
		if files[i].Kept, err = create(r.Dir, files[i]); err != nil {
			return nil, fmt.Errorf("%w; name a folder that this user may write to", err)
		}
	}
	if !slices.ContainsFunc(files, func(f File) bool { return !f.Kept }) {
		return nil, fmt.Errorf("%s exists already, and init overwrites nothing; name another folder, or remove %s to have only that written afresh",
			r.Config, filepath.Join(r.Dir, "deploy"))
	}
	steps, err := r.render("next-steps.txt", "")
	return &Result{r.Dir, files, string(steps)}, err
}

// robot is what the templates are filled in from.
type robot struct {
	Options
	Machine
	Config string
	// Fresh is false if the folder has settings already.
	Fresh bool
	// Alone says that the folder held nothing else, so that all of it can be handed to the services' user.
	Alone bool
}

func newRobot(options Options, machine Machine) (*robot, error) {
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	if strings.ContainsFunc(dir+machine.Program, unicode.IsControl) {
		return nil, fmt.Errorf("no timer can name a path with a line break or a tab in it; rename %q or %q", dir, machine.Program)
	}
	r := &robot{Options: options, Machine: machine, Config: filepath.Join(dir, settingsFile)}
	r.Dir = dir
	r.Provider = cmp.Or(r.Provider, "imap")
	r.Language = cmp.Or(r.Language, "en")
	if r.Lang == "" && r.Windows {
		r.Lang = "powershell"
	}
	r.Lang = cmp.Or(r.Lang, "sh")
	_, err = os.Lstat(r.Config)
	others, _ := os.ReadDir(dir)
	r.Fresh = err != nil
	r.Alone = len(others) == 0
	return r, nil
}

// AtMicrosoft reports whether the mailbox is in Exchange Online, by either way of reaching it.
func (r *robot) AtMicrosoft() bool { return r.Provider == "graph" || r.Provider == "microsoft365" }

// Secret is the file that the provider's login needs.
func (r *robot) Secret() string {
	return map[string]string{"imap": "password", "graph": "client-secret", "microsoft365": "client-secret", "google": "service-account.json"}[r.Provider]
}

// SecretPaths are the files in which the providers' pages keep the mailbox's secrets.
func (r *robot) SecretPaths() (paths []string) {
	for _, name := range []string{"password", "app-password", "client-secret", "certificate.pem", "refresh-token", "service-account.json"} {
		paths = append(paths, filepath.Join(r.Dir, name))
	}
	return paths
}

// SearchPath is PATH for steps that a timer starts. It has mailrun's folder, for `mailrun notify`.
func (r *robot) SearchPath() string {
	folders := []string{"/usr/local/bin", "/usr/bin", "/bin"}
	if own := filepath.Dir(r.Program); !slices.Contains(folders, own) && !strings.ContainsAny(own, `:"`) {
		folders = append(folders, own)
	}
	return strings.Join(folders, ":")
}

// Starter is the starter process's source file.
func (r *robot) Starter() string {
	return "order." + map[string]string{"sh": "sh", "python": "py", "powershell": "ps1", "bat": "bat", "go": "go"}[r.Lang]
}

// create writes a file unless something of its name is there, even a link to nowhere.
func create(dir string, file File) (kept bool, err error) {
	path := filepath.Join(dir, file.Name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return false, err
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, file.mode)
	if errors.Is(err, fs.ErrExist) {
		return true, nil
	}
	if err != nil {
		return false, err
	}
	_, err = out.Write(file.content)
	if err = errors.Join(err, out.Close()); err != nil {
		_ = os.Remove(path) // or the next run would keep half a file
	}
	return false, err
}
