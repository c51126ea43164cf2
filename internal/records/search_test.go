package records

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
)

const approvedByBoss = `{"format":2,"done":[{"step":"manager","how":"approved","by":"deputy@example.com","approvals":[{"step":"manager",
	"by":"deputy@example.com","for":"boss@example.com","at":"2026-12-01T10:00:00Z","asked_at":"2026-12-01T09:00:00Z",
	"comment":"within <budget>","words":"承認します"}]}]}`

func addSamples(r *rig) {
	r.finish(queue.Job{ID: "aa01", Subject: "大阪出張の宿泊費", Name: "佐藤 愛子", Progress: approvedByBoss}, queue.Completed)
	r.finish(queue.Job{ID: "aa02", Subject: "Osaka trip, 50% off", From: ken, Name: "Kenji", Caller: "erp"}, queue.Rejected)
	r.finish(queue.Job{ID: "ab03", Subject: `"a_b" OR x*`, Process: "order", Params: map[string]string{"code": "ＩＮＶ-００７"}}, queue.Completed)
	r.finish(queue.Job{ID: "cd04", Subject: "ｶﾞｿﾘﾝ代 5x0", From: ken}, queue.Failed)
	r.finish(queue.Job{ID: "ef05", Subject: "張り紙を出す"}, queue.Cancelled)
}

