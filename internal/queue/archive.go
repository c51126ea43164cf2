package queue

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

var (
	freeScript   = script("free")
	unfreeScript = script("unfree")
)

// unfreeTries allows for several jobs in one update, and for files that are freed again meanwhile.
const unfreeTries = 10

// Archive is the records' store, which has the files that were freed from Redis.
type Archive interface {
	// Load is as [Queue.Load].
	Load(ctx context.Context, file File, w io.Writer) error
}

// UseArchive lets Load read freed files, and Update bring them back for a job that goes on after it had ended.
func (q *Queue) UseArchive(archive Archive) { q.archive.Store(&archive) }

// loadArchived writes a freed file to w, which has had its first skip bytes. An archive that is out of reach gives
// ErrNotFound too, since that concerns this file alone and must not be taken for trouble with Redis.
func (q *Queue) loadArchived(ctx context.Context, file File, skip int64, w io.Writer) error {
	archive := q.archive.Load()
	if archive == nil {
		return fmt.Errorf("the stored copy of %s: %w", file.Name, ErrNotFound)
	}
	rest := &skippingWriter{to: w, skip: skip}
	err := (*archive).Load(ctx, file, rest)
	if err == nil || rest.err != nil {
		return rest.err
	}
	return markedError{err, ErrNotFound}
}

type skippingWriter struct {
	to   io.Writer
	skip int64
	err  error
}

func (s *skippingWriter) Write(p []byte) (int, error) {
	skipped := min(s.skip, int64(len(p)))
	s.skip -= skipped
	_, s.err = s.to.Write(p[skipped:])
	return len(p), s.err
}

// Unfreed returns up to limit ended requests whose files are due to be stored.
func (q *Queue) Unfreed(ctx context.Context, limit int) ([]string, error) {
	now, err := q.client.Time(ctx).Result()
	if err != nil {
		return nil, q.explain(err)
	}
	due := &redis.ZRangeBy{Min: "-inf", Max: strconv.FormatInt(now.UnixMilli(), 10), Count: int64(limit)}
	ids, err := q.client.ZRangeByScore(ctx, q.key("unfreed"), due).Result()
	return ids, q.explain(err)
}

// Owned is the files that a request or a row keeps.
type Owned struct {
	Owner string
	Files []File
}

// Owned lists the files of those jobs that have any, freed ones included. Of a file that is still in Redis it knows
// only the ID and the Size.
func (q *Queue) Owned(ctx context.Context, ids ...string) ([]Owned, error) {
	pipe := q.client.Pipeline()
	held := make([]*redis.StringSliceCmd, len(ids))
	freed := make([]*redis.StringSliceCmd, len(ids))
	for i, id := range ids {
		held[i] = pipe.SMembers(ctx, q.key("files", id))
		freed[i] = pipe.HVals(ctx, q.key("freed", id))
	}
	if err := q.execDamaged(ctx, pipe); err != nil {
		return nil, err
	}
	sizes := map[string]*redis.IntCmd{}
	for _, files := range held {
		for _, id := range files.Val() {
			sizes[id] = pipe.StrLen(ctx, q.key("file", id))
		}
	}
	if err := q.execDamaged(ctx, pipe); err != nil {
		return nil, err
	}
	var all []Owned
	for i, owner := range ids {
		files := decodeFreed(freed[i].Val())
		for _, id := range held[i].Val() {
			files = append(files, File{ID: id, Size: sizes[id].Val()})
		}
		if len(files) > 0 {
			all = append(all, Owned{owner, files})
		}
	}
	return all, nil
}

func decodeFreed(entries []string) (files []File) {
	for _, entry := range entries {
		var file File
		if json.Unmarshal([]byte(entry), &file) == nil {
			files = append(files, file)
		}
	}
	return files
}

func wireFreed(files []File) []args {
	wire := make([]args, len(files))
	for i, file := range files {
		wire[i] = args{"id": file.ID, "json": Compact(file)}
	}
	return wire
}

// Free deletes from Redis the files of an ended request, or of its rows, once the archive has them all. With last,
// the request may then be purged. It returns ErrConflict if the request has changed, or must keep its files for now.
func (q *Queue) Free(ctx context.Context, request *Job, owned []Owned, last bool) error {
	owners := make([]args, len(owned))
	for i, o := range owned {
		owners[i] = args{"id": o.Owner, "files": wireFreed(o.Files)}
	}
	arguments := args{"id": request.ID, "version": request.Version, "last": last}.with("owners", owners, len(owners) > 0)
	freed, err := q.runNumber(ctx, freeScript, arguments)
	if err == nil && freed == 0 {
		return ErrConflict
	}
	return err
}

