package access

import (
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// aliasLength is the most characters in the name that someone types beside a token.
const aliasLength = 40

// Gate tells callers apart. It keeps the sign-ins in memory, so they end when the console stops.
type Gate struct {
	// ConsoleToken gives full access. It may be empty.
	ConsoleToken string

	sessions sessions
	issuer   issuer
}

// Admit returns who sent a request, by its token or else by its cookie. The session is nil for a token. A person
// who has signed in and has no role is admitted as a caller who may do nothing.
func (g *Gate) Admit(s *settings.Settings, r *http.Request) (caller Caller, session *Session, known bool) {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if strings.EqualFold(scheme, "Bearer") { // RFC 6750 2.1
		caller, known = g.tokenHolder(s, digestOf(given))
		return caller, nil, known
	}
	cookie, err := r.Cookie(sessionCookie)
	if err != nil {
		return Caller{}, nil, false
	}
	session = g.sessions.find(cookie.Value, time.Now())
	if session == nil {
		return Caller{}, nil, false
	}
	if session.address != "" {
		return person(s, session.address), session, true
	}
	caller, known = g.tokenHolder(s, session.token)
	if !known {
		return Caller{}, nil, false
	}
	caller.Alias = session.alias
	return caller, session, true
}

// tokenHolder refuses a token that two blocks share, since the history could not say whose it was.
func (g *Gate) tokenHolder(s *settings.Settings, given digest) (Caller, bool) {
	tokens, _ := readTokens(s, g.ConsoleToken) // Check reports those that cannot be used
	grants := holders(tokens, given)
	if len(grants) != 1 {
		return Caller{}, false
	}
	return Caller{Name: grants[0].Name, grants: grants}, true
}

func person(s *settings.Settings, address string) Caller {
	caller := Caller{Name: address, Address: address}
	for _, grant := range s.Access {
		if listed, _ := s.Admits(grant.People, address); listed { // a broken people file puts nobody in a group
			caller.grants = append(caller.grants, grant)
		}
	}
	return caller
}

// TakesTokens reports whether there is any token with which someone could sign in.
func (g *Gate) TakesTokens(s *settings.Settings) bool {
	return g.ConsoleToken != "" || slices.ContainsFunc(s.Access, (*settings.Access).HasToken)
}

// SignInWithToken begins a session if the token is right. The session ends when the token is replaced.
func (g *Gate) SignInWithToken(s *settings.Settings, w http.ResponseWriter, r *http.Request, given, alias string) bool {
	session := &Session{token: digestOf(given), alias: tidyAlias(alias)}
	_, known := g.tokenHolder(s, session.token)
	if known {
		g.begin(w, r, session)
	}
	return known
}

func (g *Gate) begin(w http.ResponseWriter, r *http.Request, session *Session) {
	g.endSession(r)
	SetCookie(w, r, sessionCookie, g.sessions.begin(session, time.Now()), sessionLife)
}

// SignOut ends the request's session, if it has one.
func (g *Gate) SignOut(w http.ResponseWriter, r *http.Request) {
	g.endSession(r)
	SetCookie(w, r, sessionCookie, "", -time.Second)
}

func (g *Gate) endSession(r *http.Request) {
	if cookie, err := r.Cookie(sessionCookie); err == nil {
		g.sessions.end(cookie.Value)
	}
}

// SetCookie sets a cookie that no script can read. With a negative life it deletes it. The cookie is Lax, not
// Strict, so that a link to a job works from a chat or a ticket. No GET changes a job.
func SetCookie(w http.ResponseWriter, r *http.Request, name, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: isSecure(r),
	})
}

// isSecure reports whether the browser reached the console through a TLS proxy.
func isSecure(r *http.Request) bool {
	return strings.HasPrefix(r.Header.Get("Origin"), "https:") || r.Header.Get("X-Forwarded-Proto") == "https"
}

// LocalPath keeps a redirect from leading to another site. Browsers read \ as /, and drop tabs and line breaks.
func LocalPath(next string) string {
	odd := strings.ContainsFunc(next, func(r rune) bool { return r == '\\' || unicode.IsControl(r) })
	if odd || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") {
		return "/"
	}
	return next
}

func tidyAlias(typed string) string {
	words := strings.FieldsFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	return clip.Characters(strings.Join(words, " "), aliasLength)
}
