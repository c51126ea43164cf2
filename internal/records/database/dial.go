package database

import (
	"context"
	"net"
	"time"
)

// silentFor is how long PostgreSQL may say nothing before its connection is given up.
const silentFor = writeWithin + 5*time.Second

// impatientDialer makes connections that give up on a silent server. The driver answers an ended context by asking
// the server to stop, and would wait for ever for one that has frozen.
type impatientDialer struct{}

func (d impatientDialer) Dial(network, address string) (net.Conn, error) {
	return d.DialTimeout(network, address, connectWithin)
}

func (d impatientDialer) DialTimeout(network, address string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return d.DialContext(ctx, network, address)
}

func (impatientDialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &impatientConn{Conn: conn}, nil
}

type impatientConn struct {
	net.Conn
	// hasDeadline is set while the driver has a deadline of its own, as it does when it connects.
	hasDeadline bool
}

func (c *impatientConn) SetDeadline(deadline time.Time) error {
	c.hasDeadline = !deadline.IsZero()
	return c.Conn.SetDeadline(deadline)
}

func (c *impatientConn) Write(p []byte) (int, error) {
	if !c.hasDeadline {
		if err := c.Conn.SetDeadline(time.Now().Add(silentFor)); err != nil {
			return 0, err
		}
	}
	return c.Conn.Write(p)
}
