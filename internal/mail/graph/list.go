package graph

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/mail"
)

const (
	pageSize = "500"
	// sizeProperty is MAPI's PidTagMessageSize. A message has no size of its own in Graph.
	sizeProperty = "singleValueExtendedProperties($filter=id eq 'Integer 0x0E08')"
	// assumedSize keeps a batch small if Graph gives no sizes.
	assumedSize = 128 << 10
)

// A summary is a mail in a listing.
type summary struct {
	ID         string                   `json:"id"`
	Arrived    time.Time                `json:"receivedDateTime"`
	HasFiles   bool                     `json:"hasAttachments"`
	Properties []struct{ Value string } `json:"singleValueExtendedProperties"`
}

func (s summary) entry() mail.Entry {
	entry := mail.Entry{ID: s.ID, Size: assumedSize, Arrived: s.Arrived, HasFiles: s.HasFiles}
	for _, property := range s.Properties {
		if size, err := strconv.ParseInt(property.Value, 10, 64); err == nil && size > 0 {
			entry.Size = size
		}
	}
	return entry
}

// List gives no cursor. A time would not do for one, since a mail that is moved into the inbox keeps its old time.
func (m *mailbox) List(ctx context.Context, since time.Time, _ string) (mail.Listing, error) {
	var entries []mail.Entry
	listed := map[string]bool{}
	list := m.messages("listing the inbox", since, time.Time{}, "$select", "id,receivedDateTime,hasAttachments", "$expand", sizeProperty, "$top", pageSize)
	err := eachPage(ctx, m.client, list, func(p page[summary]) bool {
		for _, s := range p.Items {
			// Pages are counted off, so a mail comes twice if an older one is put in meanwhile.
			if !listed[s.ID] && (s.Arrived.IsZero() || !s.Arrived.Before(since)) {
				entries = append(entries, s.entry())
			}
			listed[s.ID] = true
		}
		return true
	})
	if err != nil {
		return mail.Listing{}, err
	}
	slices.SortStableFunc(entries, func(a, b mail.Entry) int { return a.Arrived.Compare(b.Arrived) })
	m.listed = listed
	m.newest = since
	if len(entries) > 0 {
		m.newest = entries[len(entries)-1].Arrived
	}
	return mail.Listing{Entries: entries}, nil
}

func (m *mailbox) Count(ctx context.Context, from, before time.Time) (count int, err error) {
	if !from.Before(before) {
		return 0, nil
	}
	list := m.messages("counting the inbox", from, before, "$select", "receivedDateTime", "$count", "true", "$top", "50")
	err = eachPage(ctx, m.client, list, func(p page[summary]) bool {
		if p.Total != nil {
			count = *p.Total
			return false
		}
		for _, s := range p.Items {
			if !s.Arrived.Before(from) && s.Arrived.Before(before) {
				count++
			}
		}
		return true
	})
	return count, err
}

func (m *mailbox) Wait(ctx context.Context, most time.Duration) error {
	for end := time.Now().Add(most); ; {
		select {
		case <-time.After(min(m.glance, time.Until(end))):
		case <-ctx.Done():
			return ctx.Err()
		}
		if !time.Now().Before(end) {
			return nil
		}
		news := false
		look := m.messages("looking for new mail", m.newest, time.Time{}, "$select", "id", "$top", pageSize)
		err := eachPage(ctx, m.client, look, func(p page[summary]) bool {
			news = slices.ContainsFunc(p.Items, func(s summary) bool { return !m.listed[s.ID] })
			return !news
		})
		if err != nil || news {
			return err
		}
	}
}

// messages lists the inbox's mail of [from, before), the oldest first. A zero time is no bound. Graph sorts only by
// what the filter starts with, so there always is one.
func (m *mailbox) messages(doing string, from, before time.Time, query ...string) call {
	if from.IsZero() {
		from = time.Unix(0, 0)
	}
	bounds := []string{"receivedDateTime ge " + from.UTC().Format(time.RFC3339)}
	if !before.IsZero() {
		bounds = append(bounds, "receivedDateTime lt "+before.UTC().Format(time.RFC3339))
	}
	return get(doing, m.address(m.inbox+"/messages", append(query, "$filter", strings.Join(bounds, " and "), "$orderby", "receivedDateTime")...))
}
