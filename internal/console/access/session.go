package access

import (
	"crypto/rand"
	"maps"
	"sync"
	"time"
)

const (
	sessionCookie = "mailrun_session"
	sessionLife   = 12 * time.Hour
)

// Session is a browser that has signed in. It holds who they are, and never what they may do.
type Session struct {
	// Memo is for the pages, to remember things from one request to the next.
	Memo sync.Map

	address string // of a person whom the issuer vouched for
	token   digest // otherwise, the token that was shown
	alias   string
	expires time.Time
}

// sessions are kept by the digest of their cookie, so that the time that a lookup takes reveals nothing.
type sessions struct {
	mu   sync.Mutex
	open map[digest]*Session
}

// begin returns the session's cookie, which is random and says nothing about its holder.
func (s *sessions) begin(session *Session, now time.Time) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[digest]*Session{}
	}
	maps.DeleteFunc(s.open, func(_ digest, old *Session) bool { return now.After(old.expires) })
	cookie := rand.Text()
	session.expires = now.Add(sessionLife)
	s.open[digestOf(cookie)] = session
	return cookie
}

func (s *sessions) find(cookie string, now time.Time) *Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	session := s.open[digestOf(cookie)]
	if session == nil || now.After(session.expires) {
		return nil
	}
	return session
}

func (s *sessions) end(cookie string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, digestOf(cookie))
}
