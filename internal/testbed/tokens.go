package testbed

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"math/big"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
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
	// scope is what an application must ask for, and certificate what it may sign in with.
	scope       string
	certificate *x509.Certificate
}

// Tokens starts an endpoint whose tokens last an hour.
func Tokens(t testing.TB) *TokenServer {
	t.Helper()
	s := &TokenServer{t: t, refresh: firstRefresh, life: time.Hour, scope: "https://outlook.office365.com/.default", expiry: map[string]time.Time{}}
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
		o.TokenURL = s.server.URL + "/token"
		o.ClientID = clientID
		o.ClientSecretFile = writeFile(s.t, "client-secret", []byte(clientSecret))
	}
	if flow == auth.RefreshToken {
		o.RefreshTokenFile = writeFile(s.t, "refresh-token", []byte(firstRefresh))
	}
	account.PasswordFile = ""
	account.OAuth = o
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
	client := field("client_id") == clientID && (field("client_secret") == clientSecret || s.certified(r))
	switch field("grant_type") {
	case "client_credentials":
		return client && field("scope") == s.scope
	case "refresh_token":
		return client && field("refresh_token") == s.refresh
	case "urn:ietf:params:oauth:grant-type:jwt-bearer":
		claims, err := jws.Decode(field("assertion"))
		return err == nil && s.key != nil && jws.Verify(field("assertion"), &s.key.PublicKey) == nil &&
			claims.Iss == clientID && claims.Sub == Username && claims.Scope == "https://mail.google.com/"
	}
	return false
}

// Certify makes a certificate that lasts until end, and returns a PEM file with it and its key.
func (s *TokenServer) Certify(end time.Time) string {
	s.t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(s.t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: end}
	der, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	must(s.t, err)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.certificate, err = x509.ParseCertificate(der)
	must(s.t, err)
	return writeFile(s.t, "certificate.pem", append(keyPEM(s.t, key), toPEM("CERTIFICATE", der)...))
}

func (s *TokenServer) certified(r *http.Request) bool {
	assertion, err := jwt.ParseSigned(r.PostFormValue("client_assertion"), []jose.SignatureAlgorithm{jose.PS256})
	if err != nil || s.certificate == nil || r.PostFormValue("client_assertion_type") != "urn:ietf:params:oauth:client-assertion-type:jwt-bearer" {
		return false
	}
	var claims jwt.Claims
	thumbprint := sha256.Sum256(s.certificate.Raw)
	return assertion.Claims(s.certificate.PublicKey, &claims) == nil && claims.ID != "" && claims.Expiry != nil &&
		claims.Validate(jwt.Expected{Issuer: clientID, Subject: clientID, AnyAudience: jwt.Audience{s.server.URL + "/token"}}) == nil &&
		assertion.Headers[0].ExtraHeaders["x5t#S256"] == base64.RawURLEncoding.EncodeToString(thumbprint[:])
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
