package imap

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/testbed"
)

// idling starts a long Wait, and returns once the server has been told.
func idling(ctx context.Context, t *testing.T, server *testbed.IMAPServer) (*Inbox, <-chan error) {
	t.Helper()
	b, proxy := openByProxy(t, server)
	list(t, b, time.Time{})
	ended := make(chan error, 1)
	go func() { ended <- b.Wait(ctx, time.Hour) }()
	for !strings.Contains(sent(proxy), "IDLE") {
		select {
		case err := <-ended:
			t.Fatalf("Wait ended with no news: %v", err)
		case <-time.After(time.Millisecond):
		}
	}
	return b, ended
}

func TestNewMailEndsAWait(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		b, ended := idling(t.Context(), t, server)
		deliver(server, 1)
		must(t, <-ended)
		must(t, b.Wait(t.Context(), time.Hour))
		wantUIDs(t, list(t, b, time.Time{}), 1)
	})
}

func TestMailSinceTheLastListEndsAWaitEvenWithoutIdle(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		b := open(t, &server.Account)
		list(t, b, time.Time{})
		deliver(server, 1)
		must(t, b.Wait(t.Context(), time.Hour))
		wantUIDs(t, list(t, b, time.Time{}), 1)
	}, testbed.Capabilities())
}

func TestQuietWaitsLastTheirTime(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		b := open(t, &server.Account)
		b.options.Patience = shortestIdle // silence during a wait is no fault
		for _, most := range []time.Duration{0, 50 * time.Millisecond, shortestIdle + 200*time.Millisecond} {
			start := time.Now()
			must(t, b.Wait(t.Context(), most))
			if took := time.Since(start); took < most {
				t.Errorf("a wait of %s took %s", most, took)
			}
		}
		wantUIDs(t, list(t, b, time.Time{}))
	})
}

func TestRestartDuringIdleIsAnError(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		b, ended := idling(t.Context(), t, server)
		server.Restart()
		wantError(t, <-ended, "waiting for mail")
		must(t, b.Close())
		deliver(server, 1)
		wantUIDs(t, list(t, open(t, &server.Account), time.Time{}), 1)
	})
}

func TestCancellingEndsAnIdle(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		ctx, cancel := context.WithCancel(t.Context())
		_, ended := idling(ctx, t, server)
		cancel()
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("Wait gave %v", err)
		}
	})
}
