package queue

import (
	"context"
	"io"
	"time"

	store "github.com/mailrun/mailrun/internal/queue"
)

var (
	// ErrNotFound means that there is no such job or file.
	ErrNotFound = store.ErrNotFound
	// ErrConflict means that the job changed since it was read, or that the caller no longer holds it.
	ErrConflict = store.ErrConflict
	// ErrFull means that Redis has reached its maxmemory.
	ErrFull = store.ErrFull
	// ErrKeyTaken means that another job holds the business key.
	ErrKeyTaken = store.ErrKeyTaken
	// ErrTwin means that a rejected job cannot be queued, since a failed job has its latest fingerprint.
	ErrTwin = store.ErrTwin
	// ErrNotReplicated means that a change was made, but fewer replicas than [Options.WaitReplicas] confirmed it.
	ErrNotReplicated = store.ErrNotReplicated
	// ErrURL is wrapped by errors in [Options.URL]. They never quote the URL, which may hold a password.
	ErrURL = store.ErrURL
)

// Options say where the data is.
type Options struct {
	// URL is redis://, rediss:// or unix://, or one of the Sentinel and Cluster forms in docs/reference/durability.md.
	URL string
	// Password, if set, replaces the one in the URL.
	Password string
	// Namespace starts every key. Default: "mailrun".
	Namespace string
	// Lease is how long after a holder has died its work is taken over. Default: 30 s. Too short, and a stall fails jobs.
	Lease time.Duration
	// WaitReplicas is how many replicas must have a new job, or a change marked Durable, before the call succeeds.
	WaitReplicas int
}

// Queue is one namespace in Redis. It is safe for concurrent use.
type Queue struct{ store *store.Queue }

// Open connects to Redis. It refuses data written by a newer mailrun, and marks that of an older one as upgraded.
func Open(ctx context.Context, options Options) (*Queue, error) {
	q, err := store.Open(ctx, store.Options{
		URL: options.URL, Password: options.Password, Namespace: options.Namespace,
		Lease: options.Lease, WaitReplicas: options.WaitReplicas,
	})
	if err != nil {
		return nil, err
	}
	// Progress belongs to the stages, so the next of them to run rewrites it.
	if err := q.Migrate(ctx, nil); err != nil {
		_ = q.Close()
		return nil, err
	}
	return &Queue{q}, nil
}

// Close ends the connections.
func (q *Queue) Close() error { return q.store.Close() }

// Wake returns a channel that receives when stage, "work" or "send", may have something new to do, until ctx ends.
// Signals can be lost, so the caller must also look now and then.
func (q *Queue) Wake(ctx context.Context, stage string) <-chan struct{} {
	return q.store.Wake(ctx, stage)
}

// Replicated returns ErrNotReplicated unless [Options.WaitReplicas] replicas have all that Redis holds now.
func (q *Queue) Replicated(ctx context.Context) error { return q.store.Replicated(ctx) }

// Room returns how many more bytes fit before Redis passes 80% of its maxmemory, and whether it has such a limit.
func (q *Queue) Room(ctx context.Context) (bytes int64, limited bool, err error) {
	return q.store.Room(ctx)
}

// Lock takes or extends the lock called name for one lease, and reports whether owner has it.
func (q *Queue) Lock(ctx context.Context, name, owner string) (bool, error) {
	return q.store.Lock(ctx, name, owner)
}

// Unlock gives up a lock, if owner has it.
func (q *Queue) Unlock(ctx context.Context, name, owner string) error {
	return q.store.Unlock(ctx, name, owner)
}

// File is an attachment or a step's output, stored in a key of its own.
type File struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

func (f File) internal() store.File { return store.File(f) }

func exportFile(f store.File) File { return File(f) }

// Store uploads size bytes. The file expires unless it is then passed to Add or Update.
func (q *Queue) Store(ctx context.Context, name string, size int64, content io.Reader) (File, error) {
	file, err := q.store.Store(ctx, name, size, content)
	return File(file), err
}

// Load writes a file's bytes to w. It returns ErrNotFound if they are gone or are not the bytes that were stored.
func (q *Queue) Load(ctx context.Context, file File, w io.Writer) error {
	return q.store.Load(ctx, file.internal(), w)
}

// convert applies one conversion to each item. A nil slice stays nil.
func convert[From, To any](items []From, one func(From) To) (converted []To) {
	for _, item := range items {
		converted = append(converted, one(item))
	}
	return converted
}
