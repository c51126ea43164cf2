package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

type submitCmd struct {
	Process string   `arg:"" help:"The process to start."`
	From    string   `required:"" placeholder:"ADDR" help:"The requester, who gets the notices."`
	Set     []string `sep:"none" placeholder:"NAME=VALUE" help:"A parameter. May be repeated."`
	Attach  []string `sep:"none" placeholder:"FILE" help:"A file for the job. May be repeated."`
}

func (c *submitCmd) Run(a *app) error {
	return a.withFlow(func(f engine.Flow) error {
		request, err := c.request(a, f)
		if err != nil {
			return err
		}
		j, _, err := f.Submit(a.ctx, operator(), request)
		if err != nil {
			return err
		}
		if j.State == queue.Rejected {
			return fmt.Errorf("job %s was rejected: %s", j.ID, j.Reason)
		}
		a.printf("%s\n", j.ID)
		return nil
	})
}

func (c *submitCmd) request(a *app, f engine.Flow) (r engine.Request, err error) {
	if !settings.IsAddress(c.From) {
		return r, usage("--from %s: give a bare address", c.From)
	}
	r = engine.Request{ID: engine.NewID(), From: strings.ToLower(c.From), Subject: c.Process}
	given, err := pairs(c.Set)
	if err != nil {
		return r, err
	}
	if r.Process, err = named(f.Settings, c.Process); err != nil {
		return r, err
	}
	if r.Files, err = attachments(a, f, c.Attach, "mail_mb", f.Settings.Limits.MailMB); err != nil {
		return r, err
	}
	if r.Checked, err = engine.Check(f.Settings, r.Process, given, r.Files); err == nil && len(r.Problems) > 0 {
		err = usage("%s", r.Reason("en"))
	}
	return r, err
}

// attachments reads the files of --attach, within the limit that key names.
func attachments(a *app, f engine.Flow, paths []string, key string, limit settings.Count) ([]engine.Attachment, error) {
	files, names, left := make([]engine.Attachment, len(paths)), make([]string, len(paths)), limit.MB()
	for i, path := range paths {
		data, err := readFile(path, left+1)
		if err != nil {
			return nil, usage("--attach: %w", err)
		}
		if left -= int64(len(data)); left < 0 {
			return nil, usage("--attach: the files are over limits.%s (%d MB)", key, limit)
		}
		names[i] = filepath.Base(path)
		files[i] = engine.Attachment{Size: int64(len(data)), Open: func() (io.Reader, error) { return bytes.NewReader(data), nil }}
	}
	for i, name := range parse.SafeNames(names) {
		files[i].Name = name
	}
	room, limited, err := f.Queue.Room(a.ctx)
	if size := limit.MB() - left; limited && size > 0 && size > room {
		err = errors.New("storing the files would take Redis past 80% of its maxmemory")
	}
	return files, err
}

func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}
