package engine

import (
	"context"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/sheet"
)

// What a row takes in Redis, beside its values: when it is made, and for each step that it then runs. What steps print
// and write cannot be foreseen, and must fit in the last fifth of maxmemory.
const (
	newRowBytes  = 2000
	rowStepBytes = 600
	// fewRows always have room, so that small sheets under way finish in a Redis that is nearly full.
	fewRows = 100
)

// rowRoom keeps a sheet's rows from taking Redis past 80% of its maxmemory, where new mail would have to wait.
type rowRoom struct {
	q *queue.Queue
	// stepsBytes is what each row will grow by, and promised what the rows that Redis has already will.
	stepsBytes, promised int64
	// made counts the rows that an earlier attempt has left, and total those of the sheet.
	made, total int
}

func (e Engine) rowRoom(ctx context.Context, j *Job, total int) (*rowRoom, error) {
	room := &rowRoom{q: e.Queue, stepsBytes: int64(len(j.Spec.RowSteps())) * rowStepBytes, total: total}
	if j.Rows != nil && !j.Progress.Batch.Discard {
		room.made = j.Rows.Left + j.Rows.Rejected
	}
	if total <= fewRows {
		return room, nil
	}
	err := e.Queue.Each(ctx, queue.Filter{State: queue.Waiting}, func(other *queue.Job) error {
		if other.Rows != nil {
			room.promised += int64(other.Rows.Left) * room.stepsBytes
		}
		return nil
	})
	return room, err
}

// refusal says why the rows that are still to be made do not fit. It is zero if they do. Other workers fill Redis too,
// so it is asked again as the rows are made.
func (r *rowRoom) refusal(ctx context.Context, left []sheet.Row) (catalog.Text, error) {
	if r.total <= fewRows {
		return catalog.Text{}, nil
	}
	free, limited, err := r.q.Room(ctx)
	if err != nil || !limited {
		return catalog.Text{}, err
	}
	need := r.promised + int64(r.total)*r.stepsBytes
	for _, row := range left[max(0, len(left)-(r.total-r.made)):] {
		need += newRowBytes
		for name, text := range row.Values {
			need += int64(len(name) + 2*len(text)) // One of them may also be a business key.
		}
	}
	if need <= free {
		return catalog.Text{}, nil
	}
	return catalog.NoRoomForRows.With(r.total, need>>20+1, max(free, 0)>>20), nil
}
