package queue

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"time"
)

// File is an attachment or a step's output, stored in a key of its own.
type File struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

const (
	// fileChunk bounds memory, and the time that one command takes on a slow link.
	fileChunk = 2 << 20
	// unclaimedFile is how long an upload stays if its owner dies before a job or notice keeps it.
	unclaimedFile = time.Hour
)

// Store uploads size bytes. The file expires unless it is then passed to Add or Update.
func (q *Queue) Store(ctx context.Context, name string, size int64, content io.Reader) (File, error) {
	file := File{ID: NewID(), Name: name, Size: size}
	sum := sha256.New()
	buffer := make([]byte, min(size, fileChunk))
	for offset := int64(0); offset == 0 || offset < size; offset += fileChunk {
		chunk := buffer[:min(size-offset, fileChunk)]
		if _, err := io.ReadFull(content, chunk); err != nil {
			return File{}, fmt.Errorf("reading %s: %w", name, err)
		}
		sum.Write(chunk)
		if err := q.storeChunk(ctx, q.key("file", file.ID), offset, chunk); err != nil {
			return File{}, q.explain(fmt.Errorf("storing %s: %w", name, err))
		}
	}
	file.SHA256 = hex.EncodeToString(sum.Sum(nil))
	return file, nil
}

func (q *Queue) storeChunk(ctx context.Context, key string, offset int64, chunk []byte) error {
	if offset == 0 {
		return q.client.Set(ctx, key, chunk, unclaimedFile).Err()
	}
	pipe := q.client.Pipeline()
	before := pipe.StrLen(ctx, key)
	pipe.Do(ctx, "setrange", key, offset, chunk)
	pipe.Expire(ctx, key, unclaimedFile)
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	if before.Val() < offset { // SETRANGE fills a gap with zeros
		return errors.New("an earlier part was lost")
	}
	return nil
}

// Load writes a file's bytes to w. It returns ErrNotFound if they are gone or are not the bytes that were stored.
func (q *Queue) Load(ctx context.Context, file File, w io.Writer) error {
	sum := sha256.New()
	for offset := int64(0); offset < file.Size; offset += fileChunk {
		chunk, err := q.client.GetRange(ctx, q.key("file", file.ID), offset, offset+fileChunk-1).Bytes()
		if err != nil {
			return q.explain(err)
		}
		if len(chunk) == 0 { // It has been freed, perhaps just now.
			return q.loadArchived(ctx, file, offset, w)
		}
		sum.Write(chunk)
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	if hex.EncodeToString(sum.Sum(nil)) != file.SHA256 {
		return fmt.Errorf("the stored copy of %s: %w", file.Name, ErrNotFound)
	}
	return nil
}
