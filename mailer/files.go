package mailer

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/render"
	"github.com/mailrun/mailrun/internal/queue"
)

// mostAttachments keeps a mail under the 250 parts that Microsoft 365 takes.
const mostAttachments = 200

// A parcel is a notice's files, as they are gathered.
type parcel struct {
	render.Files
	room int64
}

// gather loads what fits in limits.attach_mb, a batch's sheet first. An error means that Redis is in trouble.
func (p *pool) gather(ctx context.Context, n queue.Notice, c notice.Content) (render.Files, error) {
	packed := parcel{room: p.s.Limits.AttachMB.MB()}
	stored := c.Files
	if c.Batch != nil && c.Batch.Sheet != nil && returnsSheet(n.Event) {
		rowFiles, err := p.addSheet(ctx, &packed, n, c.Batch)
		if err != nil {
			return render.Files{}, err
		}
		stored = slices.Concat(stored, rowFiles)
	}
	for _, file := range stored {
		if err := packed.load(ctx, p.q, file); err != nil {
			return render.Files{}, err
		}
	}
	packed.distinguish()
	return packed.Files, nil
}

func returnsSheet(event string) bool {
	return event == notice.Completed || event == notice.Failed || event == notice.Cancelled || event == notice.Rejected
}

func (p *pool) addSheet(ctx context.Context, packed *parcel, n queue.Notice, batch *notice.Batch) (rowFiles []queue.File, err error) {
	sheet, rowFiles, err := engine.Results(ctx, p.q, n.Job, n.Event, batch, p.s.Language)
	switch {
	case errors.Is(err, engine.ErrSheet) || errors.Is(err, queue.ErrNotFound):
		about(zerolog.Ctx(ctx).Warn(), n).Err(err).Msg("the notice goes without its sheet")
		packed.NoSheet = true
	case err != nil:
		return nil, err
	case packed.fits(sheet.Name, int64(len(sheet.Data))):
		packed.attach(sheet.Name, sheet.Data)
	}
	return rowFiles, nil
}

func (p *parcel) load(ctx context.Context, q *queue.Queue, file queue.File) error {
	if !p.fits(file.Name, file.Size) {
		return nil
	}
	data := bytes.NewBuffer(make([]byte, 0, max(file.Size, 0)))
	switch err := q.Load(ctx, file, data); {
	case errors.Is(err, queue.ErrNotFound):
		p.Lost = append(p.Lost, file.Name)
	case err != nil:
		return err
	default:
		p.attach(file.Name, data.Bytes())
	}
	return nil
}

// fits reports whether there is room for a file. If not, it lists the file as too large.
func (p *parcel) fits(name string, size int64) bool {
	if size > p.room || len(p.Attached) >= mostAttachments {
		p.TooLarge = append(p.TooLarge, name)
		return false
	}
	return true
}

func (p *parcel) attach(name string, data []byte) {
	p.Attached = append(p.Attached, render.Attachment{Name: name, Data: data})
	p.room -= int64(len(data))
}

// distinguish numbers files of the same name, as when a step's file is named like the sheet.
func (p *parcel) distinguish() {
	if len(p.Attached) < 2 {
		return
	}
	names := make([]string, len(p.Attached))
	for i, file := range p.Attached {
		names[i] = file.Name
	}
	for i, name := range parse.SafeNames(names) {
		p.Attached[i].Name = name
	}
}

// lighten keeps what fits in less than half the bytes, so that a few tries lead to a mail with no file at all.
func lighten(files render.Files) render.Files {
	total := 0
	for _, file := range files.Attached {
		total += len(file.Data)
	}
	lighter := parcel{files, int64(total/2 - 1)}
	lighter.Attached = nil
	for _, file := range files.Attached {
		if lighter.fits(file.Name, int64(len(file.Data))) {
			lighter.attach(file.Name, file.Data)
		}
	}
	return lighter.Files
}

// withhold names the files that a mail server has objected to, and leaves them out.
func withhold(files render.Files) render.Files {
	for _, file := range files.Attached {
		files.Blocked = append(files.Blocked, file.Name)
	}
	files.Attached = nil
	return files
}

// warnOfMissing is for a message, whose files are deleted with it. A job's can still be fetched.
func warnOfMissing(ctx context.Context, n queue.Notice, files render.Files) {
	if missing := len(files.TooLarge) + len(files.Blocked) + len(files.Lost); missing > 0 && n.Event == notice.Message {
		about(zerolog.Ctx(ctx).Warn(), n).Int("files", missing).Msg("message sent without some of its files")
	}
}
