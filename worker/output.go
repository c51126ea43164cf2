package worker

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

const outputFiles = 1000

// collect stores the output folder's regular files. Those of carried that are unchanged are not uploaded again.
func (d *desk) collect(ctx context.Context, q *queue.Queue, carried []queue.File, limit settings.Count) (files, uploaded []queue.File, err error) {
	found, err := d.list(limit)
	if err != nil {
		return nil, nil, onDisk(err)
	}
	for _, file := range found {
		stored, err := store(ctx, q, filepath.Join(d.output(), filepath.FromSlash(file.Name)), file, carried)
		if err != nil {
			return nil, nil, onDiskOrRedis(err)
		}
		if files = append(files, stored); !slices.Contains(carried, stored) {
			uploaded = append(uploaded, stored)
		}
	}
	return files, uploaded, nil
}

// list names the output's regular files, with / between folders. Links are not followed.
func (d *desk) list(limit settings.Count) (files []queue.File, err error) {
	var total int64
	err = filepath.WalkDir(d.output(), func(path string, entry fs.DirEntry, err error) error {
		if path == d.output() && errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		files = append(files, queue.File{Name: strings.TrimPrefix(filepath.ToSlash(path[len(d.output()):]), "/"), Size: info.Size()})
		if total += info.Size(); total > limit.MB() || len(files) > outputFiles {
			return fmt.Errorf("the output is over %d files or limits.output_mb (%d MB)", outputFiles, limit)
		}
		return nil
	})
	return files, err
}

func store(ctx context.Context, q *queue.Queue, path string, file queue.File, carried []queue.File) (queue.File, error) {
	content, err := os.Open(path)
	if err != nil {
		return file, err
	}
	defer content.Close()
	name := strings.ToValidUTF8(file.Name, "_")
	if i := slices.IndexFunc(carried, func(old queue.File) bool { return old.Name == name && old.Size == file.Size }); i >= 0 {
		sum := sha256.New()
		if _, err := io.Copy(sum, content); err != nil || hex.EncodeToString(sum.Sum(nil)) == carried[i].SHA256 {
			return carried[i], err
		}
	}
	return q.Store(ctx, name, file.Size, io.NewSectionReader(content, 0, file.Size))
}
