// Package store keeps the records' files, in a folder or in an S3 bucket.
//
// A file is named by its SHA-256, so each content is stored once. Every read is checked against that name.
package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// A place holds bytes under names. Its get returns queue.ErrNotFound for a name that it does not have.
type place interface {
	// put stores all that write gives it, or nothing.
	put(ctx context.Context, name string, write func(io.Writer) error) error
	get(ctx context.Context, name string) (io.ReadCloser, error)
	remove(ctx context.Context, name string) error
}

// Store is the records' file store. It is safe for concurrent use.
type Store struct {
	place place
	// where names the store in errors.
	where string
}

// New returns the store that the settings name. It reaches nothing until it is used.
func New(r *settings.Records) *Store {
	if r.Folder != "" {
		return &Store{place: folder(r.Folder), where: r.Folder}
	}
	return &Store{place: newBucket(r.S3), where: r.Files}
}

// Attach lets a queue read the files that were freed from Redis. Without records it does nothing.
func Attach(s *settings.Settings, q *queue.Queue) {
	if s.Records != nil {
		q.UseArchive(New(s.Records))
	}
}

// Load writes a file's bytes to w. It returns queue.ErrNotFound if they are gone or are not the bytes that were
// stored, in which case w may have had some of them.
func (s *Store) Load(ctx context.Context, file queue.File, w io.Writer) error {
	name, err := nameOf(file.SHA256)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeFor(file))
	defer cancel()
	content, err := s.place.get(ctx, name)
	if err != nil {
		return s.explain(file, err)
	}
	defer content.Close()
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(sum, w), io.LimitReader(content, file.Size+1)); err != nil {
		return s.explain(file, err)
	}
	if hex.EncodeToString(sum.Sum(nil)) != file.SHA256 {
		return s.explain(file, fmt.Errorf("it is damaged, and no longer has its SHA-256: %w", queue.ErrNotFound))
	}
	return nil
}

// Save makes sure that the store has a sound copy of a file. If it has none, write gives the bytes, and the new copy
// is read back. An error of write is returned as it is.
func (s *Store) Save(ctx context.Context, file queue.File, write func(io.Writer) error) error {
	name, err := nameOf(file.SHA256)
	if err != nil {
		return err
	}
	if err := s.Load(ctx, file, io.Discard); !errors.Is(err, queue.ErrNotFound) {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, timeFor(file))
	defer cancel()
	if err := s.place.put(limited, name, write); err != nil {
		return s.explain(file, err)
	}
	err = s.Load(ctx, file, io.Discard)
	if errors.Is(err, queue.ErrNotFound) {
		return s.explain(file, errors.New("it did not come back as it was written"))
	}
	return err
}

// Remove deletes the file with this SHA-256, if the store has it.
func (s *Store) Remove(ctx context.Context, sum string) error {
	name, err := nameOf(sum)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeFor(queue.File{}))
	defer cancel()
	if err := s.place.remove(ctx, name); err != nil {
		return fmt.Errorf("records.files %s: removing %s: %w", s.where, name, err)
	}
	return nil
}

// Try writes, reads and removes a small file, to see that the store works.
func (s *Store) Try(ctx context.Context) error {
	content := []byte("mailrun check " + time.Now().String())
	sum := sha256.Sum256(content)
	file := queue.File{Name: "a test file", Size: int64(len(content)), SHA256: hex.EncodeToString(sum[:])}
	err := s.Save(ctx, file, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
	if err != nil {
		return err
	}
	return s.Remove(ctx, file.SHA256)
}

func (s *Store) explain(file queue.File, err error) error {
	return fmt.Errorf("records.files %s: the stored copy of %s: %w", s.where, file.Name, err)
}

// nameOf spreads the files over 256 folders.
func nameOf(sum string) (string, error) {
	if raw, err := hex.DecodeString(sum); err != nil || len(raw) != sha256.Size {
		return "", fmt.Errorf("a file with the SHA-256 %q: %w", sum, queue.ErrNotFound)
	}
	return sum[:2] + "/" + sum, nil
}

// timeFor bounds one transfer, allowing for a link as slow as 100 KB a second.
func timeFor(file queue.File) time.Duration {
	return 30*time.Second + time.Duration(file.Size/100_000)*time.Second
}
