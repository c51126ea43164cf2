package dispatcher

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
)

// id is 80 bits of a hash of what the sender wrote. A mail that is delivered twice has one id, whatever
// headers it picked up on the way.
func id(mail *parse.Mail) string {
	parts := append([]string{mail.From, mail.MessageID, mail.Date, mail.Subject}, mail.Identity...)
	encoded, _ := json.Marshal(parts) // plain strings
	return queue.IDOf(encoded)
}

// jobID is the id of the job that a mail makes. One mail that is sent to two mailboxes is two requests.
func (d decision) jobID() string {
	if d.mailbox.IsMain() {
		return d.mailID
	}
	return queue.IDOf([]byte(d.mailbox.Name + " " + d.mailID))
}

// thread lists the ids under which an answer to mail goes.
func thread(mail *parse.Mail) []string {
	ids := slices.Clone(mail.Thread)
	if mail.MessageID != "" {
		ids = append(ids, mail.MessageID)
	}
	return notice.ShortThread(ids)
}

func attachments(mail *parse.Mail) []engine.Attachment {
	files := make([]engine.Attachment, len(mail.Files))
	for i, file := range mail.Files {
		files[i] = engine.Attachment{Name: file.Name, Size: file.Size, Embedded: file.Embedded, Open: func() (io.Reader, error) { return file.Open(), nil }}
	}
	return files
}
