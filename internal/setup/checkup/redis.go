package checkup

import (
	"context"
	"crypto/x509"
	"errors"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// redis returns the mailboxes that dispatch is known to have read before. It leaves the data's format unmarked.
func (r *report) redis(ctx context.Context, s *settings.Settings) (dispatched map[string]bool) {
	q, err := s.Queue(ctx)
	if err != nil {
		r.unreached(err, redisFix(err))
		return nil
	}
	defer q.Close()
	status, err := q.Status(ctx)
	if err != nil {
		r.unreached(err, redisFix(err))
		return nil
	}
	r.add(OK, "it answers; the namespace is %q", s.Redis.Namespace)
	if q.Outdated() {
		r.add(Note, "its data has format 1, and the next command that uses it will migrate it to format 2; "+
			"older releases then refuse it, so stop them on every machine first")
	}
	if server, err := q.ServerSettings(ctx); err != nil || server["appendonly"] == "" {
		r.add(Note, "it does not show its settings; ask whoever runs it for appendonly yes, appendfsync always and maxmemory-policy noeviction")
	} else {
		r.persistence(server)
		r.eviction(server)
	}
	r.memory(s, status.Memory)
	r.disturbedJobs(ctx, s, q)
	dispatched = map[string]bool{}
	_, dispatched[settings.MainMailbox] = status.Stages["dispatch"]
	for _, box := range s.Mailboxes[1:] {
		state, err := q.Mailbox(box.Name).State(ctx)
		dispatched[box.Name] = err == nil && !state.ReadUpTo.IsZero()
	}
	return dispatched
}

func redisFix(err error) string {
	switch {
	case errors.Is(err, queue.ErrForbidden):
		return "let this Redis user read, write and run scripts on the namespace's keys"
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return "if a private CA signed it, name that CA's certificate in redis.ca_file"
	case errors.Is(err, queue.ErrPassword):
		return "check the password: password_file or password_env under [redis]"
	case errors.Is(err, queue.ErrFormat), errors.Is(err, queue.ErrURL), errors.Is(err, queue.ErrCluster): // each names its own fix
		return ""
	}
	return "start Redis, or correct redis.url"
}

func (r *report) persistence(server map[string]string) {
	switch {
	case server["appendonly"] != "yes":
		r.add(Warning, "persistence is weak: with appendonly no, a crash loses every job since the last snapshot; "+
			"run CONFIG SET appendonly yes, CONFIG SET appendfsync always and CONFIG REWRITE in redis-cli")
	case server["appendfsync"] == "":
		r.add(Note, "it does not show all its settings; ask whoever runs it for appendfsync always")
	case server["appendfsync"] != "always":
		r.add(Warning, "persistence is weak: with appendfsync %s, a power cut can lose a job or repeat a step; "+
			"run CONFIG SET appendfsync always and CONFIG REWRITE in redis-cli", server["appendfsync"])
	default:
		r.add(OK, "every change is on disk before it counts")
	}
}

func (r *report) eviction(server map[string]string) {
	if policy := server["maxmemory-policy"]; policy != "" && policy != "noeviction" {
		r.add(Warning, "with maxmemory-policy %s, eviction can drop jobs and files when memory runs short; "+
			"run CONFIG SET maxmemory-policy noeviction and CONFIG REWRITE in redis-cli", policy)
	}
}
