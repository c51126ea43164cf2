package mail

import (
	"errors"
	"time"
)

// A Kind says whose trouble an error is, and so what to do about it.
type Kind int

const (
	// Unavailable is about the server or the robot's account: the network, TLS, the login, the sender's address,
	// a quota. Any mail would fare the same, so pause and retry.
	Unavailable Kind = iota
	// Later is about this recipient or mail, and temporary.
	Later
	// TooLarge means that a smaller mail might go through.
	TooLarge
	// Content means that the server objects to what is in the mail. Without its files it might go through.
	Content
	// Refused is about this recipient, and permanent.
	Refused
)

// A Refusal is a server's own "no", as opposed to trouble in reaching it.
type Refusal struct {
	Kind Kind
	// Text is what the server said, with the fix if one is known. It holds no secret.
	Text string
	// Pause is how long the server has asked to be left alone, if it has.
	Pause time.Duration
}

func (r *Refusal) Error() string { return r.Text }

// LongestPause bounds what a server may ask for, so that one wrong figure cannot stop a mailbox for days.
const LongestPause = time.Hour

// KindOf sorts an error. What it does not know is Unavailable, which loses no mail.
func KindOf(err error) Kind {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Kind
	}
	return Unavailable
}

// IsRefusal reports whether an error is a server's own "no".
func IsRefusal(err error) bool {
	_, ok := errors.AsType[*Refusal](err)
	return ok
}

// PauseOf returns how long the server behind an error has asked to be left alone, or 0.
func PauseOf(err error) time.Duration {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return min(refusal.Pause, LongestPause)
	}
	return 0
}
