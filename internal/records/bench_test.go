//go:build unix

package records

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/database"
)

// fill records jobs from over seven years, which Redis has purged.
func fill(b *testing.B, r *rig, jobs int) {
	db, err := database.Create(b.Context(), r.s.Records)
	must(b, err)
	defer db.Close()
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	first, gap := time.Now().AddDate(-7, 0, 0), 7*365*24*time.Hour/time.Duration(jobs)
	var news database.News
	for n := range jobs {
		at := first.Add(time.Duration(n) * gap)
		stamp, id := strconv.FormatInt(at.UnixMilli(), 10), fmt.Sprintf("%020x", random.Uint64())
		subject := pick("大阪", "東京", "名古屋", "Osaka ", "Berlin ") + pick("出張", "会議", "研修", "trip") + pick("の宿泊費", "の交通費", " expenses") + fmt.Sprint(" ", n)
		if n == jobs/100 {
			subject = "慶弔見舞金"
		}
		fields := map[string]string{
			"process": pick("pay", "pay", "order"), "state": pick("completed", "completed", "completed", "rejected"), "version": "5", "order": strconv.Itoa(n + 1),
			"from": fmt.Sprintf("user%d@example.com", random.IntN(500)), "subject": subject, "params": fmt.Sprintf(`{"amount":"%d"}`, random.IntN(1e6)),
			"created_at": stamp, "updated_at": stamp, "ended_at": stamp,
		}
		change := database.Change{Snapshot: queue.Snapshot{ID: id, Fields: fields}}
		if n%4 == 0 {
			change.Decisions = []Decision{{Step: "manager", By: fmt.Sprintf("boss%d@example.com", random.IntN(50)), At: at, Decision: approved}}
		}
		news.Changes = append(news.Changes, change)
		news.Reached.Mail = queue.MailOrdinal(at)
		news.Mails = append(news.Mails, queue.Mail{ID: id, Ordinal: news.Reached.Mail, At: at, From: fields["from"], Subject: subject, Action: "queue", Job: id})
		if len(news.Changes) == 2000 || n == jobs-1 {
			must(b, db.Record(b.Context(), func() (database.News, error) { return news, nil }))
			news = database.News{}
		}
	}
}

var millionDir = flag.String("million", "", "a folder that keeps BenchmarkMillion's database, so that it is filled only once")

// BenchmarkMillion times the first page of 50 among a million jobs in SQLite, opening the database each time.
func BenchmarkMillion(b *testing.B) {
	path := filepath.Join(cmp.Or(*millionDir, b.TempDir()), "records.db")
	r := newRig(b, pair{table: fmt.Sprintf("[records]\ndatabase = %q\n", "sqlite:"+path)})
	if _, err := os.Stat(path); err != nil {
		fill(b, r, 1_000_000)
	}
	r.record()
	month := Period{Since: time.Now().AddDate(-3, -1, 0), Until: time.Now().AddDate(-3, 0, 0)}
	for name, query := range map[string]Query{
		"all":                 {},
		"two-kanji":           {Search: "出張"},
		"two-kanji-rare":      {Search: "慶弔"},
		"two-kanji-none":      {Search: "張宿"},
		"words-none":          {Search: "大阪 osaka"},
		"latin":               {Search: "saka trip"},
		"number":              {Search: "123456"},
		"state":               {State: queue.Cancelled},
		"process-month":       {Process: "order", Period: month},
		"requester":           {From: "user7@example.com"},
		"approver":            {Approver: "boss7@example.com"},
		"sender-part":         {From: "user49"},
		"approver-part":       {Approver: "boss49"},
		"approver-part-none":  {Approver: "nobody"},
		"approver-pattern":    {Approver: "*@example.com"},
		"common-state-search": {State: queue.Rejected, Search: "出張"},
		"state-search-none":   {State: queue.Cancelled, Search: "出張"},
		"approver-search":     {Approver: "boss7@example.com", Search: "出張"},
	} {
		b.Run(name, func(b *testing.B) {
			query.Newest = true
			query.Limit = 50
			timePage(b, r, func(reader *Reader) error {
				_, err := reader.Jobs(b.Context(), query)
				return err
			})
		})
	}
	for name, query := range map[string]MailQuery{"mails": {}, "mails-ignored": {Action: "ignore"}, "mails-rare": {Search: "慶弔"}, "mails-sender": {From: "user7@example.com"}} {
		b.Run(name, func(b *testing.B) {
			query.Newest = true
			query.Limit = 50
			timePage(b, r, func(reader *Reader) error {
				_, err := reader.Mails(b.Context(), query)
				return err
			})
		})
	}
}

// timePage also reports the time on the processor, which other work on the machine changes less.
func timePage(b *testing.B, r *rig, read func(*Reader) error) {
	used := func() time.Duration {
		var usage syscall.Rusage
		must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := used()
	for b.Loop() {
		reader := NewReader(r.s, r.q)
		must(b, read(reader))
		must(b, reader.Close())
	}
	b.ReportMetric((used()-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
}
