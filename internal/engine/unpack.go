package engine

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/unzip"
	"github.com/mailrun/mailrun/internal/settings"
)

// Unpack returns the files as a process's steps get them: with unpack = true, each zip gives way to the files in it.
// If a zip is refused, it returns the files as they were, and the problem.
func Unpack(ctx context.Context, p *settings.Process, files []Attachment) (_ []Attachment, problem catalog.Text, err error) {
	if !unpacks(p, files) {
		return files, problem, nil
	}
	var packed []unzip.File
	var pictures []Attachment
	for _, file := range files {
		if file.Embedded {
			pictures = append(pictures, file)
			continue
		}
		data, err := contentOf(file)
		if err != nil {
			return nil, problem, err
		}
		packed = append(packed, unzip.File{Name: file.Name, Data: data})
	}
	for _, picture := range pictures { // They go last, and only to have their names kept distinct.
		packed = append(packed, unzip.File{Name: picture.Name})
	}
	plain, err := unzip.All(ctx, packed)
	if problem, refused := errors.AsType[catalog.Text](err); refused {
		return files, problem, nil
	}
	if err != nil {
		return nil, problem, err
	}
	var unpacked []Attachment
	for _, file := range plain[:len(plain)-len(pictures)] {
		open := func() (io.Reader, error) { return bytes.NewReader(file.Data), nil }
		unpacked = append(unpacked, Attachment{Name: file.Name, Size: int64(len(file.Data)), Open: open})
	}
	for _, picture := range pictures {
		picture.Name = plain[len(unpacked)].Name
		unpacked = append(unpacked, picture)
	}
	return unpacked, problem, nil
}

func unpacks(p *settings.Process, files []Attachment) bool {
	return p != nil && p.Unpack && slices.ContainsFunc(files, func(file Attachment) bool { return unzip.Is(file.Name) })
}

// uploadFor stores a request's files, unpacked if its process says so. Check has unpacked them once already, and
// kept nothing: a batch of small mails could otherwise hold gigabytes in memory.
func (e Engine) uploadFor(ctx context.Context, p *settings.Process, files []Attachment) ([]queue.File, error) {
	if !unpacks(p, files) {
		return e.Upload(ctx, files)
	}
	files, _, err := Unpack(ctx, p, files)
	if err != nil {
		return nil, err
	}
	room, limited, err := e.Queue.Room(ctx)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		room -= file.Size
	}
	if limited && room < 0 {
		return nil, queue.ErrFull
	}
	return e.Upload(ctx, files)
}

func contentOf(file Attachment) ([]byte, error) {
	content, err := file.Open()
	if err != nil {
		return nil, err
	}
	data := make([]byte, file.Size)
	_, err = io.ReadFull(content, data)
	return data, err
}

// unpackCorrection unpacks the files of a reply that may start a job again. A zip that is refused changes nothing.
func (e Engine) unpackCorrection(ctx context.Context, j *Job, r *job.Replied) error {
	if j.State != queue.Rejected {
		return nil
	}
	files, problem, err := Unpack(ctx, j.Spec, r.Files)
	if err != nil {
		return err
	}
	r.Files = files
	if !problem.IsZero() {
		_, language := e.Settings.Reader(r.From, j.Spec)
		r.Unreadable = problem.In(language)
	}
	return nil
}
