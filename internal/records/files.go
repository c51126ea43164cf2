package records

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/database"
)

const (
	// freedAtOnce is how many requests, or rows of one, have their files listed together.
	freedAtOnce = 200
	// storedAtOnce is how many requests have their files on the way to the store at one time.
	storedAtOnce = 4
	// noticesAwaited is how long to put off a job whose notices are unsent. Sending one ends the wait.
	noticesAwaited = time.Minute
)

// storeFiles moves the files of ended requests from Redis to the store.
func (r *recorder) storeFiles(ctx context.Context, db *database.DB) error {
	for {
		ids, err := r.q.Unfreed(ctx, freedAtOnce)
		if err != nil || len(ids) == 0 {
			return err
		}
		unsent, err := r.q.UnsentByJob(ctx)
		if err != nil {
			return err
		}
		group, failed := errgroup.WithContext(ctx)
		group.SetLimit(storedAtOnce)
		for _, id := range ids {
			group.Go(func() error {
				if err := failed.Err(); err != nil {
					return err
				}
				if slices.ContainsFunc(unsent[id], isPending) {
					return r.q.FreeLater(ctx, id, noticesAwaited)
				}
				err := r.storeRequest(ctx, db, id)
				if err != nil { // It goes to the back, so that one file which will not go in holds up no other.
					_ = r.q.FreeLater(ctx, id, time.Millisecond)
				}
				return err
			})
		}
		if err := group.Wait(); err != nil || len(ids) < freedAtOnce {
			return err
		}
	}
}

func isPending(notice queue.Unsent) bool { return !notice.Dead }

// storeRequest stores and frees the files of a request's rows, and then its own.
func (r *recorder) storeRequest(ctx context.Context, db *database.DB, id string) error {
	request, err := r.q.Job(ctx, id)
	if errors.Is(err, queue.ErrNotFound) || err == nil && !request.State.Ended() {
		return r.q.FreeLater(ctx, id, noticesAwaited) // which takes such a job off the list
	}
	if err != nil {
		return err
	}
	if request.Owner != "" {
		if owner, err := r.q.Job(ctx, request.Owner); err == nil && !owner.State.Ended() {
			return r.q.FreeLater(ctx, id, noticesAwaited) // The owner may yet take them, on a machine that has only Redis.
		}
	}
	record, found, err := db.RecordOf(ctx, request)
	if err != nil {
		return err
	}
	if !found { // It was erased, and has come back with a backup of Redis.
		return r.eraseAgain(ctx, db, request)
	}
	move := fileMove{recorder: r, database: db, request: request}
	if move.listed, err = db.Files(ctx, record.Ordinal); err != nil {
		return err
	}
	err = move.all(ctx)
	hasChanged := errors.Is(err, queue.ErrConflict)
	if !hasChanged && !errors.Is(err, queue.ErrNotFound) {
		return err
	}
	// It has changed or been erased. In the second case nothing must stay of what was stored just now.
	if err := db.Release(ctx, move.stored); err != nil {
		return err
	}
	if _, err := r.removeReleased(ctx, db); err != nil {
		return err
	}
	if hasChanged {
		return nil // Redis has set when to try again, and another recorder may have brought that forward since.
	}
	return r.q.FreeLater(ctx, id, noticesAwaited)
}

// A fileMove takes one request's files to the store.
type fileMove struct {
	*recorder
	database *database.DB
	request  *queue.Job
	// listed has the files that the database knows, by row, and stored the contents that the store now has.
	listed map[int][]queue.File
	stored []string
}

func (m *fileMove) all(ctx context.Context) error {
	if m.request.Rows != nil {
		rows, err := m.q.RowIDs(ctx, m.request.ID)
		if err != nil {
			return err
		}
		for ids := range slices.Chunk(rows, freedAtOnce) {
			if err := m.some(ctx, ids, false); err != nil {
				return err
			}
		}
	}
	return m.some(ctx, []string{m.request.ID}, true)
}

func (m *fileMove) some(ctx context.Context, owners []string, last bool) error {
	owned, err := m.q.Owned(ctx, owners...)
	if err != nil || len(owned) == 0 && !last {
		return err
	}
	if err := m.describe(ctx, owned); err != nil {
		return err
	}
	for _, o := range owned {
		for _, file := range o.Files {
			if err := m.save(ctx, file); err != nil {
				return err
			}
		}
	}
	return m.q.Free(ctx, m.request, owned, last)
}

// describe gives each file its name and SHA-256, and sees that the database lists it.
func (m *fileMove) describe(ctx context.Context, owned []queue.Owned) error {
	allListed := true
	for i, o := range owned {
		listed := m.listed[database.RowNumber(o.Owner)]
		var described []queue.File
		for _, file := range o.Files {
			if at := slices.IndexFunc(listed, func(known queue.File) bool { return known.ID == file.ID }); at >= 0 {
				described = append(described, listed[at])
				continue
			}
			allListed = false
			var err error
			if file.SHA256 == "" { // It was replaced before any record named it.
				file, err = m.q.Digest(ctx, file)
			}
			if err == nil {
				described = append(described, file)
			} else if !errors.Is(err, queue.ErrNotFound) {
				return err
			}
		}
		owned[i].Files = described
	}
	if allListed {
		return nil
	}
	return m.database.ListFiles(ctx, m.request, owned)
}

// save passes over a file whose bytes Redis has lost, since waiting would not bring them back.
func (m *fileMove) save(ctx context.Context, file queue.File) error {
	var readErr error
	err := m.store.Save(ctx, file, func(w io.Writer) error {
		readErr = m.q.Load(ctx, file, w)
		return readErr
	})
	if errors.Is(readErr, queue.ErrNotFound) {
		zerolog.Ctx(ctx).Warn().Str("job", m.request.ID).Str("file", file.Name).Msg("neither Redis nor the store has this file")
		return nil
	}
	if err == nil {
		m.stored = append(m.stored, file.SHA256)
	}
	return err
}

// removeReleased removes from the store the contents that no job has any longer.
func (r *recorder) removeReleased(ctx context.Context, db *database.DB) (total database.Removed, err error) {
	for {
		removed, err := db.RemoveReleased(ctx, r.store.Remove)
		total.Gone += removed.Gone
		total.Shared += removed.Shared
		if err != nil || removed == (database.Removed{}) {
			return total, err
		}
	}
}
