package auth

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"
)

// An API is a mailbox that is reached over HTTP, as the [graph] settings give it.
type API struct {
	User   string `toml:"user"`
	URL    string `toml:"url"`
	CAFile string `toml:"ca_file"` // PEM certificates to trust beside the system's
	OAuth  *OAuth `toml:"oauth"`
}

// Prepare makes the paths absolute against dir and validates the rest. An error starts with the key at fault.
func (a *API) Prepare(dir string) error {
	anchor(dir, &a.CAFile)
	a.URL = strings.TrimSuffix(strings.TrimSuffix(a.URL, "/"), "/v1.0")
	switch {
	case a.User == "":
		return errors.New("user: is missing; give the mailbox's address")
	case !IsPrivateURL(a.URL) || strings.ContainsAny(a.URL, "?#"):
		return errors.New(`url: must be an address such as "https://graph.microsoft.com", since tokens are sent there; http:// is for loopback only`)
	case a.OAuth == nil:
		return errors.New("oauth: is missing; Graph takes no password, so add an [oauth] table")
	case a.OAuth.Flow == ServiceAccount:
		return errors.New(`oauth.flow: "service_account" is Google's; Graph takes "client_credentials" or "refresh_token"`)
	}
	a.OAuth.anchor(dir)
	if err := a.OAuth.check(); err != nil {
		return fmt.Errorf("oauth.%w", err)
	}
	return nil
}

// A cloud is one of Microsoft's separate installations, each with its own Graph and its own sign-in.
type cloud struct{ url, login string }

var (
	globalCloud    = cloud{"https://graph.microsoft.com", "https://login.microsoftonline.com"}
	nationalClouds = []cloud{
		{"https://graph.microsoft.us", "https://login.microsoftonline.us"},
		{"https://dod-graph.microsoft.us", "https://login.microsoftonline.us"},
		{"https://microsoftgraph.chinacloudapi.cn", "https://login.chinacloudapi.cn"},
	}
)

// cloud takes an address that it does not know for a gateway to the global cloud.
func (a *API) cloud() cloud {
	for _, national := range nationalClouds {
		if strings.EqualFold(a.URL, national.url) {
			return national
		}
	}
	return globalCloud
}

// Credentials gets an access token for the API, which is kept until shortly before it expires.
func (a *API) Credentials(ctx context.Context) (Credentials, error) {
	token, err := a.OAuth.token(ctx, purpose{user: a.User, caFile: a.CAFile, graph: a.cloud()})
	if err != nil {
		return Credentials{}, err
	}
	return Credentials{Username: a.User, Secret: token.value, token: token}, nil
}

// Client returns an HTTP client that follows no redirect, and gives up on a server that is silent for too long.
func (a *API) Client(patience time.Duration) (*http.Client, error) {
	roots, err := Trusted(a.CAFile)
	if err != nil {
		return nil, err
	}
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: 10 * time.Second}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return impatientConn{conn, patience}, nil
	}
	return &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: dial, IdleConnTimeout: patience / 3,
			TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, TLSHandshakeTimeout: 10 * time.Second,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

// An impatientConn fails once no byte has moved either way for a while. A large mail may take any time in all.
type impatientConn struct {
	net.Conn
	patience time.Duration
}

func (c impatientConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.patience)) // It fails only if Read would.
	return c.Conn.Read(p)
}

func (c impatientConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.patience))
	return c.Conn.Write(p)
}
