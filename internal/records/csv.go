package records

import (
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// byteOrderMark tells Excel that a CSV file is UTF-8.
const byteOrderMark = "\uFEFF"

// WriteCSV writes the jobs that query chooses as a file for Excel, with times in the settings' zone. The values share
// one column. Where the query names a process, each of its numbers also has a column, so that it can be summed.
func (r *Reader) WriteCSV(ctx context.Context, w io.Writer, query Query) error {
	numbers := r.numbersOf(query.Process)
	headings := []string{"id", "created_at", "ended_at", "process", "state", "step", "from", "name", "subject", "approved_by", "reason", "params"}
	for _, name := range numbers {
		headings = append(headings, "params."+name)
	}
	return r.writeCSV(ctx, w, headings, func(out *csv.Writer) error {
		return r.EachJob(ctx, query, func(job Job) error { return out.Write(r.cells(job.Job, numbers)) })
	})
}

// WriteMailsCSV is WriteCSV for the mails that query chooses.
func (r *Reader) WriteMailsCSV(ctx context.Context, w io.Writer, query MailQuery) error {
	headings := []string{"at", "from", "name", "subject", "action", "reason", "process", "job"}
	return r.writeCSV(ctx, w, headings, func(out *csv.Writer) error {
		return r.EachMail(ctx, query, func(mail queue.Mail) error {
			cells := []string{r.timeCell(mail.At)}
			for _, text := range []string{mail.From, mail.Name, mail.Subject, mail.Action, mail.Reason, mail.Process, mail.Job} {
				cells = append(cells, textCell(text))
			}
			return out.Write(cells)
		})
	})
}

// writeCSV writes nothing while the records are down, since half a file could pass for the whole.
func (r *Reader) writeCSV(ctx context.Context, w io.Writer, headings []string, rows func(*csv.Writer) error) error {
	if _, _, err := r.openDatabase(ctx); err != nil && !isAbsent(err) {
		return err
	}
	if _, err := io.WriteString(w, byteOrderMark); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	if err := out.Write(headings); err != nil {
		return err
	}
	err := rows(out)
	out.Flush()
	return cmp.Or(err, out.Error())
}

func (r *Reader) numbersOf(process string) (names []string) {
	p := r.s.Process(process)
	if p == nil || !r.scope.hasProcess(process) {
		return nil
	}
	fields := slices.Concat(p.Params, p.Columns)
	for _, step := range p.Steps {
		fields = append(fields, step.Gives...)
	}
	for _, field := range fields {
		if field.IsNumeric() {
			names = append(names, field.Name)
		}
	}
	return names
}

var (
	// looksLikeNumber is text of which Excel would make a number, a date or a time.
	looksLikeNumber = lazy.Regexp(`^[\p{Nd}\s.,:/%()eE+-]*\p{Nd}[\p{Nd}\s.,:/%()eE+-]*$`)
	// isExactNumber has no more digits than Excel keeps.
	isExactNumber = lazy.Regexp(`^-?[\d.]{1,15}$`)
)

func (r *Reader) cells(job *queue.Job, numbers []string) []string {
	var approvers, values []string
	for _, d := range decisionsOf(job) {
		if d.Decision == approved {
			approvers = append(approvers, d.By)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(job.Params)) {
		values = append(values, name+": "+job.Params[name])
	}
	subject := job.Subject
	if job.Parent != "" {
		subject = "row " + strconv.Itoa(job.Row)
	}
	cells := []string{textCell(job.ID), r.timeCell(job.Created), r.timeCell(job.Ended)}
	for _, text := range []string{
		job.Process, string(job.State), job.Step, job.From, job.Name, subject, strings.Join(approvers, " "), job.Reason, strings.Join(values, "\n"),
	} {
		cells = append(cells, textCell(text))
	}
	for _, name := range numbers {
		cell := job.Params[name]
		if !isExactNumber().MatchString(cell) {
			cell = textCell(cell)
		}
		cells = append(cells, cell)
	}
	return cells
}

func textCell(text string) string {
	cell := sheet.CSVCell(text)
	if looksLikeNumber().MatchString(cell) {
		return "'" + cell
	}
	return cell
}

func (r *Reader) timeCell(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.In(r.s.Zone).Format(time.DateTime)
}
