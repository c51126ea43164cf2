package api

import (
	"cmp"
	"net/http"
	"strconv"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/value"
)

// The sizes of a page.
const (
	usualPage   = 50
	largestPage = 500
)

func (c *call) limit() (int, error) {
	text := c.r.URL.Query().Get("limit")
	if text == "" {
		return usualPage, nil
	}
	limit, err := strconv.Atoi(text)
	if err != nil || limit < 1 || limit > largestPage {
		return 0, office.Refuse(http.StatusBadRequest, catalog.Console("limit must be a whole number from 1 to %d.", largestPage))
	}
	return limit, nil
}

// pagedAt gives a cursor as text, since it may be too large for a number in JavaScript.
func pagedAt(next int64) paged {
	if next == 0 {
		return paged{}
	}
	return paged{strconv.FormatInt(next, 10)}
}

func listProcesses(c *call) error {
	list := processList{[]process{}}
	for _, p := range c.office.Processes() {
		list.Processes = append(list.Processes, process{p.Name, p.Title().In(c.language), p.Description, fieldsOf(p.Params), fieldsOf(p.Columns)})
	}
	return c.answer(http.StatusOK, list)
}

func fieldsOf(declared []value.Field) []field {
	fields := []field{}
	for _, f := range declared {
		fields = append(fields, field{f.Name, cmp.Or(f.Type, value.Text), f.Required, f.Default, f.Choices})
	}
	return fields
}

func pause(hold bool) func(*call) error {
	return func(c *call) error { return c.done(c.office.Pause(c.ctx, c.r.PathValue("name"), hold)) }
}

func listMails(c *call) error {
	query, err := c.office.MailQuery(c.r.URL.Query())
	if err != nil {
		return err
	}
	if query.Limit, err = c.limit(); err != nil {
		return err
	}
	found, err := c.office.Mails(c.ctx, query)
	if err := cmp.Or(err, found.Incomplete); err != nil {
		return err
	}
	page := mailPage{Mails: []mail{}, paged: pagedAt(found.Next)}
	for _, m := range found.Mails {
		page.Mails = append(page.Mails, mail{m.At, m.From, m.Subject, m.Action, m.Reason, m.Job})
	}
	return c.answer(http.StatusOK, page)
}

func listNotices(c *call) error {
	state := cmp.Or(c.r.URL.Query().Get("state"), string(office.Unsent))
	if state != string(office.Unsent) && state != string(office.Dead) {
		return office.Refuse(http.StatusBadRequest, catalog.Console("state must be unsent or dead."))
	}
	start, err := office.Position(c.r.URL.Query())
	if err != nil {
		return err
	}
	limit, err := c.limit()
	if err != nil {
		return err
	}
	end := start + limit
	found, err := c.office.Outbox(c.ctx, state == string(office.Dead), end+1)
	if err != nil {
		return err
	}
	page := noticePage{Notices: []notice{}}
	if len(found) > end {
		page.paged = pagedAt(int64(end))
	}
	for _, n := range found[min(start, len(found)):min(end, len(found))] {
		page.Notices = append(page.Notices, notice{n.ID, n.Event, n.Job, n.To, n.Created, n.Attempts, n.Error, n.Outdated})
	}
	return c.answer(http.StatusOK, page)
}

func steerNotice(drop bool) func(*call) error {
	return func(c *call) error {
		_, err := c.office.SteerNotice(c.ctx, c.r.PathValue("id"), drop)
		return c.done(err)
	}
}
