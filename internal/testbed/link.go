package testbed

import (
	"net"
	"sync/atomic"
)

// A link is one connection through the proxy.
type link struct {
	client, server net.Conn
	silent         atomic.Bool
	awaiting       atomic.Pointer[armedFault] // strikes in the reply
}

func (l *link) cut() {
	_ = l.client.Close()
	_ = l.server.Close()
}

func (l *link) stall() { l.silent.Store(true) }

func (l *link) strike(f *armedFault) {
	l.stall()
	if !f.Stall {
		l.cut()
	}
	close(f.struck)
}

func (l *link) carryRequests(inspect func(earlier, request string) *armedFault) {
	defer l.cut()
	var earlier string
	l.carry(l.client, func(request []byte) {
		var f *armedFault
		if l.awaiting.Load() == nil {
			f = inspect(earlier, string(request))
		}
		earlier = string(request)
		if f != nil && f.Before {
			l.strike(f)
			return
		}
		l.awaiting.CompareAndSwap(nil, f)
		_, _ = l.server.Write(request)
	})
}

func (l *link) carryReplies() {
	l.carry(l.server, func(reply []byte) {
		f := l.awaiting.Load()
		if f == nil {
			_, _ = l.client.Write(reply)
			return
		}
		_, _ = l.client.Write(reply[:min(len(reply), f.Reply)])
		f.Reply -= len(reply)
		if f.Reply < 0 {
			l.strike(f)
		}
	})
	// A stalled line does not even tell that the server has gone.
	if !l.silent.Load() {
		l.cut()
	}
}

func (l *link) carry(from net.Conn, pass func([]byte)) {
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if !l.silent.Load() {
			pass(buffer[:n])
		}
	}
}
