package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/sheet"
)

// saveJob writes a job's files under dir, for `job --save`. It overwrites nothing.
func saveJob(ctx context.Context, f engine.Flow, j *engine.Job, dir string) error {
	_, output := j.Progress.Output()
	err := saveFiles(ctx, f.Queue, filepath.Join(dir, "input"), j.Files)
	if batch := j.Progress.Batch; err == nil && batch != nil && batch.Sheet != nil {
		var returned sheet.File
		var rowFiles []queue.File
		returned, rowFiles, err = engine.Results(ctx, f.Queue, j.ID, string(j.State), &notice.Batch{Sheet: batch.Sheet, Layout: batch.Layout}, f.Settings.Language)
		if output = append(output, rowFiles...); err == nil {
			err = create(dir, returned.Name, func(w io.Writer) error { _, err := w.Write(returned.Data); return err })
		}
	}
	if err != nil {
		return err
	}
	return saveFiles(ctx, f.Queue, filepath.Join(dir, "output"), output)
}

func saveFiles(ctx context.Context, q *queue.Queue, dir string, files []queue.File) error {
	for _, file := range files {
		if err := create(dir, file.Name, func(w io.Writer) error { return q.Load(ctx, file, w) }); err != nil {
			return err
		}
	}
	return nil
}

func create(dir, name string, write func(io.Writer) error) error {
	local, err := filepath.Localize(name)
	if err != nil {
		return fmt.Errorf("%q cannot be a file name on this machine", name)
	}
	path := filepath.Join(dir, local)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}
