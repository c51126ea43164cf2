package office

import (
	"context"
	"errors"
	"io"
	"mime"
	"net/http"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records"
)

// DownloadTime lets the largest output cross a slow link.
const DownloadTime = 30 * time.Minute

// unknownSize is the size of a download that is made as it is sent.
const unknownSize = -1

// Download is a file that the caller may have.
type Download struct {
	name  string
	size  int64
	write func(io.Writer) error
}

// Bytes returns a download of what is in memory.
func Bytes(name string, content []byte) Download {
	return Download{name, int64(len(content)), func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}}
}

// File returns one of the files that a job has had.
func (o *Office) File(ctx context.Context, story Story, id string) (Download, error) {
	at := slices.IndexFunc(story.Record.AllFiles, func(file queue.File) bool { return file.ID == id })
	if at < 0 {
		return Download{}, notFound(catalog.Console("Job %s has no such file. A later step or a correction may have replaced it.", story.ID))
	}
	file := story.Record.AllFiles[at]
	return Download{file.Name, file.Size, func(w io.Writer) error {
		err := o.engine.Queue.Load(ctx, file, w)
		if errors.Is(err, queue.ErrNotFound) {
			return notFound(catalog.Console("The stored copy of %s is gone, or damaged.", file.Name))
		}
		return err
	}}, nil
}

// HasSheet reports whether the job is a batch whose sheet can be had with the rows' results.
func (j Job) HasSheet() bool { return j.Rows != nil && j.Rows.Left == 0 && j.HasRows() && !j.Purged }

// Sheet returns a batch's sheet with the rows' outcomes, as its requester gets it.
func (o *Office) Sheet(ctx context.Context, story Story) (Download, error) {
	if !story.HasSheet() {
		return Download{}, notFound(catalog.Console("Job %s has no sheet with results. A batch has one once none of its rows is left to run.", story.ID))
	}
	sheet, _, err := o.jobs.Sheet(ctx, story.Record)
	if errors.Is(err, engine.ErrSheet) {
		return Download{}, notFound(catalog.Plain(err.Error()))
	}
	return Bytes(sheet.Name, sheet.Data), err
}

// Evidence returns a zip of the job's files and its record, with their checksums.
func (o *Office) Evidence(ctx context.Context, story Story) (Download, error) {
	if !o.Reads(story.Process) {
		return Download{}, errRole()
	}
	return Download{story.ID + ".zip", unknownSize, func(w io.Writer) error {
		err := o.whole.WriteZip(ctx, w, story.Record)
		if errors.Is(err, queue.ErrNotFound) { // The zip is whole, and its record marks the file as missing.
			return nil
		}
		return err
	}}, nil
}

// JobsCSV returns every job that a query chooses, for Excel.
func (o *Office) JobsCSV(ctx context.Context, query records.Query) Download {
	query.Cursor = 0
	return Download{"jobs.csv", unknownSize, func(w io.Writer) error { return o.jobs.WriteCSV(ctx, w, query) }}
}

// MailsCSV returns every mail that a query chooses, for Excel.
func (o *Office) MailsCSV(ctx context.Context, query records.MailQuery) (Download, error) {
	query.Cursor = 0
	return Download{"mails.csv", unknownSize, func(w io.Writer) error { return o.whole.WriteMailsCSV(ctx, w, query) }}, o.needReader()
}

// Send answers with a file that a browser saves and never shows, whatever it holds. If it returns an error, it has
// written nothing. An error that comes later cuts the connection, so that a part never passes for the whole.
func (d Download) Send(ctx context.Context, w http.ResponseWriter) error {
	out := &sender{Download: d, to: w}
	err := d.write(out)
	switch {
	case err == nil:
		_ = out.flush() // the browser may have left
	case out.begun:
		zerolog.Ctx(ctx).Warn().Err(err).Msg("a download was cut short")
		panic(http.ErrAbortHandler)
	}
	return err
}

// A sender keeps back the latest write, so that a file whose checksum turns out wrong never arrives whole. It sends
// the headers with the first bytes, so that an earlier error can still be a page.
type sender struct {
	Download
	to    http.ResponseWriter
	held  []byte
	begun bool
}

func (s *sender) Write(p []byte) (int, error) {
	if len(s.held) > 0 {
		if err := s.flush(); err != nil {
			return 0, err
		}
	}
	s.held = append(s.held[:0], p...)
	return len(p), nil
}

func (s *sender) flush() error {
	if !s.begun {
		s.begun = true
		header := s.to.Header()
		header.Set("Content-Type", "application/octet-stream")
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(s.name)})) // RFC 6266 4
		if s.size != unknownSize {
			header.Set("Content-Length", strconv.FormatInt(s.size, 10))
		}
		_ = http.NewResponseController(s.to).SetWriteDeadline(time.Now().Add(DownloadTime))
	}
	_, err := s.to.Write(s.held)
	return err
}
