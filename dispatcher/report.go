package dispatcher

import (
	"context"
	"errors"
	"time"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/service"
)

// countEvery is how often a dispatcher that stays up looks for old mail, which is slow in a large inbox.
const countEvery = 5 * time.Minute

// report tells the admins of mail that stays in the inbox, and records that the stage works.
func (d *dispatcher) report(ctx context.Context) error {
	full, stuck := d.holds(noRoom), d.holds(undecided, unmoved)
	for _, h := range d.held {
		if h.cause == unfetched && h.pause >= time.Minute {
			stuck++
		}
	}
	return errors.Join(
		d.fault(ctx, "full", full, "Redis is nearly full, so mail waits in the inbox (%d). Raise maxmemory or shorten retention.",
			"Redis の空き容量が少ないため、メール %d 件が受信トレイで待機しています。maxmemory を増やすか、retention を短くしてください。"),
		d.fault(ctx, "stuck", stuck, "Mail cannot be verified, fetched or moved, and waits in the inbox (%d). The log of dispatch has the cause.",
			"検証・取得・移動のいずれかができないメールが %d 件、受信トレイに残っています。原因は dispatch のログをご確認ください。"),
		d.reportOld(ctx),
		d.worked(ctx),
	)
}

func (d *dispatcher) reportOld(ctx context.Context) (err error) {
	if time.Since(d.counted) < countEvery {
		return nil
	}
	d.counted = time.Now()
	old := 0
	if since, before := d.Settings.IMAP.Since, earliest(d.Settings); before.After(since) {
		if old, err = d.box.Count(ctx, since, before); err != nil {
			return err
		}
	}
	return d.fault(ctx, "old", old, "Mail older than max_age is left alone in the inbox (%d). Move it away, set since, or raise max_age to run it.",
		"max_age より古いメール %d 件は、処理せず受信トレイに残しています。別のフォルダーへ移すか、since を設定してください。処理する場合は max_age を延ばしてください。")
}

// fault raises a lasting fault if it concerns any mail, and otherwise clears it.
func (d *dispatcher) fault(ctx context.Context, of string, mails int, en, ja string) error {
	if raised, known := d.faults[of]; known && raised == (mails > 0) {
		return nil
	}
	d.faults[of] = mails > 0
	problem := alert.Problem{Kind: alert.Inbox, Of: of, Text: catalog.New(en, ja, mails), Fix: "mailrun check"}
	if mails > 0 {
		return alert.Raise(ctx, d.Settings, d.Queue, problem)
	}
	return alert.Clear(ctx, d.Settings, d.Queue, problem.Name())
}

func (d *dispatcher) worked(ctx context.Context) error {
	if time.Since(d.beat) < service.BeatEvery(d.Settings) {
		return nil
	}
	d.beat = time.Now()
	return d.Queue.Beat(ctx, "dispatch", service.Host(), nil, nil)
}
