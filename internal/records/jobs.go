package records

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/database"
)

// Page is some of the jobs that a query chooses.
type Page struct {
	Jobs []Job
	// Next is the Cursor of the next page, or 0 after the last.
	Next int64
	// Incomplete says why the records could not be read, in which case the page has only what Redis has.
	Incomplete error
}

// errEnough ends a search that has found all that was asked for.
var errEnough = errors.New("enough")

// Jobs returns one page, which is full unless it is the last. A job that Redis has is given as Redis has it now.
// Without records, a search reads through the jobs in Redis until it has a page.
func (r *Reader) Jobs(ctx context.Context, query Query) (page Page, err error) {
	limit := cmp.Or(query.Limit, defaultLimit)
	query.Limit = limit + 1
	var last int64
	s := search{Reader: r, matcher: newMatcher(query, r.scope), visit: func(job Job, cursor int64) error {
		if len(page.Jobs) == limit {
			page.Next = last
			return errEnough
		}
		page.Jobs = append(page.Jobs, job)
		last = cursor
		return nil
	}}
	if err := s.run(ctx); err != nil && !errors.Is(err, errEnough) {
		return Page{}, err
	}
	page.Incomplete = s.incomplete
	return page, nil
}

// ErrIncomplete is wrapped by the error of [Reader.EachJob] or [Reader.EachMail] if the records could not be read.
// What Redis has was visited all the same.
var ErrIncomplete = errors.New("only what Redis has could be read")

// EachJob visits every job that query chooses, whatever its Limit, until visit returns an error.
func (r *Reader) EachJob(ctx context.Context, query Query, visit func(Job) error) error {
	query.Limit = defaultLimit
	s := search{Reader: r, matcher: newMatcher(query, r.scope), visit: func(job Job, _ int64) error { return visit(job) }}
	if err := s.run(ctx); err != nil {
		return err
	}
	return incomplete(s.incomplete)
}

func incomplete(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrIncomplete, cause)
}

// A search visits jobs in order, each with the cursor that leads past it.
type search struct {
	*Reader
	matcher
	visit      func(job Job, cursor int64) error
	incomplete error
}

func (s *search) run(ctx context.Context) error {
	switch {
	case s.Parent != "":
		return s.rows(ctx)
	case s.s.Records == nil:
		return s.inRedis(ctx, s.Cursor, func(job *queue.Job) error { return s.visit(Job{Job: job}, job.Order()) })
	}
	return s.inBoth(ctx)
}

// inRedis visits the requests in Redis that fit, after one in the order of arrival.
func (s *search) inRedis(ctx context.Context, cursor int64, visit func(*queue.Job) error) error {
	filter := queue.Filter{State: s.State, Process: s.Process, From: s.from.address, Newest: s.Newest, Cursor: cursor, Limit: s.Limit}
	for {
		jobs, next, err := s.q.Jobs(ctx, filter)
		if err != nil {
			return err
		}
		for _, job := range jobs {
			if !s.fitsWhole(job) {
				continue
			}
			if err := visit(job); err != nil {
				return err
			}
		}
		if next == 0 {
			return nil
		}
		filter.Cursor = next
		filter.Limit = defaultLimit
	}
}

// A candidate is a request that may fit. The database chose it, or else Redis has it unrecorded.
type candidate struct {
	database.Hit
	recorded bool
}

// inBoth merges what the database finds with what it does not have yet.
func (s *search) inBoth(ctx context.Context) error {
	recording, err := s.q.Recording(ctx)
	if err != nil {
		return err
	}
	db, reached, err := s.openDatabase(ctx)
	if !isAbsent(err) {
		s.incomplete = err
	}
	filter := s.filter()
	filter.Limit = s.Limit
	// This is read before the database is searched, so a job that is recorded meanwhile is in both, not in neither.
	unrecorded, err := s.unrecorded(ctx, filter, db != nil && recording.TakenIn && reached.Change >= recording.Handed)
	if err != nil {
		return err
	}
	for {
		var hits []database.Hit
		if db != nil {
			if hits, err = db.Find(ctx, filter); err != nil {
				return err
			}
		}
		isLast := len(hits) < filter.Limit
		due := len(unrecorded)
		if !isLast {
			due = s.countUpTo(unrecorded, hits[len(hits)-1].Ordinal)
		}
		for some := range slices.Chunk(s.merge(hits, unrecorded[:due]), filter.Limit) {
			if err := s.visitAll(ctx, db, some); err != nil {
				return err
			}
		}
		if isLast {
			return nil
		}
		unrecorded = unrecorded[due:]
		if s.Newest {
			filter.Before = hits[len(hits)-1].Ordinal
		} else {
			filter.After = hits[len(hits)-1].Ordinal
		}
		filter.Limit = defaultLimit
	}
}

