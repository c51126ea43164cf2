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
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/charset"
)

const maxOutputFiles = 1000

// output is what a step left in its output folder.
type output struct {
	// files are all the regular files, and uploaded those of them that Redis did not have yet.
	files, uploaded []queue.File
	// passedOver names the links and other entries that are not kept.
	passedOver []string
}

// collectOutput stores the output folder's regular files. Those of carried that are unchanged are not uploaded again.
// names is the encoding of file names that are not UTF-8, or nil.
func (w *workspace) collectOutput(ctx context.Context, q *queue.Queue, carried []queue.File, limit settings.Count, names encoding.Encoding) (output, error) {
	if w.isStillEmpty(outputFolder) {
		return output{}, nil
	}
	found, passedOver, err := w.listOutput(limit)
	if err != nil {
		return output{}, onDisk(err)
	}
	out := output{passedOver: passedOver}
	taken := map[string]bool{}
	for _, file := range found {
		taken[file.Name] = true
	}
	for _, file := range found {
		source := filepath.Join(w.path(outputFolder), filepath.FromSlash(file.Name))
		if !utf8.ValidString(file.Name) {
			file.Name = freeName(decodeName(file.Name, names), taken)
		}
		stored, err := upload(ctx, q, source, file, carried)
		if err != nil {
			return output{}, onDiskOrRedis(err)
		}
		out.files = append(out.files, stored)
		if !slices.Contains(carried, stored) {
			out.uploaded = append(out.uploaded, stored)
		}
	}
	return out, nil
}

// listOutput names the output's regular files, with / between folders. Links are not followed.
func (w *workspace) listOutput(limit settings.Count) (files []queue.File, passedOver []string, err error) {
	root := w.path(outputFolder)
	var total int64
	err = filepath.WalkDir(root, func(at string, entry fs.DirEntry, err error) error {
		switch {
		case at == root && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || entry.IsDir():
			return err
		case at == root:
			return errors.New("the step replaced $MAILRUN_OUTPUT with a link or a file; have it copy its files into that folder")
		}
		name := filepath.ToSlash(at[len(root)+1:])
		if !entry.Type().IsRegular() {
			passedOver = append(passedOver, name)
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		files = append(files, queue.File{Name: name, Size: info.Size()})
		total += info.Size()
		if total > limit.MB() || len(files) > maxOutputFiles {
			return fmt.Errorf("the output is over %d files or limits.output_mb (%d MB)", maxOutputFiles, limit)
		}
		return nil
	})
	return files, passedOver, err
}

// decodeName turns a path that is not UTF-8, as old zip files have them, into text. Where a part does not decode,
// its bytes are spelt out as in a URL, so that different names stay different.
func decodeName(name string, enc encoding.Encoding) string {
	parts := strings.Split(name, "/")
	for i, part := range parts {
		if text, clean := decodeFileText([]byte(part), enc); clean && filepath.IsLocal(text) && !strings.Contains(text, "/") {
			parts[i] = text
			continue
		}
		var spelt strings.Builder
		for _, b := range []byte(part) {
			if b < utf8.RuneSelf {
				spelt.WriteByte(b)
			} else {
				fmt.Fprintf(&spelt, "%%%02X", b)
			}
		}
		parts[i] = spelt.String()
	}
	return strings.Join(parts, "/")
}

// freeName returns name, numbered if it is taken, and marks the result as taken.
func freeName(name string, taken map[string]bool) string {
	extension := path.Ext(name)
	free := name
	for n := 2; taken[free]; n++ {
		free = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), n, extension)
	}
	taken[free] = true
	return free
}

// decodeFileText reads what a step wrote to disk. A program that prints in a code page often writes files in UTF-8,
// so enc applies only to bytes that are not that.
func decodeFileText(data []byte, enc encoding.Encoding) (text string, clean bool) {
	if enc == nil || utf8.Valid(data) {
		enc = unicode.UTF8
	}
	return charset.Decode(enc, data)
}

func upload(ctx context.Context, q *queue.Queue, source string, file queue.File, carried []queue.File) (queue.File, error) {
	content, err := os.Open(source)
	if err != nil {
		return file, err
	}
	defer content.Close()
	if i := slices.IndexFunc(carried, func(old queue.File) bool { return old.Name == file.Name && old.Size == file.Size }); i >= 0 {
		sum := sha256.New()
		if _, err := io.Copy(sum, content); err != nil || hex.EncodeToString(sum.Sum(nil)) == carried[i].SHA256 {
			return carried[i], err
		}
	}
	return q.Store(ctx, file.Name, file.Size, io.NewSectionReader(content, 0, file.Size))
}
