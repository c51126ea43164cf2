package auth

import (
	"context"
	"encoding/base64"
	"strings"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// Credentials are what one sign-in presents.
type Credentials struct {
	Username string
	Secret   string // the password or the access token

	token *accessToken
}

// Credentials reads the account's password, or gets its access token, which is kept until shortly
// before it expires. It refuses to hand out either for a connection that would expose it.
func (a *Account) Credentials(ctx context.Context) (Credentials, error) {
	if err := a.checkPrivacy(); err != nil {
		return Credentials{}, settingsError{err}
	}
	if a.Username == "" {
		return Credentials{}, nil
	}
	if a.OAuth == nil {
		password, err := a.password().Read()
		return Credentials{Username: a.Username, Secret: password}, err
	}
	token, err := a.OAuth.token(ctx, purpose{user: a.Username, caFile: a.CAFile})
	if err != nil {
		return Credentials{}, err
	}
	return Credentials{Username: a.Username, Secret: token.value, token: token}, nil
}

// IsToken reports whether the sign-in is by XOAUTH2.
func (c Credentials) IsToken() bool { return c.token != nil }

// XOAUTH2 is that mechanism's first response, not yet in base64.
func (c Credentials) XOAUTH2() []byte {
	return []byte("user=" + c.Username + "\x01auth=Bearer " + c.Secret + "\x01\x01")
}

// Refused words a server's refusal of these credentials, less any secret that it echoed, and
// makes sure that a refused token is not presented again.
func (c Credentials) Refused(answer error) error {
	fix := "check username and the password"
	if c.IsToken() {
		c.Discard()
		fix = "check username, and that the OAuth application may use this mailbox"
	}
	encode := base64.StdEncoding.EncodeToString
	text := hide(answer.Error(), encode(c.XOAUTH2()), encode([]byte("\x00"+c.Username+"\x00"+c.Secret)), encode([]byte(c.Secret)), c.Secret)
	return Advise("login as %s refused: %s; %s", c.Username, text, fix)
}

// Discard makes sure that a token is not presented again.
func (c Credentials) Discard() { c.token.refused.Store(true) }

// Roles lists the permissions that Entra has written into the token. It is for advice only: nothing is verified, and
// a token need not be readable at all.
func (c Credentials) Roles() []string {
	var claims struct {
		Roles []string `json:"roles"`
	}
	if token, err := jwt.ParseSigned(c.Secret, []jose.SignatureAlgorithm{jose.RS256}); err == nil {
		_ = token.UnsafeClaimsWithoutVerification(&claims)
	}
	return claims.Roles
}

// Hide removes the secret from a server's words.
func (c Credentials) Hide(text string) string { return hide(text, c.Secret) }

func hide(text string, secrets ...string) string {
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return text
}
