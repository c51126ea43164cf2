package console

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/rs/zerolog"
)

const (
	cookieName  = "mailrun_session"
	sessionLife = 12 * time.Hour
	nameLength  = 40
	signInBytes = 16 << 10
)

// session is a browser that has shown the token. Its cookie is random, and says nothing about the token.
type session struct {
	name    string
	expires time.Time
}

// sessions are kept by the hash of their cookie, so that the time a lookup takes reveals nothing.
type sessions struct {
	mu   sync.Mutex
	open map[[sha256.Size]byte]session
}

func digest(secret string) [sha256.Size]byte { return sha256.Sum256([]byte(secret)) }

func (s *sessions) begin(name string, now time.Time) (cookie string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[[sha256.Size]byte]session{}
	}
	maps.DeleteFunc(s.open, func(_ [sha256.Size]byte, old session) bool { return now.After(old.expires) })
	cookie = rand.Text()
	s.open[digest(cookie)] = session{name, now.Add(sessionLife)}
	return cookie
}

func (s *sessions) find(cookie string, now time.Time) (session, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.open[digest(cookie)]
	return found, now.Before(found.expires)
}

func (s *sessions) end(cookie string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, digest(cookie))
}

func (c *console) isToken(given string) bool {
	want, got := digest(c.Token), digest(strings.TrimSpace(given))
	return subtle.ConstantTimeCompare(want[:], got[:]) == 1 && c.Token != ""
}

type sessionKey struct{}

// guard lets through those who have the token or a session. Others get the sign-in page.
func (c *console) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if who, ok := c.admit(r); ok {
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), sessionKey{}, who)))
		} else if r.Method == http.MethodGet {
			c.askToken(w, r, signInForm{Next: r.URL.RequestURI()})
		} else {
			c.askToken(w, r, signInForm{Problem: "You are not signed in, so nothing was done."})
		}
	})
}

func (c *console) admit(r *http.Request) (session, bool) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") { // RFC 6750 2.1
		return session{}, c.isToken(token)
	}
	cookie, err := r.Cookie(cookieName)
	if err != nil {
		return session{}, false
	}
	return c.sessions.find(cookie.Value, time.Now())
}

// operator names whoever sent the request, for the history.
func operator(r *http.Request) string {
	if who, _ := r.Context().Value(sessionKey{}).(session); who.name != "" {
		return "console (" + who.name + ")"
	}
	return "console"
}

type signInForm struct{ Next, Name, Problem string }

func (c *console) askToken(w http.ResponseWriter, r *http.Request, form signInForm) {
	w.Header().Set("WWW-Authenticate", `Bearer realm="mailrun"`)
	c.render(w, r, view{Status: http.StatusUnauthorized, Page: "signin", Title: "Sign in", Data: form})
}

func (c *console) signIn(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, signInBytes)
	form := signInForm{Next: localPath(r.PostFormValue("next")), Name: tidyName(r.PostFormValue("name"))}
	if !c.isToken(r.PostFormValue("token")) {
		zerolog.Ctx(r.Context()).Warn().Str("client", r.RemoteAddr).Msg("a sign-in to the console had the wrong token")
		form.Problem = "That is not this console's token."
		c.askToken(w, r, form)
		return
	}
	setCookie(w, r, c.sessions.begin(form.Name, time.Now()), int(sessionLife.Seconds()))
	http.Redirect(w, r, form.Next, http.StatusSeeOther)
}

func (c *console) signOut(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie(cookieName); err == nil {
		c.sessions.end(cookie.Value)
	}
	setCookie(w, r, "", -1)
	http.Redirect(w, r, "/", http.StatusSeeOther)
}

// setCookie is Lax, not Strict, so that a link to a job works from a chat or a ticket. No GET changes anything.
func setCookie(w http.ResponseWriter, r *http.Request, value string, seconds int) {
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: value, Path: "/", MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: strings.HasPrefix(r.Header.Get("Origin"), "https:") || r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

// localPath keeps a sign-in from leading to another site. Browsers read \ as /, and drop tabs and line breaks.
func localPath(next string) string {
	odd := strings.ContainsFunc(next, func(r rune) bool { return r == '\\' || unicode.IsControl(r) })
	if odd || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") {
		return "/"
	}
	return next
}

func tidyName(typed string) string {
	words := strings.FieldsFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	name := []rune(strings.Join(words, " "))
	return string(name[:min(len(name), nameLength)])
}
