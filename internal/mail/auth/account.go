// Package auth is how a stage reaches a mail server and signs in to it: the account's settings,
// its secrets and OAuth tokens, and a connection on which no wait lasts for ever.
package auth

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"path/filepath"
	"strconv"
	"strings"
)

// The values of Account.TLS.
const (
	ImplicitTLS = "implicit"
	StartTLS    = "starttls"
	NoTLS       = "none"
)

// An Account is a mail server and the login to it, as the [imap] and [smtp] settings give them.
type Account struct {
	Host         string `toml:"host"`
	Port         int    `toml:"port"`
	TLS          string `toml:"tls"`
	CAFile       string `toml:"ca_file"`  // PEM certificates to trust beside the system's
	Username     string `toml:"username"` // none means no login
	PasswordEnv  string `toml:"password_env"`
	PasswordFile string `toml:"password_file"`
	OAuth        *OAuth `toml:"oauth"` // instead of a password; accounts may share one
}

// Prepare makes the account's paths absolute against dir, the settings file's folder, and
// validates it. It reads no secret and fills in no host, port or TLS mode. An error starts with
// the key at fault.
func (a *Account) Prepare(dir string) error {
	anchor(dir, &a.CAFile, &a.PasswordFile)
	if a.OAuth != nil {
		a.OAuth.anchor(dir)
	}
	if err := a.checkServer(); err != nil {
		return err
	}
	if err := a.checkLogin(); err != nil {
		return err
	}
	return a.checkPrivacy()
}

// Addr is the server's host:port.
func (a *Account) Addr() string { return net.JoinHostPort(a.Host, strconv.Itoa(a.Port)) }

func (a *Account) password() Secret { return Secret{a.PasswordEnv, a.PasswordFile} }

func (a *Account) checkServer() error {
	_, notIP := netip.ParseAddr(a.Host)
	switch {
	case a.Host == "":
		return errors.New(`host: is missing; give the server's name, such as "mail.example.com"`)
	case notIP != nil && strings.ContainsAny(a.Host, ":/@[] \t\r\n"):
		return errors.New(`host: must be a bare name or IP address, such as "mail.example.com"; the port has a key of its own`)
	case a.Port < 1 || a.Port > 65535:
		return fmt.Errorf("port: %d is not a port; use 1 to 65535 (usually 993 for IMAP and 587 for SMTP)", a.Port)
	case a.TLS != ImplicitTLS && a.TLS != StartTLS && a.TLS != NoTLS:
		return fmt.Errorf(`tls: %q is not known; use "implicit" (ports 993 and 465), "starttls" (143 and 587) or "none"`, a.TLS)
	}
	return nil
}

func (a *Account) checkLogin() error {
	hasPassword := a.password().named()
	switch {
	case a.Username == "" && (hasPassword || a.OAuth != nil):
		return errors.New("username: is missing; give the mailbox's login name, usually its address")
	case a.Username != "" && !hasPassword && a.OAuth == nil:
		return errors.New("password_env: is missing; a username needs password_env, password_file or an oauth table")
	case hasPassword && a.OAuth != nil:
		return errors.New("oauth: cannot be used together with password_env or password_file; keep one")
	case a.OAuth != nil:
		if err := a.OAuth.check(); err != nil {
			return fmt.Errorf("oauth.%w", err)
		}
	}
	return a.password().Check("password")
}

// checkPrivacy keeps passwords off the network, and tokens out of clear text altogether.
func (a *Account) checkPrivacy() error {
	switch {
	case a.TLS == ImplicitTLS || a.TLS == StartTLS || a.Username == "":
		return nil
	case a.OAuth != nil:
		return errors.New(`tls: "none" would send the OAuth token in clear text; use "implicit" or "starttls"`)
	case !isLoopback(a.Host):
		return fmt.Errorf(`tls: "none" would send the password to %s in clear text, and is for loopback only; use "implicit" or "starttls"`, a.Host)
	}
	return nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func anchor(dir string, paths ...*string) {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	for _, path := range paths {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, *path)
		}
	}
}
