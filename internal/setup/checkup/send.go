package checkup

import (
	"bytes"
	"context"
	"time"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/transport"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/notice/render"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// SendTest sends one real mail from a mailbox, past the outbox. Some refusals show only once a whole mail is offered.
func SendTest(ctx context.Context, s *settings.Settings, box *settings.Mailbox, to string) []Finding {
	r := report{topic: "test mail"}
	allowed, err := s.MayWrite(box.Name, to)
	switch {
	case err != nil:
		r.fail(err)
	case s.IsRobot(to):
		r.add(Problem, "%s is the robot, which never mails itself; name a person", to)
	case !allowed:
		r.add(Problem, "the robot may not write to %s; name someone else, or add the address to recipients.allow", to)
	case box.Graph == nil && (box.SMTP.Host == "" || isExample(box.SMTP.Host)):
		r.add(Problem, "there is no server to send it through; write your server's name as smtp.host")
	default:
		if err := sendTest(ctx, s, box, to); err != nil {
			r.unreached(err, "")
		}
	}
	return about(box, r.orOK("the server took a mail to %s; see that it arrives, since a bounce would come to %s", to, box.Robot.Address))
}

func sendTest(ctx context.Context, s *settings.Settings, box *settings.Mailbox, to string) error {
	writer, err := render.New(s)
	if err != nil {
		return err
	}
	n := queue.Notice{ID: queue.NewID(), Event: notice.Message, To: to, Mailbox: box.Key(), Created: time.Now()}
	_, language := s.Reader(to, nil)
	content := notice.Content{Language: language, Subject: catalog.TestMailSubject.In(language), Text: catalog.TestMailText.With(box.Robot.Address).In(language)}
	var whole bytes.Buffer
	if err := writer.Write(ctx, &whole, n, content, render.Files{}); err != nil {
		return err
	}
	sender, err := transport.Dial(ctx, box)
	if err != nil {
		return err
	}
	defer sender.Close()
	return sender.Send(ctx, mail.Message{From: box.Robot.Address, To: to, MIME: whole.Bytes()})
}
