package worker

import (
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// sessions are the programs that an executor keeps up between jobs. They all belong to one process, and at most one of
// them uses a licence. The zero value has none.
type sessions struct {
	process string
	byStep  map[*settings.Step]*session
}

func (s *sessions) add(step *settings.Step, started *session) {
	if s.byStep == nil {
		s.byStep = map[*settings.Step]*session{}
	}
	s.byStep[step] = started
}

func (s *sessions) remove(step *settings.Step) *session {
	removed := s.byStep[step]
	delete(s.byStep, step)
	return removed
}

// seats lists the seats that the executor's next job may share.
func (s *sessions) seats() []*queue.Seat {
	var seats []*queue.Seat
	for _, session := range s.byStep {
		if session.seat != nil {
			seats = append(seats, session.seat)
		}
	}
	return seats
}

// makeWayFor ends the sessions that cannot stay up while a step runs, and the step's own if it is of no more use.
func (s *sessions) makeWayFor(process string, next *settings.Step) {
	for step, session := range s.byStep {
		rival := step != next && step.Uses != "" && next.Uses != ""
		if process != s.process || rival || !session.usable() {
			s.remove(step).end()
		}
	}
	s.process = process
}

// endAll closes each session's stdin, and waits until its program has gone.
func (s *sessions) endAll() {
	for step := range s.byStep {
		s.remove(step).end()
	}
}
