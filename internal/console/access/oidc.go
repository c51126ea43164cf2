package access

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/settings"
)

const (
	// Each sign-in under way has a cookie of its own, named after its state, so that several tabs can sign in at once.
	attemptCookie = "mailrun_signin_"
	attemptLife   = 15 * time.Minute
	// longestNext keeps that cookie within the 4,096 bytes that browsers store.
	longestNext = 3000
	issuerTime  = 10 * time.Second
)

// issuer remembers what the issuer said about itself. It is asked at the first sign-in, so that the console starts,
// and tokens work, while the issuer is down.
type issuer struct{ known atomic.Pointer[discovery] }

type discovery struct {
	url      string
	provider *oidc.Provider
}

func (i *issuer) discover(ctx context.Context, address string) (*oidc.Provider, error) {
	if known := i.known.Load(); known != nil && known.url == address {
		return known.provider, nil
	}
	provider, err := oidc.NewProvider(ctx, address)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", catalog.IssuerUnreachable, err)
	}
	i.known.Store(&discovery{address, provider})
	return provider, nil
}

// client is the console as the issuer knows it.
type client struct {
	oauth2.Config
	provider *oidc.Provider
}

func (g *Gate) client(ctx context.Context, o *settings.OIDC, r *http.Request) (*client, error) {
	provider, err := g.issuer.discover(ctx, o.Issuer)
	if err != nil {
		return nil, err
	}
	secret, err := o.ClientSecret().Read()
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", catalog.SignInFailed, err)
	}
	return &client{provider: provider, Config: oauth2.Config{
		ClientID: o.ClientID, ClientSecret: secret, Endpoint: provider.Endpoint(),
		RedirectURL: redirectURL(o, r), Scopes: []string{oidc.ScopeOpenID, "email"},
	}}, nil
}

// redirectURL may follow the request's own Host, because the issuer accepts only addresses that are registered with it.
func redirectURL(o *settings.OIDC, r *http.Request) string {
	switch {
	case o.RedirectURL != "":
		return o.RedirectURL
	case isSecure(r):
		return "https://" + r.Host + settings.SignInCallback
	}
	return "http://" + r.Host + settings.SignInCallback
}

func issuerContext(r *http.Request) context.Context {
	return oidc.ClientContext(r.Context(), &http.Client{Timeout: issuerTime})
}

// BeginSignIn returns the issuer's page to which the browser must go. The secrets of this attempt stay in a cookie,
// so a visitor who has not signed in costs the console no memory.
//
// Its error, like that of FinishSignIn, wraps a catalog.Text for the visitor. The rest of it is for the log.
func (g *Gate) BeginSignIn(o *settings.OIDC, w http.ResponseWriter, r *http.Request, next string) (string, error) {
	c, err := g.client(issuerContext(r), o, r)
	if err != nil {
		return "", err
	}
	if len(url.QueryEscape(next)) > longestNext {
		next = "/"
	}
	state := rand.Text()
	nonce := rand.Text()
	verifier := oauth2.GenerateVerifier()
	attempt := url.Values{"nonce": {nonce}, "verifier": {verifier}, "next": {next}}
	SetCookie(w, r, attemptCookie+state, attempt.Encode(), attemptLife)
	// After signing out, a person must be able to choose another account.
	chooseAccount := oauth2.SetAuthURLParam("prompt", "select_account")
	options := []oauth2.AuthCodeOption{oidc.Nonce(nonce), oauth2.S256ChallengeOption(verifier)}
	if isGoogle(o.Issuer) || isEntra(o.Issuer) {
		options = append(options, chooseAccount)
	}
	return c.AuthCodeURL(state, options...), nil
}

// FinishSignIn takes the issuer's answer and begins a session. It returns the page that was first asked for, even
// with an error.
func (g *Gate) FinishSignIn(o *settings.OIDC, w http.ResponseWriter, r *http.Request) (next string, err error) {
	answer := r.URL.Query()
	cookie, err := r.Cookie(attemptCookie + answer.Get("state"))
	if err != nil {
		return "/", catalog.SignInExpired
	}
	SetCookie(w, r, cookie.Name, "", -time.Second)
	attempt, _ := url.ParseQuery(cookie.Value) // what is damaged is missing, and then fails the checks below
	next = LocalPath(attempt.Get("next"))
	if refusal := answer.Get("error"); refusal != "" {
		return next, fmt.Errorf("%w (%s: %s)", catalog.SignInRefused, refusal, answer.Get("error_description"))
	}
	ctx := issuerContext(r)
	c, err := g.client(ctx, o, r)
	if err != nil {
		return next, err
	}
	said, err := c.redeem(ctx, answer.Get("code"), attempt)
	if err != nil {
		return next, fmt.Errorf("%w (%w)", catalog.SignInFailed, err)
	}
	address, err := said.vouchedAddress(o.Issuer)
	if err != nil {
		return next, err
	}
	g.begin(w, r, &Session{address: address})
	return next, nil
}

// redeem exchanges a code for what the issuer says about the person (OpenID Connect Core 3.1.3).
func (c *client) redeem(ctx context.Context, code string, attempt url.Values) (said claims, err error) {
	tokens, err := c.Exchange(ctx, code, oauth2.VerifierOption(attempt.Get("verifier")))
	if refused, ok := errors.AsType[*oauth2.RetrieveError](err); ok { // its own text may quote the whole exchange
		return said, fmt.Errorf("the issuer refused the code with %s: %s", refused.Response.Status, refused.ErrorCode)
	}
	if err != nil {
		return said, err
	}
	signed, _ := tokens.Extra("id_token").(string)
	identity, err := c.provider.Verifier(&oidc.Config{ClientID: c.ClientID}).Verify(ctx, signed)
	if err != nil {
		return said, err
	}
	if identity.Nonce == "" || identity.Nonce != attempt.Get("nonce") {
		return said, errors.New("the ID token belongs to another sign-in")
	}
	if err := identity.Claims(&said); err != nil {
		return said, err
	}
	if said.EmailVerified != nil || said.DomainVerified != nil || c.provider.UserInfoEndpoint() == "" {
		return said, nil
	}
	// An issuer may keep the address out of the ID token, and give it on request (OpenID Connect Core 5.4).
	info, err := c.provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err != nil {
		return said, err
	}
	if info.Subject != identity.Subject {
		return said, errors.New("the issuer described another person than the one who signed in")
	}
	var described claims
	err = info.Claims(&described)
	return described, err
}
