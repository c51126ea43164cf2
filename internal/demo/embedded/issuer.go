package embedded

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"
)

const (
	issuerKeyID = "demo"

	accountsPage = `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Choose an account</title>
<style>
body { max-width: 26em; margin: 10vh auto; padding: 0 1em; font: 15px/1.5 system-ui, sans-serif; color-scheme: light dark; }
button { display: block; width: 100%; margin: 8px 0; padding: 10px 14px; font: inherit; text-align: left; cursor: pointer; }
</style>
<h1>Choose an account</h1>
<p>This page stands in for your office's sign-in, such as Entra ID or Google. It asks for no password.</p>
<form method="post">{{range .}}<button name="account" value="{{.Address}}"><b>{{.Address}}</b><br>{{.Note}}</button>{{end}}</form>`
)

// Account is someone who can sign in at an Issuer.
type Account struct {
	Address, Note string
	// Claims are added to those of the account's ID token, and replace any of the same name.
	Claims map[string]any
}

// Issuer is an OpenID Connect server for one client. It believes whoever says that they are one of its accounts,
// but holds the client to its secret, its redirect address and PKCE.
type Issuer struct {
	URL, ClientID, ClientSecret string

	accounts []Account
	key      *ecdsa.PrivateKey
	server   *http.Server
	grants   sync.Map // by code
}

// grant is a sign-in whose code the client has yet to redeem.
type grant struct {
	account Account
	request url.Values
}

// StartIssuer starts an issuer with those accounts.
func StartIssuer(accounts ...Account) (*Issuer, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	listener, err := listen()
	if err != nil {
		return nil, err
	}
	i := &Issuer{URL: "http://" + listener.Addr().String(), ClientID: "mailrun", ClientSecret: rand.Text(), accounts: accounts, key: key}
	discovery := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: crypto.PublicKey(&key.PublicKey), KeyID: issuerKeyID, Algorithm: oidc.ES256}},
		Algorithms: []string{oidc.ES256},
	}
	discovery.SetIssuer(i.URL)
	mux := http.NewServeMux()
	mux.Handle("/", discovery)
	mux.HandleFunc("GET /auth", i.offerAccounts)
	mux.HandleFunc("POST /auth", i.authorize)
	mux.HandleFunc("POST /token", i.redeem)
	i.server = &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = i.server.Serve(listener) }() // it ends with Close
	return i, nil
}

// Close stops the issuer.
func (i *Issuer) Close() { _ = i.server.Close() }

func (i *Issuer) offerAccounts(w http.ResponseWriter, _ *http.Request) {
	_ = template.Must(template.New("").Parse(accountsPage)).Execute(w, i.accounts) // the browser may have left
}

func (i *Issuer) authorize(w http.ResponseWriter, r *http.Request) {
	request := r.URL.Query()
	at := slices.IndexFunc(i.accounts, func(a Account) bool { return a.Address == r.PostFormValue("account") })
	answer := url.Values{"state": {request.Get("state")}}
	if at < 0 || request.Get("client_id") != i.ClientID || request.Get("code_challenge_method") != "S256" {
		answer.Set("error", "access_denied")
	} else {
		code := rand.Text()
		i.grants.Store(code, grant{i.accounts[at], request})
		answer.Set("code", code)
	}
	http.Redirect(w, r, request.Get("redirect_uri")+"?"+answer.Encode(), http.StatusSeeOther)
}

func (i *Issuer) redeem(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	id, secret, _ := r.BasicAuth()
	stored, _ := i.grants.LoadAndDelete(r.PostFormValue("code"))
	granted, known := stored.(grant)
	proven := oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) == granted.request.Get("code_challenge")
	sameClient := id == i.ClientID && secret == i.ClientSecret && r.PostFormValue("redirect_uri") == granted.request.Get("redirect_uri")
	if !known || !proven || !sameClient {
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(map[string]string{"error": "invalid_grant"})
		return
	}
	claims := map[string]any{
		"iss": i.URL, "aud": i.ClientID, "sub": granted.account.Address, "nonce": granted.request.Get("nonce"),
		"exp": time.Now().Add(time.Hour).Unix(), "email": granted.account.Address, "email_verified": true,
	}
	maps.Copy(claims, granted.account.Claims)
	encoded, _ := json.Marshal(claims) // plain data
	_ = json.NewEncoder(w).Encode(map[string]string{
		"token_type": "Bearer", "access_token": rand.Text(), "id_token": oidctest.SignIDToken(i.key, issuerKeyID, oidc.ES256, string(encoded)),
	})
}