// FreeLater leaves a request out of [Queue.Unfreed] for a while, or until it next changes.
func (q *Queue) FreeLater(ctx context.Context, id string, after time.Duration) error {
	_, err := q.run(ctx, freeScript, args{"id": id, "later": after.Milliseconds()})
	return err
}

// An Unsent notice is in the outbox, or dead.
type Unsent struct {
	ID, Event, To string
	Dead          bool
}

// UnsentByJob returns the unsent notices, oldest first, under their jobs' ids. Those about no job are under "".
func (q *Queue) UnsentByJob(ctx context.Context) (map[string][]Unsent, error) {
	byJob := map[string][]Unsent{}
	for _, set := range []string{"outbox:dead", "outbox"} {
		ids, err := q.client.ZRange(ctx, q.key(set), 0, -1).Result()
		if err != nil {
			return nil, q.explain(err)
		}
		for chunk := range slices.Chunk(ids, 1000) {
			pipe := q.client.Pipeline()
			replies := make([]*redis.SliceCmd, len(chunk))
			for i, id := range chunk {
				replies[i] = pipe.HMGet(ctx, q.key("notice", id), "job", "event", "to")
			}
			if err := q.exec(ctx, pipe); err != nil {
				return nil, err
			}
			for i, reply := range replies {
				fields := texts(reply.Val())
				byJob[fields[0]] = append(byJob[fields[0]], Unsent{chunk[i], fields[1], fields[2], set != "outbox"})
			}
		}
	}
	return byJob, nil
}

// withFilesBack runs the update script, and again after it has asked for a job's freed files.
func (q *Queue) withFilesBack(ctx context.Context, update func() (any, error)) (reply any, err error) {
	for range unfreeTries {
		reply, err = update()
		if err != nil || list(reply)[0] != "freed" {
			break
		}
		if err := q.unfree(ctx, texts(reply)[1]); err != nil {
			return nil, err
		}
	}
	return reply, err
}

// Digest fills in the SHA256 of a file that Redis has.
func (q *Queue) Digest(ctx context.Context, file File) (File, error) {
	sum := sha256.New()
	for offset := int64(0); offset < file.Size; offset += fileChunk {
		chunk, err := q.client.GetRange(ctx, q.key("file", file.ID), offset, offset+fileChunk-1).Bytes()
		if err != nil {
			return file, q.explain(err)
		}
		if len(chunk) == 0 {
			return file, ErrNotFound
		}
		sum.Write(chunk)
	}
	file.SHA256 = hex.EncodeToString(sum.Sum(nil))
	return file, nil
}

// unfree brings a job's freed files back to Redis, with its child's, since a worker may have no other way to them.
func (q *Queue) unfree(ctx context.Context, id string) error {
	job, err := q.Job(ctx, id)
	if err != nil {
		return err
	}
	if job.Child != "" && job.Child != id {
		if exists, _ := q.client.Exists(ctx, q.key("job", job.Child)).Result(); exists == 1 {
			if err := q.unfree(ctx, job.Child); err != nil {
				return err
			}
		}
	}
	entries, err := q.client.HVals(ctx, q.key("freed", id)).Result()
	if err != nil || len(entries) == 0 {
		return q.explain(err)
	}
	if q.archive.Load() == nil {
		return markedError{errors.New("its files are in the records, and these settings have no [records]"), ErrNotFound}
	}
	files := decodeFreed(entries)
	for _, file := range files {
		if err := q.upload(ctx, file); err != nil {
			return err
		}
	}
	_, err = q.run(ctx, unfreeScript, args{"id": id}.with("files", files, len(files) > 0))
	return err
}

// upload copies a file from the archive under its old id, unless another job has kept it in Redis.
func (q *Queue) upload(ctx context.Context, file File) error {
	key := q.key("file", file.ID)
	if exists, err := q.client.Exists(ctx, key).Result(); err != nil || exists == 1 {
		return q.explain(err)
	}
	content, archived := io.Pipe()
	go func() { archived.CloseWithError(q.loadArchived(ctx, file, 0, archived)) }()
	defer content.Close()
	copied, err := q.Store(ctx, file.Name, file.Size, content)
	if err == nil {
		_, err = io.Copy(io.Discard, content) // The archive's verdict comes after the last byte.
	}
	if err != nil {
		return err
	}
	return q.explain(q.client.RenameNX(ctx, q.key("file", copied.ID), key).Err())
}
