package dispatcher

import (
	"context"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/transport"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/settings"
)

const stage = "dispatch"

// Options say how to run.
type Options struct {
	// Config is the settings file. Default: $MAILRUN_CONFIG, else ./mailrun.toml.
	Config string
	// Follow stays up until the context ends, and outlasts servers that are down.
	Follow bool
	// DryRun, if set, is given the verdict on each mail in the inbox. Nothing is changed, and Redis is not needed.
	DryRun func(Verdict)
	// Progress, if set, is told how many mails have been dealt with so far. Calls never overlap.
	Progress func(done int)
}

// Run starts the scheduled jobs that are due, deals with the mail in every mailbox, and returns when none is left.
// It logs to the context's zerolog logger.
func Run(ctx context.Context, options Options) error {
	s, err := settings.Load(options.Config)
	if err != nil {
		return err
	}
	if err := s.NeedReading(); err != nil {
		return err
	}
	if options.DryRun != nil {
		return dryRun(ctx, s, options.DryRun)
	}
	done := &service.Progress{Tell: options.Progress}
	return service.Run(ctx, s, stage, options.Follow, func(q *queue.Queue) error {
		mailboxes := service.Mailboxes{
			Settings: s, Queue: q, Stage: stage, Follow: options.Follow, Trouble: catalog.MailboxUnread,
			Work: func(ctx context.Context, box *settings.Mailbox, worked func() error) error {
				return newReader(s, q, box, options.Follow, done).run(ctx, worked)
			},
		}
		return withSchedules(ctx, engine.Engine{Settings: s, Queue: q}, func() error { return mailboxes.Run(ctx) })
	})
}

func dryRun(ctx context.Context, s *settings.Settings, each func(Verdict)) error {
	for _, box := range s.Mailboxes {
		if err := explainInbox(ctx, s, box, each); err != nil {
			return err
		}
	}
	return nil
}

func explainInbox(ctx context.Context, s *settings.Settings, box *settings.Mailbox, each func(Verdict)) error {
	inbox, err := transport.Open(ctx, box, true)
	if err != nil {
		return err
	}
	defer inbox.Close()
	listing, err := inbox.List(ctx, box.Reading.Earliest(), "")
	if err != nil {
		return err
	}
	for rest := listing.Entries; len(rest) > 0; {
		var entries []mail.Entry
		entries, rest = nextBatch(rest)
		mails, _, err := fetch(ctx, s, box, inbox, entries)
		if err != nil {
			return err
		}
		for _, m := range mails {
			verdict, err := explain(ctx, s, m)
			if err != nil {
				return err
			}
			each(verdict)
		}
	}
	return nil
}
