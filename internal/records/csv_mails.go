package records

import (
	"context"
	"encoding/csv"
	"io"

	"github.com/mailrun/mailrun/internal/queue"
)

// WriteMailsCSV writes the mails that query chooses as a file for Excel, with times in the settings' zone.
func (r *Reader) WriteMailsCSV(ctx context.Context, w io.Writer, query MailQuery) error {
	if _, err := io.WriteString(w, byteOrderMark); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	if err := out.Write([]string{"at", "from", "name", "subject", "action", "reason", "process", "job"}); err != nil {
		return err
	}
	err := r.EachMail(ctx, query, func(mail queue.Mail) error {
		cells := []string{r.timeCell(mail.At)}
		for _, text := range []string{mail.From, mail.Name, mail.Subject, mail.Action, mail.Reason, mail.Process, mail.Job} {
			cells = append(cells, textCell(text))
		}
		return out.Write(cells)
	})
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}
