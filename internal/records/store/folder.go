package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
)

// A folder is a store on this machine's disk, or on a share.
type folder string

const (
	// unfinished is the subfolder in which a file is written before it gets its name.
	unfinished = "unfinished"
	// abandonedAfter is when an unfinished file is taken to be that of a run that was killed.
	abandonedAfter = time.Hour
)

func (f folder) path(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f folder) get(_ context.Context, name string) (io.ReadCloser, error) {
	file, err := os.Open(f.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, queue.ErrNotFound
	}
	return file, err
}

func (f folder) put(_ context.Context, name string, write func(io.Writer) error) error {
	path := f.path(name)
	if err := errors.Join(f.makeDir(f.path(unfinished)), f.makeDir(filepath.Dir(path))); err != nil {
		return err
	}
	f.removeAbandoned()
	file, err := os.CreateTemp(f.path(unfinished), "")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := write(file); err != nil {
		_ = file.Close()
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return syncDir(filepath.Dir(path))
}

func (f folder) remove(_ context.Context, name string) error {
	f.removeAbandoned()
	if err := os.Remove(f.path(name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (f folder) makeDir(dir string) error {
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return syncDir(string(f))
}

func (f folder) removeAbandoned() {
	entries, _ := os.ReadDir(f.path(unfinished)) // the next write tries again
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(f.path(unfinished), entry.Name()))
		}
	}
}

// syncDir makes a new name outlast a power cut, since Redis's copy is freed next. Windows has no such call.
func syncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	if err := dir.Sync(); !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	return nil // some network shares cannot
}
