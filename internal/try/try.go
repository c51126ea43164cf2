// Package try plays a scenario, or a saved mail, through someone's own settings and steps in a sandbox. It writes the
// conversation, and checks what the scenario expects. docs/reference/trying.md describes the file.
package try

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"

	"github.com/mailrun/mailrun/internal/demo/mailpage"
	"github.com/mailrun/mailrun/internal/settings"
)

// ErrUnmet means that a scenario did not go as it expects. What happened instead has been written out.
var ErrUnmet = errors.New("a scenario failed")

// Options say what to try the files on.
type Options struct {
	Settings *settings.Settings
	// Program is the mailrun binary, for the commands that a scenario runs.
	Program string
	Out     io.Writer
	// Quiet leaves out the conversations of scenarios that pass.
	Quiet bool
	// Save, if set, is a folder for every mail of the conversations.
	Save string
}

// Run plays each file in a sandbox of its own. A folder stands for the scenarios and saved mails in it.
// If any file is wrong, nothing is played, and the error is a *settings.Error.
func Run(ctx context.Context, options Options, paths []string) error {
	scenarios, err := readAll(options.Settings, paths)
	if err != nil {
		return err
	}
	failed := 0
	for _, sc := range scenarios {
		err := runOne(ctx, options, sc)
		if errors.Is(err, ErrUnmet) {
			failed++
		} else if err != nil {
			return fmt.Errorf("%s: %w", sc.path, err)
		}
	}
	if len(scenarios) > 1 {
		fmt.Fprintf(options.Out, "%d passed, %d failed\n", len(scenarios)-failed, failed)
	}
	if failed > 0 {
		return ErrUnmet
	}
	return nil
}

func runOne(ctx context.Context, options Options, sc *scenario) error {
	t, err := begin(ctx, options, sc)
	if err != nil {
		return err
	}
	defer t.Close()
	return t.play(ctx)
}

// Serve stays up with the console and the mail page on listener, until ctx ends. If path names a scenario, that is
// played first, and its stubs and clock stay.
func Serve(ctx context.Context, options Options, path string, listener net.Listener) (err error) {
	defer listener.Close()
	sc := &scenario{}
	if path != "" {
		if sc, err = read(options.Settings, path); err != nil {
			return err
		}
	}
	t, err := begin(ctx, options, sc)
	if err != nil {
		return err
	}
	defer t.Close()
	if path != "" {
		if err := t.play(ctx); err != nil && !errors.Is(err, ErrUnmet) {
			return err
		}
	}
	fmt.Fprintf(options.Out, "%s is up on embedded servers, until you press Ctrl-C. Steps that are not stubbed really run.\n\n", options.Settings.Path)
	return mailpage.Serve(ctx, options.Out, listener, t.Sandbox, mailpage.Options{Samples: samples(t.Settings)})
}

func readAll(s *settings.Settings, paths []string) (scenarios []*scenario, err error) {
	var wrong []error
	for _, path := range paths {
		files := filesAt(s, path)
		if len(files) == 0 {
			wrong = append(wrong, &settings.Error{Problems: []string{path + ": this folder has no scenario (.toml) and no saved mail (.eml)"}})
		}
		for _, file := range files {
			sc, err := read(s, file)
			scenarios = append(scenarios, sc)
			wrong = append(wrong, err)
		}
	}
	return scenarios, errors.Join(wrong...)
}

// filesAt returns the scenarios and saved mails in a folder. Anything else stands for itself.
func filesAt(s *settings.Settings, path string) (files []string) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}
	}
	entries, _ := os.ReadDir(path) // one that cannot be read has no files
	for _, entry := range entries {
		file := filepath.Join(path, entry.Name())
		absolute, _ := filepath.Abs(file)
		if absolute != s.Path && (isScenario(file) || hasExtension(file, ".eml")) {
			files = append(files, file)
		}
	}
	return files
}
