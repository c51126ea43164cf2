package records

import (
	"archive/zip"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
)

// A Folder takes files. Its names have slashes, and it keeps nothing of a file whose write fails.
type Folder func(name string, write func(io.Writer) error) error

// The files that make a job's folder evidence.
const (
	documentName = "record.json"
	pageName     = "record.html"
	sumsName     = "SHA256SUMS"
)

// A placedFile is a file with its place in the job's folder.
type placedFile struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
	// Missing is set if neither Redis nor the store could give its bytes.
	Missing bool `json:"missing,omitempty"`

	stored queue.File
	// made has the bytes of a file that is not stored, but made for the folder.
	made []byte
}

// WriteFiles writes a job's files: input/, output/, and a batch's sheet with each row's result.
func (r *Reader) WriteFiles(ctx context.Context, folder Folder, record *Record) error {
	files, err := r.filesInForce(ctx, record)
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := folder(file.Path, r.content(ctx, file)); err != nil {
			return err
		}
	}
	return nil
}

// WriteEvidence writes what [Reader.WriteFiles] does, the job's other files under other/, and record.json, record.html
// and SHA256SUMS. A file that cannot be read is marked so in them, and makes the error once the rest is written.
func (r *Reader) WriteEvidence(ctx context.Context, folder Folder, record *Record) error {
	if record.Incomplete != nil {
		return record.Incomplete
	}
	doc, err := r.document(ctx, record)
	if err != nil {
		return err
	}
	var sums strings.Builder
	write := func(name string, content func(io.Writer) error) error {
		sum := sha256.New()
		err := folder(name, func(w io.Writer) error { return content(io.MultiWriter(w, sum)) })
		sums.WriteString(sumLine(hex.EncodeToString(sum.Sum(nil)), name))
		return err
	}
	var missing []error
	for i, file := range doc.Files {
		// A zip cannot take back a file that turns out to be damaged, so each is checked first.
		err := r.content(ctx, file)(io.Discard)
		if errors.Is(err, queue.ErrNotFound) {
			doc.Files[i].Missing = true
			missing = append(missing, err)
			continue
		}
		if err == nil {
			err = write(file.Path, r.content(ctx, file))
		}
		if err != nil {
			return err
		}
	}
	if err := write(documentName, doc.encode); err != nil {
		return err
	}
	if err := write(pageName, func(w io.Writer) error { return r.writePage(w, doc) }); err != nil {
		return err
	}
	err = folder(sumsName, func(w io.Writer) error {
		_, err := io.WriteString(w, sums.String())
		return err
	})
	return errors.Join(append(missing, err)...)
}

// WriteZip writes the folder of [Reader.WriteEvidence] as a zip file. It is whole even if a file was missing, which
// the error then says by being queue.ErrNotFound.
func (r *Reader) WriteZip(ctx context.Context, w io.Writer, record *Record) error {
	archive := zip.NewWriter(w)
	err := r.WriteEvidence(ctx, func(name string, write func(io.Writer) error) error {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()})
		if err != nil {
			return err
		}
		return write(entry)
	}, record)
	if err != nil && !errors.Is(err, queue.ErrNotFound) {
		return err
	}
	return errors.Join(err, archive.Close())
}

// sumLine is a line as sha256sum prints it, which marks and escapes a name with a backslash or a line break.
func sumLine(sum, name string) string {
	escaped := strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(name)
	if escaped != name {
		sum = `\` + sum
	}
	return sum + "  " + escaped + "\n"
}

func (r *Reader) content(ctx context.Context, file placedFile) func(io.Writer) error {
	return func(w io.Writer) error {
		if file.made == nil {
			return r.q.Load(ctx, file.stored, w)
		}
		_, err := w.Write(file.made)
		return err
	}
}

func place(folder string, files ...queue.File) (placed []placedFile) {
	for _, file := range files {
		name := path.Join(folder, path.Clean("/"+cmp.Or(file.Name, "file")))
		placed = append(placed, placedFile{Path: name, Size: file.Size, SHA256: file.SHA256, stored: file})
	}
	return placed
}

func (r *Reader) filesInForce(ctx context.Context, record *Record) ([]placedFile, error) {
	_, output := progressOf(record.Job.Job).Output()
	files := slices.Concat(place("input", record.Files...), place("output", output...))
	returned, rowFiles, err := r.Sheet(ctx, record)
	if errors.Is(err, ErrNoSheet) {
		return files, nil
	}
	if err != nil {
		return files, err
	}
	sum := sha256.Sum256(returned.Data)
	files = append(files, placedFile{Path: returned.Name, Size: int64(len(returned.Data)), SHA256: hex.EncodeToString(sum[:]), made: returned.Data})
	return append(files, place("output", rowFiles...)...), nil
}

// allFiles adds to the files in force those that were replaced, came with an answer, or were left by an earlier step.
func (r *Reader) allFiles(ctx context.Context, record *Record) ([]placedFile, error) {
	files, err := r.filesInForce(ctx, record)
	if err != nil && !errors.Is(err, engine.ErrSheet) { // The sheet is among the input all the same, and the page has its rows.
		return nil, err
	}
	others := slices.Clone(record.AllFiles)
	slices.SortFunc(others, func(a, b queue.File) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	placed := map[string]bool{}
	for _, file := range files {
		placed[file.SHA256] = true
	}
	count := 0
	for _, file := range others {
		if !placed[file.SHA256] {
			placed[file.SHA256] = true
			count++
			files = append(files, place(fmt.Sprintf("other/%d", count), file)...)
		}
	}
	return files, nil
}

func (d *document) encode(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(d)
}
