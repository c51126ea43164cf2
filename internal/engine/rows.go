package engine

import (
	"context"
	"errors"

	"github.com/mailrun/mailrun/internal/queue"
)

// shownFailures is how many failed rows a batch's alert quotes.
const shownFailures = 3

var errEnough = errors.New("enough rows have been read")

func (e Engine) firstFailedRows(ctx context.Context, batch *Job) (failed []*queue.Job, err error) {
	if batch.Rows.Failed == 0 {
		return nil, nil
	}
	err = e.Queue.Each(ctx, queue.Filter{Parent: batch.ID, State: queue.Failed}, func(row *queue.Job) error {
		failed = append(failed, row)
		if len(failed) == min(batch.Rows.Failed, shownFailures) {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return failed, err
}

// resentRows finds, by row number, the later request in which the requester has corrected a rejected row. They can
// have done so if the batch failed once, since its sheet went back to them then.
func (e Engine) resentRows(ctx context.Context, batch *Job) (map[int]string, error) {
	if batch.Progress.Batch == nil || !batch.Progress.Batch.Failed || batch.Rows.Rejected == 0 || batch.From == "" {
		return nil, nil
	}
	rejected := map[int]*queue.Job{}
	err := e.Queue.Each(ctx, queue.Filter{Parent: batch.ID, State: queue.Rejected}, func(row *queue.Job) error {
		if row.Repeats == "" {
			rejected[row.Row] = row
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	resent := map[int]string{}
	err = e.Queue.Each(ctx, queue.Filter{Process: batch.Process, From: batch.From, Newest: true}, func(later *queue.Job) error {
		if later.ID == batch.ID {
			return errEnough
		}
		if returned := e.Wrap(later).Progress.Batch; returned == nil || returned.Passed == 0 {
			return nil // it is no sheet that has come back
		}
		return e.Queue.Each(ctx, queue.Filter{Parent: later.ID}, func(row *queue.Job) error {
			if earlier := rejected[row.Row]; earlier != nil && corrects(row, earlier) {
				resent[row.Row] = later.ID
			}
			return nil
		})
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return resent, err
}

// corrects reports whether a row was accepted, and has all the values that were right in an earlier one.
func corrects(row, earlier *queue.Job) bool {
	for name, text := range earlier.Params {
		if row.Params[name] != text {
			return false
		}
	}
	return row.State != queue.Rejected && row.State != queue.Cancelled
}
