package upkeep

import (
	"context"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
)

// review has jobs follow a change of the settings or the people file. Each edition of those is reviewed once, by
// whichever stage meets it first, so an idle tick reads neither the waiting jobs nor the people.
func (k *Keeper) review(ctx context.Context) error {
	edition := k.s.Edition()
	if edition == "" || edition == k.reviewed {
		return nil
	}
	once := "reviewed:" + edition
	reviewed, err := k.q.Seen(ctx, once)
	if err == nil && !reviewed {
		err = k.reviewAll(ctx, once)
	}
	if err == nil {
		k.reviewed = edition
	}
	return err
}

func (k *Keeper) reviewAll(ctx context.Context, once string) error {
	status, err := k.q.Status(ctx)
	if err != nil {
		return err
	}
	if err := k.alertSettings(ctx, status); err != nil {
		return err
	}
	if err := (engine.Engine{Settings: k.s, Queue: k.q}).Review(ctx); err != nil {
		return err
	}
	_, err = k.q.Add(ctx, engine.System, queue.Entry{Once: once})
	return err
}

// alertSettings raises or clears the faults that a change of the files can bring or end.
func (k *Keeper) alertSettings(ctx context.Context, status *queue.Status) error {
	problems := alert.OfSettings(k.s, status)
	present := map[string]bool{}
	for _, problem := range problems {
		present[problem.Name()] = true
		if err := alert.Raise(ctx, k.s, k.q, problem); err != nil {
			return err
		}
	}
	for name := range status.Faults {
		if alert.IsOfSettings(name) && !present[name] {
			if err := alert.Clear(ctx, k.s, k.q, name); err != nil {
				return err
			}
		}
	}
	return nil
}
