package program

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

var errNoProgram = errors.New(`the command is empty; name a program, as in command = ["./step.sh"]`)

// Find returns the file that Run would start: a name with a separator is taken from dir, any other from PATH.
// If it could not start, the error gives the fix.
func Find(name, dir string) (string, error) {
	if name == "" {
		return "", errNoProgram
	}
	path, err := resolve(name, dir)
	if err != nil {
		return "", whyNotFound(name, dir, err)
	}
	if runtime.GOOS == "windows" {
		err = checkExtension(path)
	} else {
		err = checkScript(path)
	}
	if err != nil {
		return "", err
	}
	return path, nil
}

func resolve(name, dir string) (string, error) {
	if filepath.Base(name) == name {
		return exec.LookPath(name)
	}
	return exec.LookPath(within(dir, name))
}

// locate is resolve for a program that is about to be started, which shows by itself whether the file is there.
// Windows may still have to add an extension.
func locate(name, dir string) (string, error) {
	if runtime.GOOS == "windows" || filepath.Base(name) == name {
		return resolve(name, dir)
	}
	return within(dir, name), nil
}

func within(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	return filepath.Join(dir, name)
}

// whyNotStarted improves on the system's error, which for a bad #! line is "no such file or directory".
func whyNotStarted(c Command, err error) error {
	if _, why := Find(c.Args[0], c.Dir); why != nil {
		return why
	}
	return fmt.Errorf("cannot start %s: %w", c.Args[0], err)
}

func whyNotFound(name, dir string, err error) error {
	path := within(dir, name)
	bare := filepath.Base(name) == name
	info, statErr := os.Stat(path)
	switch {
	case bare && statErr == nil && !info.IsDir():
		return fmt.Errorf("%s is not on PATH; for the file beside the settings, write %q", name, "./"+name)
	case statErr != nil && strings.Contains(name, " ") && !filepath.IsAbs(name):
		return fmt.Errorf(`%q is not a program; there is no shell, so give each argument apart, as in ["python3", "step.py"]`, name)
	case bare:
		return fmt.Errorf("%s is not on PATH; install it or give its full path", name)
	case errors.Is(statErr, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist; create it or correct the command", path)
	case statErr != nil:
		return fmt.Errorf("%w; let the worker's user read its folder", statErr)
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name the program in it", path)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s is not executable; run chmod +x on it", path)
	}
	return fmt.Errorf("%s cannot be run: %w; put its interpreter first in the command", path, err)
}

// checkExtension refuses the scripts that Windows opens on a double click, but cannot start as programs.
func checkExtension(path string) error {
	interpreters := map[string]string{
		".ps1": `"powershell", "-NoProfile", "-File"`, ".py": `"py"`, ".vbs": `"cscript", "//nologo"`, ".js": `"node"`, ".sh": `"sh"`,
	}
	if interpreter, found := interpreters[strings.ToLower(filepath.Ext(path))]; found {
		return fmt.Errorf("%s is a script; put its interpreter first, as in [%s, %q]", path, interpreter, filepath.Base(path))
	}
	return nil
}

func checkScript(path string) error {
	start := firstBytes(path)
	line, _, _ := strings.Cut(string(start), "\n")
	switch {
	case start == nil || bytes.IndexByte(start, 0) >= 0 && !strings.HasPrefix(line, "#!"):
		return nil // a binary, which need not be readable
	case strings.HasPrefix(line, "\uFEFF#!"):
		return fmt.Errorf("%s starts with a byte-order mark; save it as UTF-8 without one", path)
	case !strings.HasPrefix(line, "#!") || strings.TrimSpace(line[2:]) == "":
		return fmt.Errorf("%s has no #! line; start it with one, such as #!/bin/sh", path)
	case strings.HasSuffix(line, "\r"):
		return fmt.Errorf("%s has Windows line endings (CRLF) in its #! line; save it with LF", path)
	}
	if name := missingInterpreter(strings.Fields(line[2:])); name != "" {
		return fmt.Errorf("%s needs %s, which cannot be found; install it or correct the #! line", path, name)
	}
	return nil
}

// firstBytes returns as much as Linux reads of a #! line, or nil for an unreadable file.
func firstBytes(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 256))
	return start
}

func missingInterpreter(words []string) string {
	if _, err := exec.LookPath(words[0]); err != nil && filepath.IsAbs(words[0]) {
		return words[0]
	}
	if filepath.Base(words[0]) == "env" && len(words) == 2 && !strings.HasPrefix(words[1], "-") {
		if _, err := exec.LookPath(words[1]); err != nil {
			return words[1]
		}
	}
	return ""
}
