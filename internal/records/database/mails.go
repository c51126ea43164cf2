package database

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// recordMail leaves out a mail that is on record already, or is about a job that has been erased.
func (t *tx) recordMail(mail queue.Mail) error {
	if mail.Job != "" {
		erased, err := collect(t.ctx, t, scanOne[string], `SELECT id FROM erased_jobs WHERE id = $1`, mail.Job)
		if err != nil || len(erased) > 0 {
			return err
		}
	}
	known, err := collect(t.ctx, t, scanOne[int64], `SELECT ordinal FROM mails WHERE ordinal = $1 OR id = $2`, mail.Ordinal, mail.ID)
	if err != nil || len(known) > 0 {
		return err
	}
	search := MailSearchText(mail)
	err = t.exec(`INSERT INTO mails VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)`,
		mail.Ordinal, mail.ID, mail.At, cmp.Or(mail.Mailbox, settings.MainMailbox), mail.From, mail.Action, clip.Prefix(mail.Job, indexedBytes), mail.Process,
		search, mail.Name, mail.Subject, mail.MessageID, mail.Reason, mail.Once)
	if err != nil {
		return err
	}
	return t.index(mailIndex, mail.Ordinal, mail.Process, search)
}

// MailFilter chooses mails. Every field that is set must fit.
type MailFilter struct {
	queue.MailRange
	// Processes is nil for all.
	Processes []string
	Action    string
	Job       string
	// Texts are folded, and must each be in the mail's MailSearchText.
	Texts []string
}

func scanMail(rows *sql.Rows, m *queue.Mail) error {
	err := rows.Scan(&m.Ordinal, &m.ID, &m.Mailbox, &m.From, &m.Name, &m.Subject, &m.MessageID, &m.Action, &m.Reason, &m.Job, &m.Process, &m.Once)
	m.At = time.UnixMilli(m.Ordinal / 1000)
	return err
}

// Mails returns one page of mails, in the order of their ordinals.
func (db *DB) Mails(ctx context.Context, filter MailFilter) ([]queue.Mail, error) {
	var w conditions
	from := "mails"
	ordinal := "ordinal"
	if match := matchFor(filter.Texts, filter.Processes); db.sqlite && match != "" && filter.Job == "" {
		from, ordinal = mailIndex.join(&w, match)
	}
	w.add(ordinal + " > " + w.arg(filter.After))
	w.add(ordinal + " < " + w.arg(filter.Before))
	if filter.Job != "" {
		w.add("job_id = " + w.arg(filter.Job))
	}
	if filter.Processes != nil {
		w.add("process IN " + list(&w, filter.Processes))
	}
	if filter.Action != "" {
		w.add("action = " + w.arg(filter.Action))
	}
	for _, text := range filter.Texts {
		w.add(w.contains("search", text))
	}
	query := `SELECT ordinal, id, mailbox, sender, sender_name, subject, message_id, action, reason, job_id, process, once FROM ` + from +
		w.String() + " ORDER BY " + ordinal + direction(filter.Newest) + " LIMIT " + w.arg(filter.Limit)
	mails, err := collect(ctx, db.pool, scanMail, query, w.args...)
	return mails, db.explain(err)
}
