package testbed

import (
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/mail/auth"
)

// A Fault breaks one connection at a chosen point. By default the request gets through, the server
// acts on it, and the connection is cut in place of the reply.
type Fault struct {
	// Request is text that the client sends, such as "UID MOVE", "evalsha" or "\r\n.\r\n". Empty
	// matches any request.
	Request string
	Skip    int  // matching requests to let through first
	Before  bool // strike before the request reaches the server
	Reply   int  // bytes of the reply to let through
	Stall   bool // fall silent instead of cutting
}

// FaultProxy stands between a client and a server on loopback.
type FaultProxy struct {
	Addr string

	mu       sync.Mutex
	links    []*link
	armed    []*armedFault
	requests []string
	dials    []time.Time
	stalled  bool
	down     bool
}

type armedFault struct {
	Fault
	struck chan struct{}
}

// Proxy starts a proxy to addr, which passes everything on until it is told otherwise.
func Proxy(t testing.TB, addr string) *FaultProxy {
	t.Helper()
	listener := listen(t)
	p := &FaultProxy{Addr: listener.Addr().String()}
	t.Cleanup(func() {
		_ = listener.Close()
		p.Down()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.connect(client, addr)
		}
	}()
	return p
}

// Reroute returns the account as it is reached through the proxy.
func (p *FaultProxy) Reroute(account auth.Account) *auth.Account {
	account.Port = portOf(p.Addr)
	return &account
}

// Arm sets a fault that strikes once. The channel is closed when it has.
func (p *FaultProxy) Arm(f Fault) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	armed := &armedFault{f, make(chan struct{})}
	p.armed = append(p.armed, armed)
	return armed.struck
}

// Cut closes every connection now. New ones work.
func (p *FaultProxy) Cut() { p.change(func() {}, (*link).cut) }

// Down closes every connection, and each new one until Heal.
func (p *FaultProxy) Down() { p.change(func() { p.down = true }, (*link).cut) }

// Stall silences every connection for good, and each new one until Heal.
func (p *FaultProxy) Stall() { p.change(func() { p.stalled = true }, (*link).stall) }

// Up undoes Down, and leaves the faults armed.
func (p *FaultProxy) Up() { p.change(func() { p.down = false }, func(*link) {}) }

// Heal lets new connections work, and disarms the faults that have not struck.
func (p *FaultProxy) Heal() {
	p.change(func() {
		p.down = false
		p.stalled = false
		p.armed = nil
	}, func(*link) {})
}

// Requests returns what clients have sent since the last call, split as it arrived.
func (p *FaultProxy) Requests() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := p.requests
	p.requests = nil
	return requests
}

// Dials returns when each connection was made, those that Down or Stall met included.
func (p *FaultProxy) Dials() []time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.dials)
}

func (p *FaultProxy) change(state func(), each func(*link)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	state()
	for _, l := range p.links {
		each(l)
	}
}

func (p *FaultProxy) connect(client net.Conn, addr string) {
	server, err := net.Dial("tcp", addr)
	if err != nil {
		_ = client.Close()
		return
	}
	l := &link{client: client, server: server}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.links, p.dials = append(p.links, l), append(p.dials, time.Now())
	l.silent.Store(p.stalled)
	if p.down {
		l.cut()
	}
	go l.carryRequests(p.inspect)
	go l.carryReplies()
}

// inspect records a request, and returns the fault that it sets off, if any.
func (p *FaultProxy) inspect(earlier, request string) *armedFault {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests = append(p.requests, request)
	for i, f := range p.armed {
		f.Skip -= f.matches(earlier, request)
		if f.Skip < 0 {
			p.armed = slices.Delete(p.armed, i, i+1)
			return f
		}
	}
	return nil
}

// matches counts text that began in the earlier request too, since TCP may split it anywhere.
func (f *armedFault) matches(earlier, request string) int {
	if f.Request == "" {
		return 1
	}
	return strings.Count(earlier[max(0, len(earlier)-len(f.Request)+1):]+request, f.Request)
}
