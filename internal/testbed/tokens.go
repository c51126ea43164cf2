package testbed

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2/jws" //nolint:staticcheck // frozen, and what oauth2/jwt itself signs with

	"github.com/mailrun/mailrun/internal/mail/auth"
)

// What the token endpoint expects. All secrets here, and all its tokens, contain "s3cret".
const (
	clientID     = "testbed-client"
	clientSecret = "client-s3cret"
	firstRefresh = "refresh-s3cret"
)

// TokenServer is an OAuth token endpoint that checks all three flows.
type TokenServer struct {
	t      testing.TB
	server *httptest.Server

	mu      sync.Mutex
	key     *rsa.PrivateKey
	refresh string // each use replaces it, as the strictest providers do
	life    time.Duration
	expiry  map[string]time.Time
}

// Tokens starts an endpoint whose tokens last an hour.
func Tokens(t testing.TB) *TokenServer {
	t.Helper()
	s := &TokenServer{t: t, refresh: firstRefresh, life: time.Hour, expiry: map[string]time.Time{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /token", s.grant)
	routes.HandleFunc("GET /info", s.describe)
	s.server = httptest.NewServer(routes)
	t.Cleanup(s.server.Close)
	return s
}

// Use returns the account with OAuth settings for this endpoint in place of its password.
func (s *TokenServer) Use(account auth.Account, flow string) *auth.Account {
	s.t.Helper()
	o := &auth.OAuth{Flow: flow}
	if flow == auth.ServiceAccount {
		o.KeyFile = s.newKeyFile()
	} else {
		o.TokenURL, o.ClientID = s.server.URL+"/token", clientID
		o.ClientSecretFile = writeFile(s.t, "client-secret", []byte(clientSecret))
	}
	if flow == auth.RefreshToken {
		o.RefreshTokenFile = writeFile(s.t, "refresh-token", []byte(firstRefresh))
	}
	account.PasswordFile, account.OAuth = "", o
	must(s.t, account.Prepare("."))
	return &account
}

// Issued is how many access tokens were granted.
func (s *TokenServer) Issued() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.expiry)
}

// SetLife says how long later tokens last, in whole seconds.
func (s *TokenServer) SetLife(life time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.life = life
}

// Revoke ends every access token granted so far.
func (s *TokenServer) Revoke() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for token := range s.expiry {
		s.expiry[token] = time.Time{}
	}
}

func (s *TokenServer) newKeyFile() string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(s.t, err)
	file, err := json.Marshal(map[string]string{
		"type": "service_account", "client_email": clientID,
		"private_key": string(keyPEM(s.t, key)), "token_uri": s.server.URL + "/token",
	})
	must(s.t, err)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.key = key
	return writeFile(s.t, "key.json", file)
}

func (s *TokenServer) grant(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.entitled(r) {
		// Echoing the request shows whether a client passes secrets on into its errors.
		answer(w, http.StatusBadRequest, map[string]any{"error": "invalid_grant", "error_description": "not " + r.PostForm.Encode()})
		return
	}
	token := "access-s3cret-" + strings.Repeat(rand.Text(), 80) // as long as Microsoft's
	s.expiry[token] = time.Now().Add(s.life)
	granted := map[string]any{"access_token": token, "token_type": "Bearer", "expires_in": int(s.life.Seconds())}
	if r.PostFormValue("grant_type") == "refresh_token" {
		s.refresh = firstRefresh + rand.Text()
		granted["refresh_token"] = s.refresh
	}
	answer(w, http.StatusOK, granted)
}

func (s *TokenServer) entitled(r *http.Request) bool {
	field := r.PostFormValue
	client := field("client_id") == clientID && field("client_secret") == clientSecret
	switch field("grant_type") {
	case "client_credentials":
		return client && field("scope") == "https://outlook.office365.com/.default"
	case "refresh_token":
		return client && field("refresh_token") == s.refresh
	case "urn:ietf:params:oauth:grant-type:jwt-bearer":
		claims, err := jws.Decode(field("assertion"))
		return err == nil && s.key != nil && jws.Verify(field("assertion"), &s.key.PublicKey) == nil &&
			claims.Iss == clientID && claims.Sub == Username && claims.Scope == "https://mail.google.com/"
	}
	return false
}

// describe is how Dovecot checks a token.
func (s *TokenServer) describe(w http.ResponseWriter, r *http.Request) {
	if s.valid(Username, r.FormValue("token")) {
		answer(w, http.StatusOK, map[string]any{"email": Username})
	} else {
		answer(w, http.StatusUnauthorized, map[string]any{"error": "invalid_token"})
	}
}

func (s *TokenServer) valid(user, token string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return user == Username && time.Now().Before(s.expiry[token])
}

func answer(w http.ResponseWriter, status int, body map[string]any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
