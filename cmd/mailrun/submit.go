package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/unzip"
	"github.com/mailrun/mailrun/internal/settings"
)

type submitCmd struct {
	Process string   `arg:"" help:"The process to start."`
	From    string   `required:"" placeholder:"ADDR" help:"The requester, who gets the notices."`
	Set     []string `sep:"none" placeholder:"NAME=VALUE" help:"A parameter. May be repeated."`
	Attach  []string `sep:"none" placeholder:"FILE" help:"A file for the job. May be repeated."`
	Subject string   `help:"The job's subject. Default: the process's name."`
	Text    string   `help:"Words for steps and approvers to read. No values are taken from them."`
	Quiet   bool     `help:"Send the requester no notices."`
	Once    *string  `placeholder:"KEY" help:"A second call with this key prints the same id, and starts nothing."`
}

func (c *submitCmd) Run(a *app) error {
	return a.withEngine(func(e engine.Engine) error {
		request, err := c.request(a, e)
		if err != nil {
			return err
		}
		j, created, err := e.Submit(a.ctx, operator(), request)
		if errors.Is(err, engine.ErrOnceUsed) {
			return fmt.Errorf("--once %s: %w", request.Once, err)
		}
		if err != nil {
			return err
		}
		// A job that was rejected later on, by an approver say, did start, and a second call says what the first did.
		if j.State == queue.Rejected && (created || j.Version == 1) {
			return fmt.Errorf("job %s was rejected: %s", j.ID, j.Reason)
		}
		a.printf("%s\n", j.ID)
		return nil
	})
}

func (c *submitCmd) request(a *app, e engine.Engine) (r engine.Request, err error) {
	if !people.IsAddress(c.From) {
		return r, usage("--from %s: give a bare address", c.From)
	}
	subject := cmp.Or(strings.Join(strings.Fields(c.Subject), " "), c.Process)
	r = engine.Request{From: strings.ToLower(c.From), Subject: subject, Text: c.Text, Quiet: c.Quiet}
	if !utf8.ValidString(r.Subject + r.Text) {
		return r, usage("--subject and --text must be in UTF-8")
	}
	if c.Once != nil {
		r.Once = *c.Once
		if strings.TrimSpace(r.Once) == "" { // A script's unset variable would otherwise guard nothing.
			return r, usage("--once: the key is empty")
		}
	}
	given, err := pairs(c.Set)
	if err != nil {
		return r, err
	}
	if r.Process, err = named(e.Settings, c.Process); err != nil {
		return r, err
	}
	r.Mailbox = e.Settings.Mailbox(r.Process.Mailbox).Key()
	if r.Files, err = attachments(a, e, c.Attach, "mail_mb", e.Settings.Limits.MailMB); err != nil {
		return r, err
	}
	if r.Checked, err = engine.Check(a.ctx, e.Settings, r.Process, given, r.Files); err == nil && len(r.Problems) > 0 {
		err = usage("%s", r.Reason("en"))
	}
	return r, err
}

// attachments reads the files of --attach, within the limit that key names.
func attachments(a *app, e engine.Engine, paths []string, key string, limit settings.Count) ([]engine.Attachment, error) {
	files := make([]unzip.File, len(paths))
	left := limit.MB()
	for i, path := range paths {
		data, err := readFile(path, left+1)
		if err != nil {
			return nil, usage("--attach: %w", err)
		}
		left -= int64(len(data))
		if left < 0 {
			return nil, usage("--attach: the files are over limits.%s (%d MB)", key, limit)
		}
		files[i] = unzip.File{Name: filepath.Base(path), Data: data}
	}
	attached, err := e.Attach(a.ctx, files)
	if errors.Is(err, queue.ErrFull) {
		return nil, errors.New("storing the files would take Redis past 80% of its maxmemory")
	}
	return attached, err
}

func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}
