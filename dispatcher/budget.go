package dispatcher

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// readingTime is how long one mail may take to read, with its files. Waiting for a server is not counted.
// After that, its header has headerTime.
const (
	readingTime = 25 * time.Second
	headerTime  = 5 * time.Second
)

// budget is what is left of one mail's reading time.
type budget struct{ left time.Duration }

// within runs one part of the reading of a mail, so that it can cost no other mail anything. If read runs out of time
// or panics, the error is a catalog.Text for the sender. If ctx ends, it is the context's.
//
// A read that does not heed its context is left to finish by itself, so it must not write to anything it shares.
func within[T any](ctx context.Context, b *budget, read func(context.Context) (T, error)) (T, error) {
	type outcome struct {
		result T
		err    error
	}
	began := time.Now()
	limited, cancel := context.WithTimeout(ctx, b.left)
	defer cancel()
	done := make(chan outcome, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				zerolog.Ctx(ctx).Error().Str("panic", fmt.Sprint(cause)).Bytes("stack", debug.Stack()).Msg("could not read a mail")
				done <- outcome{err: catalog.MailBrokeReader}
			}
		}()
		result, err := read(limited)
		done <- outcome{result, err}
	}()
	var got outcome
	select {
	case got = <-done:
	case <-limited.Done():
		got.err = limited.Err()
	}
	b.left -= time.Since(began)
	switch {
	case got.err != nil && ctx.Err() != nil:
		got.err = ctx.Err()
	case got.err != nil && limited.Err() != nil:
		got.err = tooSlow()
	}
	return got.result, got.err
}

func tooSlow() catalog.Text { return catalog.MailTooSlow.With(int(readingTime.Seconds())) }
