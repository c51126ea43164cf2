package auth

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/oauth2"
)

const (
	// A session ends with its token, so one about to expire is not worth signing in with.
	renewEarly = 5 * time.Minute
	// assumedLife is for a token whose provider does not say.
	assumedLife = 30 * time.Minute
)

// tokenCache holds the current access token for each purpose. Its zero value is ready.
type tokenCache struct {
	once sync.Once
	turn chan struct{} // a lock that a cancelled caller can stop waiting for

	byPurpose map[purpose]*accessToken
	// A provider may answer with a refresh token to use in place of the stored one (RFC 6749 6).
	storedRefresh, newerRefresh string
}

type accessToken struct {
	value   string
	renewAt time.Time
	refused atomic.Bool
}

// A purpose is what a token is for.
type purpose struct {
	user   string
	caFile string
	// graph is the cloud whose Graph is to be called. It is zero for IMAP and SMTP.
	graph cloud
}

// token returns an access token. Connections made together share one request for it.
func (o *OAuth) token(ctx context.Context, p purpose) (*accessToken, error) {
	c := &o.tokens
	c.once.Do(func() {
		c.turn = make(chan struct{}, 1)
		c.byPurpose = map[purpose]*accessToken{}
	})
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if kept := c.byPurpose[p]; kept != nil && !kept.refused.Load() && time.Now().Before(kept.renewAt) {
		return kept, nil
	}
	granted, err := o.requestToken(ctx, p)
	if err != nil {
		return nil, err
	}
	c.byPurpose[p] = &accessToken{value: granted.AccessToken, renewAt: renewalTime(granted)}
	return c.byPurpose[p], nil
}

// renewalTime is on the wall clock, which unlike the monotonic one runs while a machine sleeps.
func renewalTime(t *oauth2.Token) time.Time {
	life := assumedLife
	if !t.Expiry.IsZero() {
		life = time.Until(t.Expiry)
	}
	return time.Now().Add(life - min(renewEarly, life/2)).Round(0)
}
