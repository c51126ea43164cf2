package mailer

import (
	"cmp"
	"context"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service/backoff"
)

const (
	longestDelay = time.Hour
	// A notice that the server puts off dies after giveUpAfter (RFC 5321 4.5.4.1). It gets fewestTries even so,
	// since it may have spent that time in an outage, or dead.
	giveUpAfter = 5 * 24 * time.Hour
	fewestTries = 5
)

// A fate is what became of one try at a notice.
type fate int

const (
	sent        fate = iota
	untried          // the server never saw it; an error, if there is one, stops the connection
	interrupted      // a server failed while it was under way, which stops the connection
	putOff
	dead
)

type outcome struct {
	fate fate
	err  error
}

// isFinal reports whether the notice leaves the outbox.
func (o outcome) isFinal() bool { return o.fate == sent || o.fate == dead }

func fateOf(n queue.Notice, err error) fate {
	switch kind := mail.KindOf(err); {
	case kind == mail.Unavailable:
		return interrupted
	case kind == mail.Later && (n.Attempts+1 < fewestTries || time.Since(n.Created) < giveUpAfter):
		return putOff
	}
	return dead
}

// record notes an outcome for the next Take. It returns the error that stops the connection, if there is one.
func (c *connection) record(held context.Context, n queue.Notice, o outcome) (stop error) {
	log := zerolog.Ctx(held)
	delay := c.pool.box.Sending.RetryDelay.Duration
	if held.Err() != nil && (o.fate == untried || o.fate == interrupted) {
		o = outcome{fate: untried} // broken off from this side, so no server is to blame
	}
	switch o.fate {
	case sent:
		c.courier.Sent(n)
		about(log.Debug(), n).Msg("notice sent")
	case untried:
		c.courier.Later(n, 0, nil)
		stop = o.err
	case interrupted:
		c.courier.Pause(mail.PauseOf(o.err))
		c.courier.Later(n, cmp.Or(mail.PauseOf(o.err), delay), o.err)
		stop = o.err
	case putOff:
		delay = delayAfter(delay, n.Attempts)
		c.courier.Later(n, delay, o.err)
		about(log.Warn(), n).Err(o.err).Stringer("retry_in", delay).Msg("notice delayed")
	case dead:
		c.courier.Dead(n, o.err, alert.Undelivered(c.pool.s, n, o.err))
		if !c.pool.box.IsMain() {
			c.pool.alerted.Store(true)
		}
		about(log.Warn(), n).Err(o.err).Msg("notice is dead")
	}
	return stop
}

// delayAfter takes a retry_delay of 0 for a second, or the run would never end.
func delayAfter(first time.Duration, attempts int) time.Duration {
	return backoff.Doubling{First: cmp.Or(first, time.Second), Longest: longestDelay}.After(attempts + 1)
}

func about(line *zerolog.Event, n queue.Notice) *zerolog.Event {
	return line.Str("notice", n.ID).Str("event", n.Event).Str("job", n.Job).Str("to", n.To)
}
