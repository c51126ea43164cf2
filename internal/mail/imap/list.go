package imap

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/emersion/go-imap/v2"
)

// SEARCH compares bare dates, in whatever zone each mail was stamped (RFC 3501 6.4.4). That date
// is at most a day from the one in UTC.
const day = 24 * time.Hour

// An Entry is a mail in the inbox.
type Entry struct {
	UID     uint32
	Size    int64     // only an estimate on Exchange
	Arrived time.Time // zero if the server does not say
}

// List returns every mail that is not flagged \Deleted, oldest first. Unless since is zero, it
// leaves out mail that arrived earlier. It also leaves out the UIDs up to after. Straight after
// Open it tells of the inbox as it was then.
func (b *Inbox) List(ctx context.Context, since time.Time, after uint32) (entries []Entry, err error) {
	fresh := b.justOpened() && !b.listed
	b.listed = true
	nothingNew := after > 0 && uint32(b.selected.UIDNext) == after+1
	if fresh && (b.selected.NumMessages == 0 || nothingNew) {
		return nil, nil
	}
	err = b.do(ctx, func() error {
		entries, err = b.list(since, after, fresh)
		return b.failed("listing mail", err)
	})
	return entries, err
}

func (b *Inbox) list(since time.Time, after uint32, fresh bool) ([]Entry, error) {
	// Dovecot's SEARCH misses mail that the session has not yet been told of.
	if !fresh {
		if err := b.client.Noop().Wait(); err != nil {
			return nil, err
		}
	}
	b.takeNews()
	criteria := undeleted(shift(since, -day), time.Time{})
	if after > 0 {
		criteria.UID = []imap.UIDSet{{{Start: imap.UID(after + 1)}}}
	}
	uids, err := b.search(criteria)
	if err != nil {
		return nil, err
	}
	// A range that ends in "*" always takes in the last mail (RFC 3501 6.4.8).
	entries, err := b.describe(slices.DeleteFunc(uids, func(uid uint32) bool { return uid <= after }))
	if err != nil {
		return nil, err
	}
	b.known = make(map[uint32]Entry, len(entries))
	for _, e := range entries {
		if !e.Arrived.IsZero() {
			b.known[e.UID] = e
		}
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return !e.Arrived.IsZero() && e.before(since) })
	slices.SortFunc(entries, func(x, y Entry) int {
		return cmp.Or(x.Arrived.Compare(y.Arrived), cmp.Compare(x.UID, y.UID))
	})
	return entries, nil
}

// Count returns how many mails not flagged \Deleted arrived in [from, before). A zero from is no bound.
func (b *Inbox) Count(ctx context.Context, from, before time.Time) (n int, err error) {
	if !from.Before(before) || b.justOpened() && b.selected.NumMessages == 0 {
		return 0, nil
	}
	err = b.do(ctx, func() error {
		n, err = b.count(from, before)
		return b.failed("counting old mail", err)
	})
	return n, err
}

// count lets the server count the days that are surely inside, and asks for exact times only
// around the two ends.
func (b *Inbox) count(from, before time.Time) (int, error) {
	inside := undeleted(shift(from, 2*day), shift(before, -day))
	sure, err := b.search(inside)
	if err != nil {
		return 0, err
	}
	ends := undeleted(shift(from, -day), shift(before, 2*day))
	ends.Not = []imap.SearchCriteria{*inside}
	unsure, err := b.search(ends)
	if err != nil {
		return 0, err
	}
	near, err := b.describe(unsure)
	near = slices.DeleteFunc(near, func(e Entry) bool { return e.Arrived.IsZero() || e.before(from) || !e.before(before) })
	return len(sure) + len(near), err
}

func (b *Inbox) justOpened() bool { return time.Since(b.openedAt) < time.Second }

// before goes by whole seconds, as arrival times do.
func (e Entry) before(t time.Time) bool { return e.Arrived.Before(t.Truncate(time.Second)) }

func shift(t time.Time, by time.Duration) time.Time {
	if t.IsZero() {
		return t
	}
	return t.UTC().Add(by)
}

func undeleted(since, before time.Time) *imap.SearchCriteria {
	return &imap.SearchCriteria{NotFlag: []imap.Flag{imap.FlagDeleted}, Since: since, Before: before}
}

func (b *Inbox) search(criteria *imap.SearchCriteria) ([]uint32, error) {
	// ESEARCH answers in ranges (RFC 4731 3.1).
	found, err := b.client.UIDSearch(criteria, &imap.SearchOptions{ReturnAll: b.caps.Has(imap.CapESearch)}).Wait()
	if err != nil {
		return nil, err
	}
	all := found.AllUIDs()
	uids := make([]uint32, len(all))
	for i, uid := range all {
		uids[i] = uint32(uid)
	}
	return uids, nil
}

// describe returns an entry for each UID, and fetches the size and date of those it has not seen before.
func (b *Inbox) describe(uids []uint32) ([]Entry, error) {
	entries := make([]Entry, len(uids))
	place := map[uint32]int{}
	var unknown []uint32
	for i, uid := range uids {
		var known bool
		entries[i], known = b.known[uid]
		if !known {
			entries[i].UID = uid
			place[uid] = i
			unknown = append(unknown, uid)
		}
	}
	answered := len(uids) - len(unknown)
	for batch := range slices.Chunk(unknown, perCommand) {
		mails, err := b.client.Fetch(uidSet(batch), &imap.FetchOptions{InternalDate: true, RFC822Size: true}).Collect()
		answered += len(mails)
		// A NO beside some answers is about the other mails, which must not hold these up.
		if err != nil && !vanished(err) && (!refused(err) || answered == 0) {
			return nil, err
		}
		for _, m := range mails {
			i, asked := place[uint32(m.UID)]
			if asked && !m.InternalDate.IsZero() { // A change of flags looks like an answer too.
				entries[i].Size = m.RFC822Size
				entries[i].Arrived = m.InternalDate
			}
		}
	}
	return entries, nil
}
