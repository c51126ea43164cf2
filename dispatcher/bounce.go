package dispatcher

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/mail/bounce"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

// takeBounce takes back the notice that a mail is the bounce of, and returns the mail's decision with that as its
// reason. Any other mail's decision stays as it is.
func (b *batch) takeBounce(ctx context.Context, m fetched, d decision) (decision, error) {
	if !bounce.FromServer(d.mail.Header) {
		return d, nil
	}
	report, isBounce, err := readBounce(m)
	if err != nil || !isBounce {
		return d, err
	}
	report.Subject = cmp.Or(report.Subject, d.mail.Subject) // Some servers return no header, and only repeat the subject.
	candidates, err := b.noticesNamedBy(ctx, report)
	if err != nil {
		return d, err
	}
	for _, n := range candidates {
		failure, failed := report.FailureOf(n.To)
		if !failed {
			continue
		}
		cause := catalog.NoticeBounced.With(failure.Cause)
		d.action = ignore
		d.reason = fmt.Sprintf("it is the bounce of the %s notice to %s", n.Event, n.To)
		return d, b.Queue.Bounce(ctx, queue.Bounce{
			Once: "bounce:" + d.mailID, Notice: n.ID, Cause: cause.EN,
			WithoutFiles: failure.AboutContent() && hadFiles(n), Alerts: alert.Undelivered(b.Settings, n, cause),
		})
	}
	return d, nil
}

func readBounce(m fetched) (report bounce.Report, isBounce bool, err error) {
	read := func(whole io.Reader) error {
		report, isBounce = bounce.Read(whole)
		return nil
	}
	if m.stream == nil {
		err = read(bytes.NewReader(m.raw))
	} else {
		err = m.stream(read)
	}
	return report, isBounce, err
}

// noticesNamedBy returns the sent notices that a report may be about, the latest first. A notice's id is random and
// known to its recipient alone, which is what keeps a forged report from naming one. If a server has replaced the
// Message-ID, the subject's tag must do.
func (b *batch) noticesNamedBy(ctx context.Context, report bounce.Report) ([]queue.Notice, error) {
	if ref, ours := notice.Find("", []string{report.MessageID}); ours {
		n, err := b.Queue.SentNotice(ctx, ref.Notice)
		if errors.Is(err, queue.ErrNotFound) || err == nil && !fits(n, ref) {
			return nil, nil
		}
		return []queue.Notice{n}, err
	}
	ref, tagged := notice.Find(report.Subject, nil)
	if !tagged {
		return nil, nil
	}
	sent, err := b.Queue.SentNotices(ctx, ref.Job)
	var named []queue.Notice
	for _, n := range sent {
		if fits(n, ref) && (report.Event == "" || report.Event == n.Event) {
			named = append(named, n)
		}
	}
	return named, err
}

// fits reports whether a notice is of the job, and has the token, that a reference names.
func fits(n queue.Notice, ref notice.Ref) bool {
	content, err := notice.Decode(n)
	return err == nil && n.Job == ref.Job && content.Token == ref.Token
}

func hadFiles(n queue.Notice) bool {
	content, err := notice.Decode(n)
	return err == nil && !n.Blocked && (len(content.Files) > 0 || content.Batch != nil && content.Batch.Sheet != nil)
}
