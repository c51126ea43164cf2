package queue

import "context"

var seatScript = script("seat")

// Seat is a session's hold on a licence. It lasts for one lease unless it is renewed.
type Seat struct {
	Licence string
	session string
}

// KeepSeat lets a session go on holding the seat of a job from Claim after that job has let go of it.
// It returns ErrConflict if the job is no longer the caller's, or has no seat.
func (q *Queue) KeepSeat(ctx context.Context, job *Job) (*Seat, error) {
	seat := &Seat{Licence: job.Licence, session: "session:" + NewID()}
	if _, err := q.holdSeat(ctx, seat, args{"id": job.ID, "token": job.token}); err != nil {
		return nil, err
	}
	return seat, nil
}

// RenewSeat extends a session's hold, and reports whether a job is waiting for a seat of that licence, in which case
// an idle session should end. It returns ErrConflict once the seat is lost.
func (q *Queue) RenewSeat(ctx context.Context, seat *Seat) (wanted bool, err error) {
	return q.holdSeat(ctx, seat, args{})
}

// FreeSeat ends a session's hold. A running job that shares the seat keeps it.
func (q *Queue) FreeSeat(ctx context.Context, seat *Seat) error {
	_, err := q.run(ctx, seatScript, args{"session": seat.session, "lease": 0})
	return err
}

func (q *Queue) holdSeat(ctx context.Context, seat *Seat, arguments args) (wanted bool, err error) {
	const lost, heldAndWanted = 0, 2
	arguments["session"] = seat.session
	arguments["licence"] = seat.Licence
	arguments["lease"] = q.lease.Milliseconds()
	reply, err := q.runNumber(ctx, seatScript, arguments)
	if err == nil && reply == lost {
		return false, ErrConflict
	}
	return reply == heldAndWanted, err
}
