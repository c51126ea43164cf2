package office

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records"
	"github.com/mailrun/mailrun/internal/text/clip"
)

const (
	// quotedLength is how much of what somebody typed a refusal repeats.
	quotedLength = 80
	// longestSearch is in bytes.
	longestSearch = 1000
)

func quoted(typed string) string { return clip.Characters(typed, quotedLength) }

// A filter reads the parameters of a list's address, which are the same for pages and the API. It notes each problem.
type filter struct {
	url.Values
	zone     *time.Location
	problems []catalog.Text
}

// JobQuery reads which jobs an address asks for. Requests come newest first, and a batch's rows in their order.
func (o *Office) JobQuery(parameters url.Values) (records.Query, error) {
	f := filter{Values: parameters, zone: o.engine.Settings.Zone}
	var states []string
	for _, state := range queue.States() {
		states = append(states, string(state))
	}
	query := records.Query{
		State: queue.State(f.oneOf("state", states)), Process: f.text("process"), Parent: f.text("parent"), Search: f.text("search"),
		From: f.text("from"), Approver: f.text("approver"), Asked: f.text("asked"), Period: f.period(), Cursor: f.cursor(),
	}
	query.Newest = query.Parent == ""
	if query.Asked != "" && query.State == "" {
		query.State = queue.Waiting
	}
	return query, f.err()
}

// MailQuery reads which mails an address asks for. They come newest first.
func (o *Office) MailQuery(parameters url.Values) (records.MailQuery, error) {
	f := filter{Values: parameters, zone: o.engine.Settings.Zone}
	query := records.MailQuery{
		Action: f.oneOf("action", records.Actions()), Process: f.text("process"), From: f.text("from"), Search: f.text("search"),
		Period: f.period(), Cursor: f.cursor(), Newest: true,
	}
	return query, f.err()
}

// Position reads the cursor of a list that is paged by position.
func Position(parameters url.Values) (int, error) {
	f := filter{Values: parameters}
	position := min(f.cursor(), 1<<30) // past any list, and within an int
	return int(position), f.err()
}

func (f *filter) text(name string) string {
	text := strings.TrimSpace(f.Get(name))
	if len(text) > longestSearch {
		f.problems = append(f.problems, catalog.Console("%s is too long: the limit is %d bytes.", name, longestSearch))
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

func (f *filter) oneOf(name string, choices []string) string {
	text := f.text(name)
	if text != "" && !slices.Contains(choices, text) {
		f.problems = append(f.problems, catalog.Console("There is no %s %q. Choose from: %s.", name, quoted(text), catalog.List(choices)))
	}
	return text
}

func (f *filter) period() records.Period {
	period, err := records.ParseBounds(f.text("since"), f.text("until"), f.zone)
	if err != nil {
		f.problems = append(f.problems, catalog.Console("Write dates as 2026-12-31, 2026-12 or 2026-12-31T09:00, with the earlier one first."))
	}
	return period
}

func (f *filter) cursor() int64 {
	text := f.text("cursor")
	cursor, err := strconv.ParseUint(text, 10, 63)
	if err != nil && text != "" {
		f.problems = append(f.problems, catalog.Console("The cursor in this address is not a number. Start again from the first page."))
	}
	return int64(cursor)
}

func (f *filter) err() error {
	if len(f.problems) > 0 {
		return Refuse(http.StatusBadRequest, f.problems...)
	}
	return nil
}