func checkSamples(t *testing.T, r *rig) {
	t.Helper()
	const all = "aa01 aa02 ab03 cd04 ef05"
	for _, c := range []struct {
		query Query
		want  string
	}{
		{Query{}, all},
		{Query{Newest: true}, "ef05 cd04 ab03 aa02 aa01"},
		{Query{Search: "出張"}, "aa01"},
		{Query{Search: "張"}, "aa01 ef05"},
		{Query{Search: "愛子　宿泊"}, "aa01"},
		{Query{Search: "SAK"}, "aa02"},
		{Query{Search: "ガソリン"}, "cd04"},
		{Query{Search: "inv-007"}, "ab03"},
		{Query{Search: "%"}, "aa02"},
		{Query{Search: "5%0"}, ""},
		{Query{Search: "5_0"}, ""},
		{Query{Search: `"a_b" OR`}, "ab03"},
		{Query{Search: `x*`}, "ab03"},
		{Query{Search: `\`}, ""},
		{Query{Search: "Kenji <ken@example.org>"}, "aa02"},
		{Query{Search: "example", Process: "order"}, "ab03"},
		{Query{Search: "example", State: queue.Completed, Newest: true}, "ab03 aa01"},
		{Query{State: queue.Failed}, "cd04"},
		{Query{From: "KEN@example.org"}, "aa02 cd04"},
		{Query{From: "Kenji <ken@example.org>"}, "aa02 cd04"},
		{Query{From: "kenji"}, "aa02"},
		{Query{From: "*@example.com"}, "aa01 ab03 ef05"},
		{Query{From: "en@example.org"}, ""},
		{Query{From: "osaka"}, ""},
		{Query{Approver: boss}, "aa01"},
		{Query{Approver: "deputy"}, "aa01"},
		{Query{Approver: "*@example.com"}, "aa01"},
		{Query{Approver: "x*@example.com"}, ""},
		{Query{Approver: ken}, ""},
		{Query{Period: Period{Since: time.Now().Add(-time.Hour), Until: time.Now().Add(time.Hour)}}, all},
		{Query{Period: Period{Until: time.Now().Add(-time.Hour)}}, ""},
		{Query{Period: Period{Since: time.Now().Add(time.Hour)}}, ""},
	} {
		if got := r.find(c.query); got != c.want {
			t.Errorf("%+v: got %q, want %q", c.query, got, c.want)
		}
	}
	equal(t, r.read("AB").ID, "ab03")
	for id, want := range map[string]error{"aa": ErrAmbiguous, "zz": queue.ErrNotFound, "a*": queue.ErrNotFound, "%": queue.ErrNotFound, "": queue.ErrNotFound} {
		if _, err := r.reader().Record(t.Context(), id); !errors.Is(err, want) {
			t.Errorf("job %q: got %v, want %v", id, err, want)
		}
	}
	checkScopes(t, r)
}

func checkScopes(t *testing.T, r *rig) {
	t.Helper()
	orders := r.reader().Within(Scope{Processes: []string{"order"}})
	equal(t, findWith(t, orders, Query{}), "ab03")
	equal(t, findWith(t, orders, Query{Process: "pay"}), "")
	_, err := orders.Record(t.Context(), "aa01")
	equal(t, errors.Is(err, queue.ErrNotFound), true)
	equal(t, findWith(t, r.reader().Within(Scope{Processes: []string{}}), Query{}), "")
	erp := r.reader().Within(Scope{Caller: "erp"})
	equal(t, findWith(t, erp, Query{}), "aa02")
	record, err := erp.Record(t.Context(), "aa")
	must(t, err)
	equal(t, record.ID, "aa02")
}

func TestSearchWithoutRecords(t *testing.T) {
	t.Parallel()
	r := newRig(t, pair{})
	addSamples(r)
	checkSamples(t, r)
	findsMails(t, newRig(t, pair{}))
}

// searchesEverywhere gets the same answers wherever the jobs are on their way from Redis to the records.
func searchesEverywhere(t *testing.T, r *rig) {
	r.record()
	addSamples(r)
	checkSamples(t, r)
	r.record()
	checkSamples(t, r)
	r.purge()
	checkSamples(t, r)

	r.become(r.job("cd04"), queue.Cancelled)
	r.add(queue.Job{ID: "0006", Subject: "出張"})
	equal(t, r.find(Query{State: queue.Failed}), "")
	equal(t, r.find(Query{State: queue.Cancelled}), "cd04 ef05")
	equal(t, r.find(Query{Search: "張", Newest: true}), "0006 ef05 aa01")
}

// mails lists the subjects that a query chooses, reading them two to a page.
func (r *rig) mails(query MailQuery) string {
	r.t.Helper()
	var subjects []string
	query.Limit = 2
	for reader := r.reader(); ; {
		page, err := reader.Mails(r.t.Context(), query)
		must(r.t, errors.Join(err, page.Incomplete))
		for _, mail := range page.Mails {
			subjects = append(subjects, "<"+mail.Subject+">")
		}
		if query.Cursor = page.Next; page.Next == 0 {
			return strings.Join(subjects, "")
		}
	}
}

func findsMails(t *testing.T, r *rig) {
	r.add(queue.Job{Subject: "pay"})
	r.mail(queue.Mail{From: aiko, Subject: "大阪", Action: "reject"})
	r.mail(queue.Mail{From: ken, Name: "Kenji", Subject: "spam", Action: "ignore"})
	r.record()
	r.mail(queue.Mail{From: ken, Subject: "大阪 2", Action: "ignore"})
	r.mail(queue.Mail{From: boss, Subject: "Re: pay", Action: "reply", Job: "j0001"})
	for range 2 {
		equal(t, r.mails(MailQuery{}), "<pay><大阪><spam><大阪 2><Re: pay>")
		equal(t, r.mails(MailQuery{Newest: true}), "<Re: pay><大阪 2><spam><大阪><pay>")
		equal(t, r.mails(MailQuery{Search: "大阪"}), "<大阪><大阪 2>")
		equal(t, r.mails(MailQuery{Action: "ignore", From: "kenji"}), "<spam>")
		equal(t, r.mails(MailQuery{From: "*.org"}), "<spam><大阪 2>")
		equal(t, r.mails(MailQuery{Process: "pay"}), "<pay><Re: pay>")
		equal(t, r.mails(MailQuery{Period: Period{Until: time.Now().Add(-time.Hour)}}), "")
		page, err := r.reader().Within(Scope{Processes: []string{"pay"}}).Mails(t.Context(), MailQuery{})
		must(t, err)
		equal(t, len(page.Mails), 2)
		r.record()
	}
}

func TestPeriods(t *testing.T) {
	t.Parallel()
	tokyo := time.FixedZone("JST", 9*3600)
	for text, want := range map[string]string{
		"2026":                 "2026-01-01 00:00:00 2027-01-01 00:00:00",
		"2026-12":              "2026-12-01 00:00:00 2027-01-01 00:00:00",
		"２０２６/2/28":            "2026-02-28 00:00:00 2026-03-01 00:00:00",
		"2026-12-01 09:30":     "2026-12-01 09:30:00 2026-12-01 09:31:00",
		"2026-12-01T00:00:00Z": "2026-12-01 09:00:00 2026-12-01 09:00:01",
		"2026-02-30":           "",
		"12/01/2026":           "",
	} {
		got := ""
		if p, err := ParsePeriod(text, tokyo); err == nil {
			got = fmt.Sprint(p.Since.In(tokyo).Format(time.DateTime), " ", p.Until.In(tokyo).Format(time.DateTime))
		}
		equal(t, got, want)
	}
	_, err := ParseBounds("2026-12-02", "2026-12-01", tokyo)
	equal(t, err != nil, true)
}
