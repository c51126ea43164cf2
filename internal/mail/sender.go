package mail

import "context"

// A Message is a finished mail for one recipient. Its addresses are bare.
type Message struct {
	From, To string
	MIME     []byte
	// Next, if set, is who the following mail is for, which may let the Sender save a round trip. If no mail follows
	// after all, call [Sender.Rest].
	Next string
}

// A Sender is a signed-in way of sending. It serves one goroutine at a time.
type Sender interface {
	// Send returns nil only when the server has taken the mail. [KindOf] sorts its error. If the server's answer is
	// lost, the error is Unavailable though the mail may have gone.
	Send(ctx context.Context, m Message) error
	// Probe finds out what it can about the right to send from an address, without sending anything.
	Probe(ctx context.Context, from string) error
	// Rest says that no mail follows for now.
	Rest()
	// Usable reports whether another Send is worth trying.
	Usable() bool
	Close() error
}
