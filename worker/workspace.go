package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/queue"
)

// errFolder is wrapped by errors of this machine's disk, as opposed to Redis's.
var errFolder = errors.New("the step's folders")

// The folders of a workspace.
const (
	inputFolder  = "input"
	outputFolder = "output"
	valuesFolder = "values"
)

var workspaceFolders = []string{inputFolder, outputFolder, valuesFolder}

// A workspace holds the folders that a step is given. They are reused, so that a batch's rows do not each download
// its files. They are renamed for each step, so that nothing an earlier step left running can write to them by name.
type workspace struct {
	dir string
	// names counts the names that dir has had.
	names int
	// written has the input files as they were when written, by id.
	written map[string]fs.FileInfo
	// emptied has the folders as they were when last found empty, by name.
	emptied map[string]fs.FileInfo
	// hasRows is set once the results of a batch have been written beside the folders, which are then not reused.
	hasRows bool
}

func (w *workspace) path(folder string) string { return filepath.Join(w.dir, folder) }

// prepare makes the folders hold exactly these files.
func (w *workspace) prepare(ctx context.Context, q *queue.Queue, runner *program.Runner, input, output []queue.File) error {
	base, err := runner.Dir()
	if err != nil {
		return onDisk(err)
	}
	if !w.reuse(base, input) {
		if err := w.create(base); err != nil {
			return onDisk(err)
		}
	}
	for _, file := range input {
		if w.written[file.ID] != nil {
			continue
		}
		info, err := download(ctx, q, w.path(inputFolder), file)
		if err != nil {
			return err
		}
		w.written[file.ID] = info
	}
	for _, file := range output {
		if _, err := download(ctx, q, w.path(outputFolder), file); err != nil {
			return err
		}
	}
	return nil
}

func (w *workspace) nextName(base string) string {
	w.names++
	return filepath.Join(base, strconv.Itoa(w.names))
}

// reuse renames and empties the last step's folders, and reports whether that worked.
func (w *workspace) reuse(base string, input []queue.File) bool {
	next := w.nextName(base)
	if w.dir == "" || w.hasRows || syscall.Rename(w.dir, next) != nil { // os.Rename would first look whether next exists.
		return false
	}
	w.dir = next
	return w.clear(input) == nil
}

func (w *workspace) create(base string) error {
	_ = os.RemoveAll(w.dir) // Whatever remains goes with the runner's folder.
	w.dir = w.nextName(base)
	w.written = map[string]fs.FileInfo{}
	w.emptied = map[string]fs.FileInfo{}
	w.hasRows = false
	for _, folder := range workspaceFolders {
		if err := os.MkdirAll(w.path(folder), 0o700); err != nil {
			return err
		}
	}
	return nil
}

// clear empties the folders, but for wanted input files that are as they were written.
func (w *workspace) clear(wanted []queue.File) error {
	kept := map[string]fs.FileInfo{}
	for _, folder := range workspaceFolders {
		path := w.path(folder)
		entries, err := w.list(folder)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			i := slices.IndexFunc(wanted, func(file queue.File) bool { return folder == inputFolder && file.Name == entry.Name() })
			if i >= 0 && unchanged(w.written[wanted[i].ID], entry) {
				kept[wanted[i].ID] = w.written[wanted[i].ID]
			} else if err := os.RemoveAll(filepath.Join(path, entry.Name())); err != nil {
				return err
			}
		}
	}
	w.written = kept
	return nil
}

// list reads one of the folders, unless its date shows that it is still empty, as most are.
func (w *workspace) list(folder string) ([]fs.DirEntry, error) {
	path := w.path(folder)
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() || info.Mode().Perm()&0o700 != 0o700 {
		return nil, errFolder // A link that a step put in the folder's place is never followed.
	}
	if w.isAsEmptied(folder, info) {
		return nil, nil
	}
	delete(w.emptied, folder)
	entries, err := os.ReadDir(path)
	if err != nil || len(entries) > 0 || runtime.GOOS == "windows" { // Some of its file systems never date a folder anew.
		return entries, err
	}
	return w.markEmpty(folder)
}

// isStillEmpty reports whether a folder's date shows that nothing has been put in it.
func (w *workspace) isStillEmpty(folder string) bool {
	info, err := os.Lstat(w.path(folder))
	return err == nil && w.isAsEmptied(folder, info)
}

func (w *workspace) isAsEmptied(folder string, is fs.FileInfo) bool {
	was := w.emptied[folder]
	return was != nil && os.SameFile(was, is) && was.ModTime().Equal(is.ModTime())
}

// markEmpty dates a folder that was just found empty. It returns whatever has been put there meanwhile.
func (w *workspace) markEmpty(folder string) ([]fs.DirEntry, error) {
	path := w.path(folder)
	// Each folder gets a date of its own, since `cp -a` gives one folder the date of another.
	place := 1 + slices.Index(workspaceFolders, folder)
	dated, err := backdate(path, time.Duration(place)*time.Minute)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(path)
	if err == nil && len(entries) == 0 {
		w.emptied[folder] = dated
	}
	return entries, err
}

// backdate dates a file or folder a little earlier than now, so that any write by a step shows.
func backdate(path string, by time.Duration) (fs.FileInfo, error) {
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-by)); err != nil {
		return nil, err
	}
	return os.Lstat(path)
}

func unchanged(was fs.FileInfo, entry fs.DirEntry) bool {
	is, err := entry.Info()
	return was != nil && err == nil && was.Size() == is.Size() && was.Mode() == is.Mode() && was.ModTime().Equal(is.ModTime())
}

// download writes a stored file into a folder.
func download(ctx context.Context, q *queue.Queue, folder string, file queue.File) (fs.FileInfo, error) {
	name, err := filepath.Localize(file.Name)
	if err != nil {
		return nil, onDisk(fmt.Errorf("%q cannot be a file name on this machine", file.Name))
	}
	path := filepath.Join(folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, onDisk(err)
	}
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, onDisk(err)
	}
	if err := errors.Join(q.Load(ctx, file, out), out.Close()); err != nil {
		return nil, onDiskOrRedis(err)
	}
	info, err := backdate(path, 3*time.Second)
	return info, onDiskOrRedis(err)
}

func onDisk(err error) error { return fmt.Errorf("%w: %w", errFolder, err) }

func onDiskOrRedis(err error) error {
	if _, local := errors.AsType[*fs.PathError](err); local {
		return onDisk(err)
	}
	return err
}
