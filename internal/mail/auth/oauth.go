package auth

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// The values of OAuth.Flow.
const (
	ClientCredentials = "client_credentials" // a Microsoft 365 application (RFC 6749 4.4)
	ServiceAccount    = "service_account"    // a Google Workspace service account (RFC 7523)
	RefreshToken      = "refresh_token"      // one user's consent, at any provider (RFC 6749 6)
)

// OAuth says how to get access tokens for XOAUTH2 and Graph, and keeps them. Share it by pointer.
type OAuth struct {
	Flow             string   `toml:"flow"`
	Tenant           string   `toml:"tenant"` // Microsoft's tenant id or domain; stands for its token_url
	ClientID         string   `toml:"client_id"`
	ClientSecretEnv  string   `toml:"client_secret_env"`
	ClientSecretFile string   `toml:"client_secret_file"`
	KeyFile          string   `toml:"key_file"`         // the service account's JSON key, or the certificate's private key
	CertificateFile  string   `toml:"certificate_file"` // PEM, in place of a client secret; it may hold its key too
	RefreshTokenEnv  string   `toml:"refresh_token_env"`
	RefreshTokenFile string   `toml:"refresh_token_file"`
	TokenURL         string   `toml:"token_url"` // default: the tenant's, or the one in key_file
	Scopes           []string `toml:"scopes"`    // default: the provider's mail scope, or what the refresh token was given

	tokens tokenCache
}

func (o *OAuth) clientSecret() Secret { return Secret{o.ClientSecretEnv, o.ClientSecretFile} }
func (o *OAuth) refreshToken() Secret { return Secret{o.RefreshTokenEnv, o.RefreshTokenFile} }

func (o *OAuth) anchor(dir string) {
	anchor(dir, &o.ClientSecretFile, &o.KeyFile, &o.CertificateFile, &o.RefreshTokenFile)
}

func (o *OAuth) tokenURL(graph cloud) string {
	if o.TokenURL == "" && o.Tenant != "" {
		return cmp.Or(graph, globalCloud).login + "/" + url.PathEscape(o.Tenant) + "/oauth2/v2.0/token"
	}
	return o.TokenURL
}

func (o *OAuth) scopes(graph cloud) []string {
	switch {
	case len(o.Scopes) > 0:
		return o.Scopes
	case graph != cloud{}:
		return []string{graph.url + "/.default"}
	case o.Flow == ClientCredentials:
		return []string{"https://outlook.office365.com/.default"}
	case o.Flow == ServiceAccount:
		return []string{"https://mail.google.com/"}
	}
	return nil
}

func (o *OAuth) check() error {
	if err := o.checkFlow(); err != nil {
		return err
	}
	if o.TokenURL != "" && !IsPrivateURL(o.TokenURL) {
		return errors.New("token_url: must be an https:// address with no login in it, since secrets are sent there; http:// is for loopback only")
	}
	if err := o.clientSecret().Check("client_secret"); err != nil {
		return err
	}
	return o.refreshToken().Check("refresh_token")
}

// checkFlow asks for the keys that the flow needs, and refuses those it would ignore.
func (o *OAuth) checkFlow() error {
	app := []string{ClientCredentials}
	google := []string{ServiceAccount}
	user := []string{RefreshToken}
	clients := slices.Concat(app, user)
	if !slices.Contains(slices.Concat(clients, google), o.Flow) {
		return fmt.Errorf(`flow: %q is not known; use "client_credentials" (Microsoft 365), "service_account" (Google Workspace) or "refresh_token"`, o.Flow)
	}
	certified := o.CertificateFile != ""
	if certified && o.clientSecret().named() {
		return errors.New("certificate_file: cannot be used together with a client secret; keep one")
	}
	for _, key := range []struct {
		name             string
		given            bool
		neededBy, usedBy []string
		fix              string
	}{
		{"tenant", o.Tenant != "", nil, clients, ""},
		{"tenant", o.tokenURL(cloud{}) != "", clients, nil, "give Microsoft's directory (tenant) id, or token_url for another provider"},
		{"client_id", o.ClientID != "", clients, clients, "give the application's (client) id"},
		{placeOf("client_secret", o.clientSecret()), o.clientSecret().named() || certified, app, nil, "name the variable that holds the client secret, or use client_secret_file or certificate_file"},
		{placeOf("client_secret", o.clientSecret()), o.clientSecret().named(), nil, clients, ""},
		{"certificate_file", certified, nil, clients, ""},
		{"key_file", o.KeyFile != "" && !certified, google, google, "name the service account's JSON key"},
		{placeOf("refresh_token", o.refreshToken()), o.refreshToken().named(), user, user, "name the variable that holds the refresh token, or use refresh_token_file"},
	} {
		if !key.given && slices.Contains(key.neededBy, o.Flow) {
			return fmt.Errorf("%s: is missing; %s", key.name, key.fix)
		}
		if key.given && key.usedBy != nil && !slices.Contains(key.usedBy, o.Flow) {
			return fmt.Errorf("%s: is not used by flow %q, only by %s; remove it", key.name, o.Flow, strings.Join(key.usedBy, " and "))
		}
	}
	return nil
}

func placeOf(key string, s Secret) string {
	if s.File != "" {
		return key + "_file"
	}
	return key + "_env"
}

// IsPrivateURL reports whether what is sent to an address stays between the two ends.
func IsPrivateURL(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.User != nil {
		return false
	}
	return u.Scheme == "https" || u.Scheme == "http" && isLoopback(u.Hostname())
}
