package worker

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/queue"
)

// errFolder is wrapped by errors of this machine's disk, as opposed to Redis's.
var errFolder = errors.New("the step's folders")

// desk is a lane's input and output folders. They are reused, so that a batch's rows do not each download its
// files, but renamed for each step, so that nothing an earlier step left running can write to them by name.
type desk struct {
	dir   string
	steps int
	// laid has the input files as they were written, by id.
	laid map[string]fs.FileInfo
}

func (d *desk) input() string  { return filepath.Join(d.dir, "input") }
func (d *desk) output() string { return filepath.Join(d.dir, "output") }

// prepare makes the folders hold exactly these files.
func (d *desk) prepare(ctx context.Context, q *queue.Queue, runner *program.Runner, input, output []queue.File) error {
	base, err := runner.Dir()
	if err != nil {
		return onDisk(err)
	}
	d.steps++
	next := filepath.Join(base, strconv.Itoa(d.steps))
	if d.dir == "" || os.Rename(d.dir, next) != nil || d.clear(next, input) != nil {
		_ = os.RemoveAll(d.dir) // whatever remains goes with the runner's folder
		_ = os.RemoveAll(next)
		d.steps++
		next, d.laid = filepath.Join(base, strconv.Itoa(d.steps)), map[string]fs.FileInfo{}
		if err := errors.Join(os.MkdirAll(filepath.Join(next, "input"), 0o700), os.MkdirAll(filepath.Join(next, "output"), 0o700)); err != nil {
			return onDisk(err)
		}
	}
	d.dir = next
	for _, file := range input {
		if d.laid[file.ID] == nil {
			if d.laid[file.ID], err = lay(ctx, q, d.input(), file); err != nil {
				return err
			}
		}
	}
	for _, file := range output {
		if _, err := lay(ctx, q, d.output(), file); err != nil {
			return err
		}
	}
	return nil
}

// clear empties the folders in dir, but for wanted input files that are as they were written.
func (d *desk) clear(dir string, wanted []queue.File) error {
	kept := map[string]fs.FileInfo{}
	for _, name := range []string{"input", "output"} {
		folder := filepath.Join(dir, name)
		if info, err := os.Lstat(folder); err != nil || !info.IsDir() || info.Mode().Perm()&0o700 != 0o700 {
			return errFolder // never follow a link that a step put in its place
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			i := slices.IndexFunc(wanted, func(file queue.File) bool { return name == "input" && file.Name == entry.Name() })
			if info, err := entry.Info(); i >= 0 && err == nil && unchanged(d.laid[wanted[i].ID], info) {
				kept[wanted[i].ID] = info
			} else if err := os.RemoveAll(filepath.Join(folder, entry.Name())); err != nil {
				return err
			}
		}
	}
	d.laid = kept
	return nil
}

func unchanged(was, is fs.FileInfo) bool {
	return was != nil && was.Size() == is.Size() && was.Mode() == is.Mode() && was.ModTime().Equal(is.ModTime())
}

// lay writes a stored file into a folder. It is dated a little earlier, so that any write by a step shows.
func lay(ctx context.Context, q *queue.Queue, folder string, file queue.File) (fs.FileInfo, error) {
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
	if err := errors.Join(q.Load(ctx, file, out), out.Close(), os.Chtimes(path, time.Time{}, time.Now().Add(-3*time.Second))); err != nil {
		return nil, onDiskOrRedis(err)
	}
	info, err := os.Lstat(path)
	return info, onDiskOrRedis(err)
}

func onDisk(err error) error { return fmt.Errorf("%w: %w", errFolder, err) }

func onDiskOrRedis(err error) error {
	if _, local := errors.AsType[*fs.PathError](err); local {
		return onDisk(err)
	}
	return err
}
