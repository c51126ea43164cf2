package auth

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/mailrun/mailrun/internal/text/charset"
)

// ErrSettings marks an error that no retry will cure: a secret or CA file is missing or unreadable.
var ErrSettings = errors.New("wrong settings")

// settingsError is an ErrSettings that keeps its own words.
type settingsError struct{ error }

func (e settingsError) Unwrap() []error { return []error{e.error, ErrSettings} }

func wrongSettings(format string, args ...any) error {
	return settingsError{fmt.Errorf(format, args...)}
}

// A Secret says where a secret is kept: in an environment variable or in a file.
type Secret struct{ Env, File string }

// Read returns the secret, or "" if neither place is named. It looks afresh each time, so a
// replaced file takes effect without a restart.
func (s Secret) Read() (string, error) {
	switch {
	case s.Env != "":
		return readVariable(s.Env)
	case s.File != "":
		return readFile(s.File)
	}
	return "", nil
}

func (s Secret) named() bool { return s != Secret{} }

// Check refuses a secret that is kept in two places, or written where its variable's name belongs. key is its
// settings' name without _env or _file.
func (s Secret) Check(key string) error {
	if s.Env != "" && s.File != "" {
		return fmt.Errorf("%[1]s_env: cannot be used together with %[1]s_file; keep one", key)
	}
	// A value that is no variable's name may be the secret itself, so it is not repeated.
	if strings.ContainsFunc(s.Env, notInVariableName) && os.Getenv(s.Env) == "" {
		return fmt.Errorf("%s_env: must be the name of an environment variable (letters, digits and _), not the secret itself", key)
	}
	return nil
}

func notInVariableName(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
}

func readVariable(name string) (string, error) {
	value := os.Getenv(name)
	if value == "" {
		return "", wrongSettings("the environment variable %s is not set; set it, or name a file with the matching _file setting (cron and systemd do not pass on your shell's variables)", name)
	}
	return value, nil
}

func readFile(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", wrongSettings("cannot read a secret: %w; put the secret in that file and let this user read it", err)
	}
	// Notepad and PowerShell write a byte-order mark, the latter for UTF-16. Without one, the bytes stay as they are.
	text, _ := charset.Decode(encoding.Nop, data)
	// Editors add a line end. Spaces may belong to a password.
	value := strings.TrimRight(text, "\r\n")
	if value == "" {
		return "", wrongSettings("the file %s is empty; put the secret in it", path)
	}
	return value, nil
}
