package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/mailrun/mailrun/internal/records"
	"github.com/mailrun/mailrun/internal/settings"
)

// saveJob writes a job's files under dir, for `job --save`, and with records the evidence too. It overwrites nothing.
func saveJob(ctx context.Context, s *settings.Settings, r *records.Reader, record *records.Record, dir string) error {
	folder := func(name string, write func(io.Writer) error) error { return create(dir, name, write) }
	if s.Records == nil {
		return r.WriteFiles(ctx, folder, record)
	}
	if record.Incomplete != nil {
		if err := r.WriteFiles(ctx, folder, record); err != nil {
			return err
		}
		return fmt.Errorf("its files were saved, but not its record: %w", record.Incomplete)
	}
	return r.WriteEvidence(ctx, folder, record)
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
	if err := errors.Join(write(file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path)) // A part of a file must not pass for the whole.
	}
	return nil
}
