package queue

import (
	"context"
	"encoding/json"
	"slices"
)

var (
	putBackScript   = script("putback")
	holdAgainScript = script("holdagain")
)

// Recovered is a job from the records, to replace what a restored Redis has of it.
type Recovered struct {
	// Snapshot is of a request that has ended or failed, or of a row that has done either or is queued.
	Snapshot
	// Replaces is the version that Redis has, or 0 if it has no such job.
	Replaces int
	// Archived lists the job's files that the archive has.
	Archived []File
	// KnownAs, if set, lets later jobs know that they repeat it.
	KnownAs *Repeat
	// By and What, if given, make it a new version with this line of history.
	By, What string
}

// PutBack stores recovered jobs, and tells nobody. A batch must come before its rows. It returns ErrConflict if any
// job has changed meanwhile; the others are stored.
func (q *Queue) PutBack(ctx context.Context, jobs ...Recovered) error {
	for chunk := range slices.Chunk(jobs, entriesPerScript) {
		wire := make([]args, len(chunk))
		for i, job := range chunk {
			wire[i] = args{"id": job.ID, "version": job.Replaces, "fields": job.Fields, "by": job.By}.
				with("what", job.What, job.What != "").
				with("known_as", job.KnownAs.wire(), job.KnownAs != nil).
				with("history", asTexts(job.History), len(job.History) > 0).
				with("sent", asTexts(job.Sent), len(job.Sent) > 0).
				with("freed", wireFreed(job.Archived), len(job.Archived) > 0)
		}
		changed, err := q.runNumber(ctx, putBackScript, args{"jobs": wire})
		if err != nil {
			return err
		}
		if changed > 0 {
			return ErrConflict
		}
	}
	return nil
}

func asTexts(lines []json.RawMessage) []string {
	all := make([]string, len(lines))
	for i, line := range lines {
		all[i] = string(line)
	}
	return all
}

// HeldKey is a business key, and the job or row that holds it.
type HeldKey struct {
	Process string `json:"process"`
	Key     string `json:"key"`
	Job     string `json:"job"`
}

// HoldKeys gives business keys back to their jobs. It returns, for each other job that had taken one, the job that
// holds it now.
func (q *Queue) HoldKeys(ctx context.Context, keys []HeldKey) (displaced map[string]string, err error) {
	displaced = map[string]string{}
	for chunk := range slices.Chunk(keys, 1000) {
		reply, err := q.run(ctx, holdAgainScript, args{"keys": chunk})
		if err != nil {
			return nil, err
		}
		for pair := range slices.Chunk(texts(reply), 2) {
			displaced[pair[0]] = pair[1]
		}
	}
	return displaced, nil
}

// KeyHolder returns the job that holds a business key, or "".
func (q *Queue) KeyHolder(ctx context.Context, process, key string) (string, error) {
	holders, err := q.client.HMGet(ctx, q.key("keys", process), key).Result()
	if err != nil {
		return "", q.explain(err)
	}
	return texts(holders)[0], nil
}

// Remember keeps these jobs from being added again, and entries and changes with these Once names from acting.
func (q *Queue) Remember(ctx context.Context, jobs, onces []string) error {
	names := slices.Clone(onces)
	for _, id := range jobs {
		names = append(names, "job:"+id)
	}
	for chunk := range slices.Chunk(names, 1000) {
		if _, err := q.run(ctx, holdAgainScript, args{"seen": chunk}); err != nil {
			return err
		}
	}
	return nil
}
