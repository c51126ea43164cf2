package auth

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/oauth2/jwt"
)

const tokenPatience = 30 * time.Second

// requestToken asks the provider for a new access token. The caller holds the cache's turn.
func (o *OAuth) requestToken(ctx context.Context, p purpose) (*oauth2.Token, error) {
	roots, err := Trusted(p.caFile)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, tokenPatience)
	defer cancel()
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{
		Transport: boundTransport{ctx, &http.Transport{
			Proxy:             http.ProxyFromEnvironment,
			TLSClientConfig:   &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
			DisableKeepAlives: true,
		}},
		// A redirect would carry the secrets to an address that nobody has checked.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
	if o.Flow == ServiceAccount {
		return o.grantByKey(ctx, p.user)
	}
	return o.grantToClient(ctx, p.graph)
}

// boundTransport ties requests to a context, which oauth2's jwt package does not do.
type boundTransport struct {
	ctx  context.Context
	next http.RoundTripper
}

func (t boundTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	return t.next.RoundTrip(r.WithContext(t.ctx))
}

// grantToClient serves refresh tokens too, because oauth2's own refresher cannot send scopes.
func (o *OAuth) grantToClient(ctx context.Context, graph cloud) (*oauth2.Token, error) {
	secret, err := o.clientSecret().Read()
	if err != nil {
		return nil, err
	}
	refresh, err := o.currentRefreshToken()
	if err != nil {
		return nil, err
	}
	request := clientcredentials.Config{
		ClientID: o.ClientID, ClientSecret: secret, TokenURL: o.tokenURL(graph), Scopes: o.scopes(graph),
		AuthStyle: oauth2.AuthStyleInParams, EndpointParams: url.Values{},
	}
	if o.Flow == RefreshToken {
		request.EndpointParams = url.Values{"grant_type": {"refresh_token"}, "refresh_token": {refresh}}
	}
	if o.CertificateFile != "" {
		assertion, err := o.assertion(request.TokenURL)
		if err != nil {
			return nil, err
		}
		request.EndpointParams.Set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer")
		request.EndpointParams.Set("client_assertion", assertion)
	}
	token, err := request.Token(ctx)
	if err != nil {
		return nil, grantError(request.TokenURL, err, secret, refresh, url.QueryEscape(secret), url.QueryEscape(refresh))
	}
	if o.Flow == RefreshToken {
		o.tokens.newerRefresh = cmp.Or(token.RefreshToken, refresh)
	}
	return token, nil
}

// currentRefreshToken prefers the provider's newest, until someone stores another.
func (o *OAuth) currentRefreshToken() (string, error) {
	stored, err := o.refreshToken().Read()
	if err != nil {
		return "", err
	}
	if stored != o.tokens.storedRefresh {
		o.tokens.storedRefresh = stored
		o.tokens.newerRefresh = ""
	}
	return cmp.Or(o.tokens.newerRefresh, stored), nil
}

func (o *OAuth) grantByKey(ctx context.Context, user string) (*oauth2.Token, error) {
	request, err := o.readKey()
	if err != nil {
		return nil, err
	}
	request.Subject = user
	token, err := request.TokenSource(ctx).Token()
	if err == nil && token.AccessToken == "" {
		err = errors.New("the answer has no access_token")
	}
	if err != nil {
		// The jwt package flattens the errors it meets, a cancellation among them.
		return nil, grantError(request.TokenURL, cmp.Or(ctx.Err(), err))
	}
	return token, nil
}

func (o *OAuth) readKey() (*jwt.Config, error) {
	text, err := Secret{File: o.KeyFile}.Read()
	if err != nil {
		return nil, err
	}
	var key struct {
		Email    string `json:"client_email"`
		ID       string `json:"private_key_id"`
		PEM      string `json:"private_key"`
		TokenURL string `json:"token_uri"`
	}
	// The parser's error is left out, since it may quote the file.
	if json.Unmarshal([]byte(text), &key) != nil || key.Email == "" || !isPEM(key.PEM) {
		return nil, wrongSettings("key_file %s is not a service account's key; download one as JSON from the Google Cloud console", o.KeyFile)
	}
	address := cmp.Or(o.TokenURL, key.TokenURL, "https://oauth2.googleapis.com/token")
	if !IsPrivateURL(address) {
		return nil, wrongSettings("key_file %s has a token_uri that is not https; correct it, or set token_url", o.KeyFile)
	}
	return &jwt.Config{Email: key.Email, PrivateKey: []byte(key.PEM), PrivateKeyID: key.ID, TokenURL: address, Scopes: o.scopes(cloud{})}, nil
}

func isPEM(text string) bool {
	block, _ := pem.Decode([]byte(text))
	return block != nil
}

// grantError keeps only the reason from a refusal (RFC 6749 5.2): the rest may echo the request.
func grantError(address string, err error, secrets ...string) error {
	var refusal *oauth2.RetrieveError
	if !errors.As(err, &refusal) {
		return fmt.Errorf("%w from %s: %w", ErrNoToken, address, err)
	}
	var reason struct {
		Code        string `json:"error"`
		Description string `json:"error_description"`
	}
	_ = json.Unmarshal(refusal.Body, &reason) // the status alone must do for any other answer
	text := hide(refusal.Response.Status+" "+reason.Code+" "+reason.Description, secrets...)
	text = regexp.MustCompile(`eyJ[\w-]+\.[\w.-]+`).ReplaceAllString(text, "[secret]") // a signed assertion
	return Advise("%w from %s: %s; check the oauth settings, and that the secret or certificate has not expired",
		ErrNoToken, address, strings.Join(strings.Fields(text), " "))
}
