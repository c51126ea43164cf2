package graph

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/auth"
)

// largestAtOnce keeps a request, in base64 once more, under 2 MB. The limit is 4 MB, but larger mails have been
// reported lost.
const largestAtOnce = 1_500_000

type sender struct{ *client }

// Dial gets a token to send with. Graph itself is first called by Send or Probe.
func Dial(ctx context.Context, api *auth.API) (mail.Sender, error) {
	c, err := newClient(api)
	if err != nil {
		return nil, err
	}
	if _, err := api.Credentials(ctx); err != nil {
		return nil, c.named(call{doing: "signing in"}, err)
	}
	return sender{c}, nil
}

// Send leaves it to Graph to take the sender and the recipient from the mail's header.
func (s sender) Send(ctx context.Context, m mail.Message) error {
	if len(m.MIME) > largestAtOnce {
		return s.sendByDraft(ctx, m.MIME)
	}
	return s.submit(ctx, postMIME("sending a mail", s.address("/sendMail"), m.MIME))
}

// submit believes only 202. Graph has been seen to answer 200 to a mail that it dropped.
func (s sender) submit(ctx context.Context, send call) error {
	send.needs = sendMail
	send.once = true
	return s.do(ctx, send, func(response *http.Response) error {
		if response.StatusCode != http.StatusAccepted {
			return s.named(send, fmt.Errorf("it answered %d, not 202, so the mail may not have gone", response.StatusCode))
		}
		return nil
	})
}

func postMIME(doing, url string, mime []byte) call {
	return call{
		doing: doing, method: http.MethodPost, url: url, needs: readWrite, once: true,
		header: http.Header{"Content-Type": {"text/plain"}}, body: base64.StdEncoding.AppendEncode(nil, mime),
	}
}

// Probe submits what is no base64 and so can be no mail. Graph says 400 to that, or 403 if the permission is missing.
func (s sender) Probe(ctx context.Context, _ string) error {
	probe := postMIME("trying the right to send", s.address("/sendMail"), nil)
	probe.body = []byte("A")
	if err := s.submit(ctx, probe); mail.IsRefusal(err) && mail.KindOf(err) == mail.Unavailable {
		return err
	}
	return nil
}

func (sender) Rest() {}

func (sender) Usable() bool { return true }
