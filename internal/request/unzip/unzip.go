// Package unzip takes the files out of mailed zips, in memory and within limits.
//
// A zip that cannot be opened is refused whole, with a catalog.Text that names it and says what to do. Any other
// error means that the context ended.
package unzip

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// The limits hold for all the zips of one call together.
const (
	maxBytes = 100 << 20 // when unzipped, counting zips inside zips too
	maxFiles = 1_000
	maxDepth = 3 // a zip in a zip in a zip

	// maxEntries also counts folders and the clutter that is left out.
	maxEntries = 5 * maxFiles
)

// File is an attachment, or a file from a zip.
type File struct {
	Name string
	Data []byte
}

// Is reports whether a file of this name is a zip. Workbooks and other documents that are zips inside are not.
func Is(name string) bool {
	return strings.EqualFold(path.Ext(name), ".zip")
}

// Names lists what a zip says that it holds, without inflating anything. A password does not hide the names.
func Names(data []byte) []string {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil
	}
	entries := archive.File[:min(len(archive.File), maxEntries)]
	return fileNames(slices.DeleteFunc(entries, func(entry *zip.File) bool { return !isFile(entry) }))
}

func isFile(entry *zip.File) bool { return entry.Mode().IsRegular() && !isClutter(entry.Name) }

// All returns the files in order, with each zip replaced by the files in it. Folders are dropped from the names,
// which are then safe, and distinct, in one folder. The same files always give the same names.
func All(ctx context.Context, files []File) ([]File, error) {
	var u unpacker
	for _, file := range files {
		if err := u.add(ctx, file, 0); err != nil {
			return nil, err
		}
	}
	names := make([]string, len(u.files))
	for i, file := range u.files {
		names[i] = file.Name
	}
	for i, name := range parse.SafeNames(names) {
		u.files[i].Name = name
	}
	return u.files, nil
}

// An unpacker gathers files, and counts what the zips have declared so far.
type unpacker struct {
	files   []File
	bytes   uint64
	count   int
	entries int
}

// add takes a file that lies inside depth zips.
func (u *unpacker) add(ctx context.Context, file File, depth int) error {
	if !Is(file.Name) {
		u.files = append(u.files, file)
		return nil
	}
	err := u.unpack(ctx, file.Data, depth+1)
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	cause, ok := errors.AsType[catalog.Text](err)
	if !ok {
		cause = catalog.ZipDamaged
	}
	return catalog.AboutSheetOrZip.With(parse.SafeNames([]string{file.Name})[0], cause)
}

func (u *unpacker) unpack(ctx context.Context, data []byte, depth int) error {
	if depth > maxDepth {
		return catalog.ZipTooDeep.With(maxDepth)
	}
	entries, err := u.list(data)
	if err != nil {
		return err
	}
	for i, name := range fileNames(entries) {
		content, err := inflate(ctx, entries[i])
		if err != nil {
			return err
		}
		if err := u.add(ctx, File{Name: name, Data: content}, depth); err != nil {
			return err
		}
	}
	return nil
}

// list returns the entries that are files. It goes by the sizes that they declare, so it refuses before anything
// is inflated. archive/zip fails an entry that outgrows its declared size.
func (u *unpacker) list(data []byte) ([]*zip.File, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, err
	}
	u.entries += len(archive.File)
	if u.entries > maxEntries {
		return nil, catalog.ZipTooManyFiles.With(maxFiles)
	}
	var entries []*zip.File
	for _, entry := range archive.File {
		if !isFile(entry) {
			continue
		}
		u.count++
		u.bytes += min(entry.UncompressedSize64, maxBytes+1)
		switch {
		case entry.Flags&1 != 0: // APPNOTE 4.4.4: the entry is encrypted
			return nil, catalog.ZipPassword
		case entry.Method != zip.Store && entry.Method != zip.Deflate:
			return nil, catalog.ZipMethod
		case u.count > maxFiles:
			return nil, catalog.ZipTooManyFiles.With(maxFiles)
		case u.bytes > maxBytes:
			return nil, catalog.ZipTooLarge.With(maxBytes >> 20)
		}
		entries = append(entries, entry)
	}
	if len(entries) == 0 {
		return nil, catalog.ZipEmpty
	}
	return entries, nil
}

func inflate(ctx context.Context, entry *zip.File) ([]byte, error) {
	r, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	content := bytes.NewBuffer(make([]byte, 0, entry.UncompressedSize64+bytes.MinRead))
	for ctx.Err() == nil {
		_, err := io.CopyN(content, r, 1<<20)
		if errors.Is(err, io.EOF) {
			return content.Bytes(), nil
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}
