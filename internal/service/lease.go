package service

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mailrun/mailrun/internal/program"
	"github.com/mailrun/mailrun/internal/queue"
)

// ErrLeaseOver means that a lease could not be renewed in time, so another may hold it by now.
// As a context's cause, it ends a running program without grace.
var ErrLeaseOver = fmt.Errorf("%w: the lease could not be renewed", program.ErrNow)

// KeepLease renews a lease in the background until release is called. The context ends, with the cause
// queue.ErrConflict or ErrLeaseOver, once the lease is lost. Short work costs only a timer.
func KeepLease(ctx context.Context, lease time.Duration, renew func(context.Context) error) (held context.Context, release func()) {
	held, lose := context.WithCancelCause(ctx)
	every := min(lease/3, 2*time.Second)
	expires := time.Now().Add(lease)
	var renewing sync.WaitGroup
	renewing.Add(1)
	timer := time.AfterFunc(every, func() {
		defer renewing.Done()
		lose(keepRenewing(held, lease, every, expires, renew))
	})
	return held, func() {
		lose(nil)
		if !timer.Stop() {
			renewing.Wait()
		}
	}
}

func keepRenewing(ctx context.Context, lease, every time.Duration, expires time.Time, renew func(context.Context) error) error {
	for {
		// A holder that was frozen past its lease still gets one try: its token may be current.
		began := time.Now()
		try, cancel := context.WithTimeout(ctx, max(expires.Sub(began), every))
		err := renew(try)
		cancel()
		pause := every
		switch {
		case err == nil:
			expires = began.Add(lease)
		case errors.Is(err, queue.ErrConflict):
			return err
		case time.Now().After(expires):
			return ErrLeaseOver
		default:
			pause = min(every/4, time.Until(expires))
		}
		if !Sleep(ctx, pause) {
			return nil
		}
	}
}