// openDatabase returns the database only if it answers.
func (r *Reader) openDatabase(ctx context.Context) (*database.DB, database.HandOver, error) {
	db, err := r.db.get(ctx)
	if err != nil {
		return nil, database.HandOver{}, err
	}
	reached, err := db.HandOver(ctx)
	if err != nil {
		return nil, reached, err
	}
	return db, reached, nil
}

// unrecorded lists, in order, the requests that fit and that the database may lack as they are now. Unless the
// database is in step with Redis, that is any of them.
func (s *search) unrecorded(ctx context.Context, bounds database.Filter, inStep bool) (found []candidate, err error) {
	add := func(job *queue.Job) error {
		if ordinal := database.Ordinal(job); bounds.After < ordinal && ordinal < bounds.Before {
			found = append(found, candidate{Hit: database.Hit{Ordinal: ordinal, ID: job.ID}})
		}
		return nil
	}
	if inStep {
		err = s.eachChanged(ctx, add)
	} else {
		err = s.inRedis(ctx, 0, add)
	}
	slices.SortFunc(found, s.compare)
	return found, err
}

func (s *search) eachChanged(ctx context.Context, visit func(*queue.Job) error) error {
	changed, err := s.q.Unrecorded(ctx, 0)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(changed, defaultLimit) {
		ids := make([]string, len(some))
		for i, request := range some {
			ids[i] = request.ID
		}
		jobs, err := s.q.JobsByID(ctx, ids...)
		if err != nil {
			return err
		}
		for _, job := range jobs {
			if !s.fitsWhole(job) {
				continue
			}
			if err := visit(job); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *search) compare(a, b candidate) int {
	if s.Newest {
		return cmp.Compare(b.Ordinal, a.Ordinal)
	}
	return cmp.Compare(a.Ordinal, b.Ordinal)
}

// countUpTo counts the candidates that do not come after an ordinal.
func (s *search) countUpTo(candidates []candidate, ordinal int64) int {
	limit := candidate{Hit: database.Hit{Ordinal: ordinal}}
	count := slices.IndexFunc(candidates, func(c candidate) bool { return s.compare(c, limit) > 0 })
	if count < 0 {
		return len(candidates)
	}
	return count
}

func (s *search) merge(hits []database.Hit, unrecorded []candidate) []candidate {
	var merged []candidate
	for _, hit := range hits {
		merged = append(merged, candidate{Hit: hit, recorded: true})
	}
	for _, c := range unrecorded {
		if !slices.ContainsFunc(hits, func(hit database.Hit) bool { return hit.ID == c.ID && database.SameSecond(hit.Ordinal, c.Ordinal) }) {
			merged = append(merged, c)
		}
	}
	slices.SortStableFunc(merged, s.compare)
	return merged
}

// visitAll reads the candidates, from Redis if it has them, and visits those that fit.
func (s *search) visitAll(ctx context.Context, db *database.DB, candidates []candidate) error {
	jobs, err := s.read(ctx, db, candidates)
	if err != nil {
		return err
	}
	for i, c := range candidates {
		job := jobs[i]
		if job.Job == nil || !s.fits(job.Job) {
			continue
		}
		if c.recorded && s.approver.pattern != nil { // The database looked only for a part of it.
			decisions, err := db.Decisions(ctx, c.Ordinal)
			if err != nil {
				return err
			}
			if !s.hasApprover(decisions) {
				continue
			}
		}
		if err := s.visit(job, c.Ordinal); err != nil {
			return err
		}
	}
	return nil
}

// read returns a job for each candidate. It is empty for one that has been erased meanwhile.
func (s *search) read(ctx context.Context, db *database.DB, candidates []candidate) ([]Job, error) {
	ids := make([]string, len(candidates))
	for i, c := range candidates {
		ids[i] = c.ID
	}
	kept, err := s.q.JobsByID(ctx, ids...)
	if err != nil {
		return nil, err
	}
	byID := map[string]*queue.Job{}
	for _, job := range kept {
		byID[job.ID] = job
	}
	jobs := make([]Job, len(candidates))
	places := map[int64]int{}
	var purged []int64
	for i, c := range candidates {
		if job := byID[c.ID]; job != nil && database.SameSecond(database.Ordinal(job), c.Ordinal) {
			jobs[i].Job = job
		} else if db != nil {
			places[c.Ordinal] = i
			purged = append(purged, c.Ordinal)
		}
	}
	if len(purged) == 0 {
		return jobs, nil
	}
	records, err := db.Requests(ctx, purged)
	for _, record := range records {
		jobs[places[record.Ordinal]] = Job{Job: jobOf(record), Purged: true}
	}
	return jobs, err
}
