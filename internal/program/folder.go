package program

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// folder is named before it is made, so that the guard knows of it first and no kill can leave it behind.
type folder struct {
	path string
	made fs.FileInfo
}

// Dir returns a private temporary folder, which lasts until Close or the worker's death. It is the same one each
// time, unless something such as a cleaner of old files has removed it.
func (r *Runner) Dir() (string, error) {
	if r.folder.made != nil {
		if r.folder.intact() {
			return r.folder.path, nil
		}
		r.Close() // others have seen its name by now, so take a new one
	}
	if err := r.ensureGuard(); err != nil {
		return "", err
	}
	if err := r.folder.make(); err != nil {
		return "", fmt.Errorf("cannot make a temporary folder: %w; free some space or set TMPDIR", err)
	}
	return r.folder.path, nil
}

func (f *folder) name() string {
	if f.path == "" {
		f.path = filepath.Join(os.TempDir(), "mailrun-"+rand.Text())
		if abs, err := filepath.Abs(f.path); err == nil {
			f.path = abs
		}
	}
	return f.path
}

func (f *folder) make() (err error) {
	if err = os.Mkdir(f.name(), 0o700); err == nil {
		f.made, err = os.Lstat(f.path)
	}
	return err
}

func (f *folder) intact() bool {
	now, err := os.Lstat(f.path)
	return err == nil && os.SameFile(now, f.made) && now.Mode() == f.made.Mode()
}

// remove does what it can. The guard deals with what a step made read-only.
func (f *folder) remove() {
	if f.made != nil {
		_ = os.RemoveAll(f.path)
	}
}
