package records

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/database"
)

// Actions lists what can become of a mail.
func Actions() []string { return []string{"queue", "reply", "reject", "ignore"} }

// MailQuery chooses mails. Every field that is set must fit. Its zero value is the oldest 500.
type MailQuery struct {
	// Action is one of [Actions].
	Action  string
	Process string
	// Job is the whole id of the job that the mail started or concerns.
	Job string
	// From and Search are as in a [Query]. A mail is searched by its subject, its sender and the sender's name.
	From, Search string
	// Period bounds the time at which the mail was dealt with.
	Period

	Newest bool
	Cursor int64
	Limit  int
}

// MailPage is some of the mails that a query chooses. Its other fields are as in a [Page].
type MailPage struct {
	Mails      []queue.Mail
	Next       int64
	Incomplete error
}

// Mails returns one page of mails' fates. Without records, the last 20,000 are known.
func (r *Reader) Mails(ctx context.Context, query MailQuery) (page MailPage, err error) {
	limit := cmp.Or(query.Limit, defaultLimit)
	query.Limit = limit + 1
	s := r.mailSearch(query, func(mail queue.Mail) error {
		if len(page.Mails) == limit {
			page.Next = page.Mails[limit-1].Ordinal
			return errEnough
		}
		page.Mails = append(page.Mails, mail)
		return nil
	})
	if err := s.run(ctx); err != nil && !errors.Is(err, errEnough) {
		return MailPage{}, err
	}
	page.Incomplete = s.incomplete
	return page, nil
}

// EachMail visits every mail that query chooses, whatever its Limit, until visit returns an error.
func (r *Reader) EachMail(ctx context.Context, query MailQuery, visit func(queue.Mail) error) error {
	query.Limit = defaultLimit
	s := r.mailSearch(query, visit)
	if err := s.run(ctx); err != nil {
		return err
	}
	return incomplete(s.incomplete)
}

type mailSearch struct {
	*Reader
	MailQuery
	from       person
	words      []string
	visit      func(queue.Mail) error
	incomplete error
}

func (r *Reader) mailSearch(query MailQuery, visit func(queue.Mail) error) *mailSearch {
	return &mailSearch{Reader: r, MailQuery: query, from: personOf(query.From), words: wordsOf(query.Search), visit: visit}
}

// run splits the mails at the last one that is recorded. The database has those up to it, and Redis the others.
func (s *mailSearch) run(ctx context.Context) error {
	if s.scope.Caller != "" {
		return nil
	}
	db, reached, err := s.openDatabase(ctx)
	if !isAbsent(err) {
		s.incomplete = err
	}
	older := s.bounds()
	newer := s.bounds()
	older.Before = min(older.Before, reached.Mail+1)
	newer.After = max(newer.After, reached.Mail)
	recorded := func() error {
		if db == nil {
			return nil
		}
		return s.each(older, func(within queue.MailRange) ([]queue.Mail, error) { return db.Mails(ctx, s.filter(within)) })
	}
	unrecorded := func() error {
		return s.each(newer, func(within queue.MailRange) ([]queue.Mail, error) { return s.q.Mails(ctx, within) })
	}
	parts := []func() error{recorded, unrecorded}
	if s.Newest {
		slices.Reverse(parts)
	}
	if err := parts[0](); err != nil {
		return err
	}
	return parts[1]()
}

func (s *mailSearch) bounds() queue.MailRange {
	within := queue.MailRange{Before: endless, Newest: s.Newest, Limit: s.Limit}
	if !s.Since.IsZero() {
		within.After = queue.MailOrdinal(s.Since) - 1
	}
	if !s.Until.IsZero() {
		within.Before = queue.MailOrdinal(s.Until)
	}
	if s.Cursor != 0 && s.Newest {
		within.Before = min(within.Before, s.Cursor)
	} else if s.Cursor != 0 {
		within.After = max(within.After, s.Cursor)
	}
	return within
}

func (s *mailSearch) filter(within queue.MailRange) database.MailFilter {
	texts := slices.Concat(s.words, s.from.parts())
	if s.from.address != "" {
		texts = append(texts, s.from.address)
	}
	return database.MailFilter{MailRange: within, Processes: s.scope.narrowed(s.Process), Action: s.Action, Job: s.Job, Texts: texts}
}

func (s *mailSearch) each(within queue.MailRange, read func(queue.MailRange) ([]queue.Mail, error)) error {
	for {
		mails, err := read(within)
		if err != nil {
			return err
		}
		for _, mail := range mails {
			if !s.fits(mail) {
				continue
			}
			if err := s.visit(mail); err != nil {
				return err
			}
		}
		if len(mails) < within.Limit {
			return nil
		}
		if s.Newest {
			within.Before = mails[len(mails)-1].Ordinal
		} else {
			within.After = mails[len(mails)-1].Ordinal
		}
		within.Limit = defaultLimit
	}
}

func (s *mailSearch) fits(mail queue.Mail) bool {
	switch {
	case wasErased(mail), s.Action != "" && mail.Action != s.Action, s.Job != "" && mail.Job != s.Job:
		return false
	case s.Process != "" && mail.Process != s.Process, !s.scope.hasProcess(mail.Process), !s.from.is(mail.From, mail.Name):
		return false
	}
	return len(s.words) == 0 || hasAll(database.MailSearchText(mail), s.words)
}
