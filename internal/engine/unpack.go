package engine

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/mail/parse"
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
		unpacked = append(unpacked, attachmentOf(file.Name, file.Data))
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
	if err := e.needRoom(ctx, files); err != nil {
		return nil, err
	}
	return e.Upload(ctx, files)
}

// Attach turns files that came without a mail into attachments, under names that are safe and distinct. It returns
// queue.ErrFull if Redis has no room for them.
func (e Engine) Attach(ctx context.Context, files []unzip.File) ([]Attachment, error) {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Name
	}
	var attached []Attachment
	for i, name := range parse.SafeNames(names) {
		attached = append(attached, attachmentOf(name, files[i].Data))
	}
	return attached, e.needRoom(ctx, attached)
}

func attachmentOf(name string, data []byte) Attachment {
	open := func() (io.Reader, error) { return bytes.NewReader(data), nil }
	return Attachment{Name: name, Size: int64(len(data)), Open: open}
}

func (e Engine) needRoom(ctx context.Context, files []Attachment) error {
	var size int64
	for _, file := range files {
		size += file.Size
	}
	room, limited, err := e.Queue.Room(ctx)
	if err == nil && limited && size > max(room, 0) {
		return queue.ErrFull
	}
	return err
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
