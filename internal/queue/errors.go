package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

// What a change can run into.
var (
	// ErrNotFound means that there is no such job or file.
	ErrNotFound = errors.New("not found")
	// ErrConflict means that the job changed since it was read, or that the caller no longer holds it.
	ErrConflict = errors.New("conflict: the job was changed by someone else")
	// ErrKeyTaken means that another job holds the business key.
	ErrKeyTaken = errors.New("another job holds that key")
	// ErrTwin means that a rejected job cannot be queued, since a failed job has its latest fingerprint.
	ErrTwin = errors.New("the same request has failed: retry or cancel that job instead")
)

// What can be wrong with the server.
var (
	// ErrOutage marks an error that may pass by itself: Redis cannot be reached, is starting, or is failing over.
	ErrOutage = errors.New("it is out of service")
	// ErrFull means that Redis has reached its maxmemory.
	ErrFull = errors.New("it is full: raise maxmemory or shorten retention")
	// ErrNotReplicated means that a change was made, but fewer replicas than [Options.WaitReplicas] confirmed it.
	ErrNotReplicated = errors.New("too few replicas confirmed the write")
	// ErrFormat marks an error about the format of the stored data.
	ErrFormat = errors.New("its data has another format")
	// ErrCluster means that the server is a node of a Cluster, and the URL does not say so.
	ErrCluster = errors.New("it is part of a Cluster: start redis.url with redis+cluster://")
	// ErrPassword marks a refused or missing password.
	ErrPassword = errors.New("the password is wrong")
	// ErrForbidden marks a command or key that the Redis user has no right to.
	ErrForbidden = errors.New("the user lacks a permission")
)

// markedError reads as its cause does, and is also one of the errors above.
type markedError struct{ cause, mark error }

func (e markedError) Error() string   { return e.cause.Error() }
func (e markedError) Unwrap() []error { return []error{e.cause, e.mark} }

// explain takes an error from the Redis client. It names the server, and says what kind of error it is.
func (q *Queue) explain(err error) error {
	if err == nil {
		return nil
	}
	return q.withServer(classify(err))
}

func (q *Queue) withServer(err error) error { return fmt.Errorf("%s: %w", q.server, err) }

// classify goes by the code that Redis starts an error reply with. An error that is no reply is the network's.
func classify(err error) error {
	reply, isReply := errors.AsType[redis.Error](err)
	if !isReply {
		if errors.Is(err, context.Canceled) || errors.Is(err, redis.ErrClosed) {
			return err
		}
		return markedError{err, ErrOutage}
	}
	code, rest, _ := strings.Cut(strings.TrimPrefix(reply.Error(), "ERR "), " ")
	passing := []string{"LOADING", "BUSY", "MISCONF", "MASTERDOWN", "CLUSTERDOWN", "TRYAGAIN", "NOREPLICAS"}
	switch {
	case code == "FORMAT":
		return otherFormat(rest)
	case code == "OOM":
		return ErrFull
	case code == "MOVED":
		return ErrCluster
	case code == "NOPERM":
		return markedError{err, ErrForbidden}
	case code == "AUTH" || redis.IsAuthError(reply):
		return markedError{err, ErrPassword}
	case slices.Contains(passing, code) || redis.IsReadOnlyError(reply) || redis.IsMaxClientsError(reply):
		return markedError{err, ErrOutage}
	}
	return err
}

func otherFormat(stored string) error {
	if stored == previousFormat {
		return markedError{fmt.Errorf("its data has format %s: run mailrun again, which converts it to format %s", stored, format), ErrFormat}
	}
	return markedError{fmt.Errorf("its data has format %s and this mailrun reads format %s: upgrade mailrun", stored, format), ErrFormat}
}
