package engine

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/settings"
)

// Upload stores attachments in Redis, for a job or notice to keep.
func (e Engine) Upload(ctx context.Context, attachments []Attachment) ([]queue.File, error) {
	files := make([]queue.File, len(attachments))
	for i, attachment := range attachments {
		content, err := attachment.Open()
		if err == nil {
			files[i], err = e.Queue.Store(ctx, attachment.Name, attachment.Size, content)
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// stored presents a job's files as attachments.
func (e Engine) stored(ctx context.Context, files []queue.File) []Attachment {
	attachments := make([]Attachment, len(files))
	for i, file := range files {
		attachments[i] = Attachment{Name: file.Name, Size: file.Size, Open: func() (io.Reader, error) {
			content := bytes.NewBuffer(make([]byte, 0, file.Size))
			return content, e.Queue.Load(ctx, file, content)
		}}
	}
	return attachments
}

// readSheet reads the sheet among a request's files, if its process takes one.
// An error is a failure to read a file, not a problem in it.
func readSheet(ctx context.Context, s *settings.Settings, p *settings.Process, files []Attachment) (job.Reading, error) {
	if p == nil || len(p.Columns) == 0 {
		return job.Reading{}, nil
	}
	var candidates []sheet.File
	for _, file := range files {
		if !sheet.Candidate(file.Name) {
			continue
		}
		data, err := contentOf(file)
		if err != nil {
			return job.Reading{}, err
		}
		candidates = append(candidates, sheet.File{Name: file.Name, Data: data})
	}
	rows, err := sheet.Read(ctx, candidates, sheet.Spec{
		Columns: p.Columns, Locale: p.Locale, Charset: p.Encoding, CharsetName: p.Charset, MaxRows: int(s.Limits.Rows),
	})
	if problem, wrong := errors.AsType[catalog.Text](err); wrong {
		return job.Reading{Problem: problem}, nil
	}
	return job.Reading{Sheet: rows}, err
}

// sheetOf reads the sheet among stored files.
func (e Engine) sheetOf(ctx context.Context, p *settings.Process, files []queue.File) (job.Reading, error) {
	return readSheet(ctx, e.Settings, p, e.stored(ctx, files))
}
