package console

import (
	"errors"
	"mime"
	"net/http"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
)

// Download answers with a file that a browser saves and never shows, whatever it holds.
func Download(w http.ResponseWriter, name string, content []byte) {
	_, _ = (&attachment{w: w, name: name, size: int64(len(content))}).Write(content) // the browser may have left
}

// attachment sends its headers with its first bytes, so that an earlier error can still be a page.
type attachment struct {
	w       http.ResponseWriter
	name    string
	size    int64
	written int64
}

func (a *attachment) Write(p []byte) (int, error) {
	if a.written == 0 {
		header := a.w.Header()
		header.Set("Content-Type", "application/octet-stream")
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(a.name)})) // RFC 6266 4
		header.Set("Content-Length", strconv.FormatInt(a.size, 10))
		_ = http.NewResponseController(a.w).SetWriteDeadline(time.Now().Add(downloadTime))
	}
	a.written += int64(len(p))
	return a.w.Write(p)
}

// holdLast keeps back the latest write, so that a file whose checksum turns out wrong never arrives whole.
type holdLast struct {
	to   *attachment
	held []byte
}

func (h *holdLast) Write(p []byte) (n int, err error) {
	if len(h.held) > 0 {
		_, err = h.to.Write(h.held)
	}
	h.held = append(h.held[:0], p...)
	return len(p), err
}

func (c *console) download(w http.ResponseWriter, r *http.Request, e engine.Engine) error {
	j, err := findJob(r, e)
	if err != nil {
		return err
	}
	_, output := j.Progress.Output()
	own := slices.Concat(j.Files, output)
	at := slices.IndexFunc(own, func(file queue.File) bool { return file.ID == r.PathValue("file") })
	if at < 0 {
		return refuse(http.StatusNotFound, "Job %s has no such file. A later step or a correction may have replaced it.", j.ID)
	}
	out := &holdLast{to: &attachment{w: w, name: own[at].Name, size: own[at].Size}}
	switch err = e.Queue.Load(r.Context(), own[at], out); {
	case err == nil:
		_, _ = out.to.Write(out.held)
	case out.to.written > 0: // too late for a page: the browser sees fewer bytes than were promised
		zerolog.Ctx(r.Context()).Warn().Err(err).Str("job", j.ID).Msg("a download was cut short")
	case errors.Is(err, queue.ErrNotFound):
		return refuse(http.StatusNotFound, "The stored copy of %s is gone from Redis, or damaged.", own[at].Name)
	default:
		return err
	}
	return nil
}

// downloadSheet gives a batch's sheet with the rows' outcomes, as its requester gets it.
func (c *console) downloadSheet(w http.ResponseWriter, r *http.Request, e engine.Engine) error {
	j, err := findJob(r, e)
	if err != nil {
		return err
	}
	if !hasSheet(j) {
		return refuse(http.StatusNotFound, "Job %s has no sheet with results. A batch has one once none of its rows is left to run.", j.ID)
	}
	batch := &notice.Batch{Sheet: j.Progress.Batch.Sheet, Layout: j.Progress.Batch.Layout}
	sheet, _, err := engine.Results(r.Context(), e.Queue, j.ID, string(j.State), batch, e.Settings.Language)
	if errors.Is(err, engine.ErrSheet) {
		return refuse(http.StatusNotFound, "Job %s: %v.", j.ID, err)
	}
	if err == nil {
		Download(w, sheet.Name, sheet.Data)
	}
	return err
}
