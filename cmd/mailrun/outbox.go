package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
)

type outboxCmd struct {
	List  outboxListCmd  `cmd:"" default:"withargs" help:"List unsent notices. This is the default."`
	Retry outboxRetryCmd `cmd:"" help:"Give notices, dead or waiting, another try now."`
	Drop  outboxDropCmd  `cmd:"" help:"Delete dead notices."`
}

type outboxListCmd struct {
	Dead bool `help:"List those that were blocked or could not be delivered."`
	JSON bool `help:"Print one JSON object on each line."`
}

type noticeJSON struct {
	ID        string    `json:"id"`
	Event     string    `json:"event"`
	Job       string    `json:"job"`
	To        string    `json:"to"`
	CreatedAt time.Time `json:"created_at"`
	Attempts  int       `json:"attempts"`
	Error     string    `json:"error"`
}

func (c *outboxListCmd) Run(a *app) error {
	return a.withEngine(func(e engine.Engine) error {
		notices, err := e.Queue.Notices(a.ctx, c.Dead, 0)
		var t table
		t.add("ID", "CREATED", "EVENT", "TO", "JOB", "ATTEMPTS", "ERROR")
		for _, n := range notices {
			if !c.JSON {
				t.add(n.ID, clock(n.Created, e.Settings.Zone), n.Event, n.To, n.Job, n.Attempts, n.Error)
			} else if err := a.printJSON(noticeJSON{n.ID, n.Event, n.Job, n.To, n.Created, n.Attempts, n.Error}); err != nil {
				return err
			}
		}
		if len(t) > 1 {
			a.printf("%s", t)
		}
		return err
	})
}

type outboxRetryCmd struct {
	IDs []string `arg:"" optional:"" name:"id" help:"The notices. Default: all."`
}

func (c *outboxRetryCmd) Run(a *app) error {
	return a.withEngine(func(e engine.Engine) error {
		notices, err := c.chosen(a, e.Queue)
		if err != nil {
			return err
		}
		undelivered, err := e.Undelivered(a.ctx, notices)
		if err != nil {
			return err
		}
		var ids []string
		for _, n := range undelivered {
			if n.Outdated {
				a.printf("The %s notice %s would mislead its reader, since job %s has moved on. Drop it instead.\n", n.Event, n.ID, n.Job)
			} else {
				ids = append(ids, n.ID)
			}
		}
		n, err := e.Queue.Revive(a.ctx, ids...)
		if err == nil && n < len(c.IDs) {
			err = fmt.Errorf("only %d of those notices are dead or waiting, and can be retried", n)
		} else if err == nil {
			a.printf("Notices that the next send will try: %d\n", n)
		}
		return err
	})
}

// chosen returns the notices that were named, or else the dead ones and those that wait after an error.
func (c *outboxRetryCmd) chosen(a *app, q *queue.Queue) ([]queue.Notice, error) {
	if len(c.IDs) > 0 {
		return q.NoticesByID(a.ctx, c.IDs...)
	}
	dead, err := q.Notices(a.ctx, true, 0)
	if err != nil {
		return nil, err
	}
	unsent, err := q.Notices(a.ctx, false, 0)
	unsent = slices.DeleteFunc(unsent, func(n queue.Notice) bool { return n.Attempts == 0 })
	return append(dead, unsent...), err
}

type outboxDropCmd struct {
	IDs []string `arg:"" name:"id" help:"The dead notices."`
}

func (c *outboxDropCmd) Run(a *app) error {
	return a.withEngine(func(e engine.Engine) error {
		n, err := e.Queue.Drop(a.ctx, c.IDs...)
		if err == nil && n < len(c.IDs) {
			err = fmt.Errorf("only %d of those notices were dead, and have been dropped", n)
		} else if err == nil {
			a.printf("Notices dropped: %d\n", n)
		}
		return err
	})
}
