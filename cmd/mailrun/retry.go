package main

import (
	"errors"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records"
)

type retryCmd struct {
	IDs       []string    `arg:"" optional:"" name:"id" help:"The jobs."`
	Failed    bool        `help:"All failed jobs, except those whose outcome is unknown."`
	Process   string      `placeholder:"NAME" help:"With --failed: only those of this process."`
	FromStep  string      `placeholder:"STEP" help:"Go back to a step already reached. It and the later ones run again."`
	IfVersion seenVersion `placeholder:"N" help:"Refuse, as a conflict, unless the job is still at this version."`
}

func (c *retryCmd) Validate() error {
	switch {
	case c.Failed == (len(c.IDs) > 0):
		return errors.New("give job ids, or --failed")
	case c.Process != "" && !c.Failed:
		return errors.New("--process goes with --failed")
	case c.Failed && c.FromStep != "", c.IfVersion != 0 && len(c.IDs) != 1:
		return errors.New("--from-step needs job ids, and --if-version exactly one")
	}
	return nil
}

func (c *retryCmd) Run(a *app) error {
	return a.withReader(func(e engine.Engine, r *records.Reader) error {
		orders, err := c.orders(a, e, r)
		if err != nil {
			return err
		}
		for _, order := range orders {
			if j, refusal := c.retry(a, e, r, order); refusal != nil {
				a.complain(refusal)
				err = errReported
			} else {
				printState(a, j)
			}
		}
		return err
	})
}

func (c *retryCmd) retry(a *app, e engine.Engine, r *records.Reader, order engine.Order) (_ *engine.Job, err error) {
	if order.ID, err = r.ResolveKept(a.ctx, order.ID); err != nil {
		return nil, err
	}
	return e.Retry(a.ctx, order, c.FromStep)
}

func (c *retryCmd) orders(a *app, e engine.Engine, r *records.Reader) (orders []engine.Order, err error) {
	by := operator()
	for _, id := range c.IDs {
		orders = append(orders, engine.Order{ID: id, By: by, Version: int(c.IfVersion)})
	}
	if !c.Failed {
		return orders, nil
	}
	if err := a.knowsProcess(e, r, c.Process); err != nil {
		return nil, err
	}
	err = e.Queue.Each(a.ctx, queue.Filter{State: queue.Failed, Process: c.Process}, func(j *queue.Job) error {
		if j.Failure == queue.Unknown {
			a.printf("%s is left out: its outcome is unknown. Check, then retry or skip it by its id.\n", j.ID)
		} else {
			orders = append(orders, engine.Order{ID: j.ID, By: by, Version: j.Version})
		}
		return nil
	})
	return orders, err
}
