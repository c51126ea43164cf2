package upkeep

import (
	"context"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service"
)

const (
	pageRetry = time.Minute
	pageFor   = 5 * 24 * time.Hour
)

// page gives each pending alert to alert_command. It stops at the first that fails: the rest would too.
func (k *Keeper) page(ctx context.Context) error {
	for count := 1; k.s.AlertCommand != nil; {
		alerts, _, err := k.courier.Take(context.WithoutCancel(ctx), count)
		if err != nil || len(alerts) == 0 {
			return err
		}
		alert := alerts[0]
		if err = k.pageOne(ctx, alert); err == nil {
			k.courier.Sent(alert)
			continue
		}
		zerolog.Ctx(ctx).Error().Err(err).Msg("could not page")
		count = 0 // The next Take only stores this result.
		if time.Since(alert.Created) > pageFor {
			k.courier.Dead(alert, err, nil)
		} else {
			k.courier.Later(alert, pageRetry, err)
		}
	}
	return nil
}

func (k *Keeper) pageOne(ctx context.Context, pending queue.Notice) error {
	content, err := notice.Decode(pending)
	if err != nil {
		return err
	}
	held, release := service.KeepLease(ctx, k.s.Lease.Duration, func(ctx context.Context) error {
		return k.courier.Renew(ctx, []queue.Notice{pending})
	})
	defer release()
	return alert.Page(held, k.s, pending.Job, content)
}
