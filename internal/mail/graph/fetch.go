package graph

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/mail"
)

func (m *mailbox) Fetch(ctx context.Context, ids []string, limit int64, each func(id string, raw []byte, whole bool) error) error {
	read := func(body io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(body, limit+1)) }
	return m.download(ctx, ids, read, func(id string, raw []byte) error {
		if int64(len(raw)) > limit {
			return each(id, mail.ReadHeader(bytes.NewReader(raw)), false)
		}
		return each(id, raw, true)
	})
}

// Headers reads the start of each mail and hangs up. Graph's own list of headers leaves some out.
func (m *mailbox) Headers(ctx context.Context, ids []string, each func(id string, header []byte) error) error {
	return m.download(ctx, ids, func(body io.Reader) ([]byte, error) { return mail.ReadHeader(body), nil }, each)
}

// download passes over a mail that Graph cannot give, so that it holds up no other.
func (m *mailbox) download(ctx context.Context, ids []string, read func(io.Reader) ([]byte, error), each func(id string, raw []byte) error) error {
	for _, id := range ids {
		var raw []byte
		err := m.open(ctx, id, func(body io.Reader) (err error) {
			raw, err = read(body)
			return err
		})
		switch {
		case isMissing(err):
		case concernsOneMail(err):
			zerolog.Ctx(ctx).Warn().Str("mail", id).Err(err).Msg("passed over")
		case err != nil:
			return err
		case len(raw) > 0:
			if err := each(id, raw); err != nil {
				return err
			}
		}
	}
	return nil
}

// concernsOneMail is true of what Graph says about a mail that is damaged, or too large for it to convert in time.
func concernsOneMail(err error) bool {
	return hasStatus(err, http.StatusBadRequest, http.StatusConflict, http.StatusUnprocessableEntity, http.StatusInternalServerError, http.StatusGatewayTimeout)
}

func (m *mailbox) Stream(ctx context.Context, id string, read func(io.Reader) error) error {
	err := m.open(ctx, id, read)
	if isMissing(err) {
		return errors.Join(mail.ErrGone, err)
	}
	return err
}

// open fails if the mail is cut off, even if read has made light of that.
func (m *mailbox) open(ctx context.Context, id string, read func(io.Reader) error) error {
	fetch := get("fetching a mail", m.address(messagePath(id)+"/$value"))
	return m.do(ctx, fetch, func(response *http.Response) error {
		body := &watchedReader{from: response.Body}
		err := read(body)
		if body.failure != nil {
			return m.named(fetch, body.failure)
		}
		return err
	})
}

type watchedReader struct {
	from    io.Reader
	failure error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	n, err := w.from.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // A Reader returns EOF itself.
		w.failure = err
	}
	return n, err
}
