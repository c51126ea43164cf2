package imap

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/testbed"
)

func tryOpen(t *testing.T, account auth.Account) error {
	b, err := Open(t.Context(), Options{Account: &account})
	if err == nil {
		_ = b.Close()
	}
	return err
}

func TestTLSUnderAPrivateCA(t *testing.T) {
	for _, mode := range []string{auth.ImplicitTLS, auth.StartTLS} {
		t.Run(mode, func(t *testing.T) {
			onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
				deliver(server, 1)
				proxy := testbed.Proxy(t, server.Addr)
				account := proxy.Reroute(server.Account)
				must(t, drain(t.Context(), t, account))
				wantCounts(t, server, map[string]int{"Archive": 1})
				untrusted, misnamed := *account, *account
				untrusted.CAFile, misnamed.Host = "", "localhost"
				wantError(t, tryOpen(t, untrusted), "certificate")
				wantError(t, tryOpen(t, misnamed), "set host to a name on the certificate")
				if strings.Contains(sent(proxy), testbed.Password) {
					t.Error("the password went in clear text")
				}
			}, testbed.TLS(mode))
		})
	}
}

func TestNoLoginWhenTLSIsMissing(t *testing.T) {
	onBoth(t, func(t *testing.T, server *testbed.IMAPServer) {
		proxy := testbed.Proxy(t, server.Addr)
		account := *proxy.Reroute(server.Account)
		account.TLS = auth.StartTLS
		wantError(t, tryOpen(t, account), "STARTTLS")
		account.TLS = auth.ImplicitTLS
		wantError(t, tryOpen(t, account), `try tls = "starttls"`)
		if strings.Contains(sent(proxy), "LOGIN") {
			t.Error("it went on in clear text")
		}
	})
}

func TestFailedOpensNameTheFix(t *testing.T) {
	t.Setenv("WRONG_PASSWORD", "wrong-s3cret")
	for _, server := range []*testbed.IMAPServer{testbed.IMAP(t), testbed.IMAP(t, testbed.Embedded())} {
		_, err := Open(t.Context(), Options{Account: &server.Account, Inbox: "Missing"})
		wantError(t, err, server.Addr, `"Missing"`, "inbox setting")
		account := server.Account
		account.PasswordFile, account.PasswordEnv = "", "WRONG_PASSWORD"
		wantError(t, tryOpen(t, account), "login as robot@example.com refused")
		account.PasswordEnv = "UNSET_PASSWORD"
		if err := tryOpen(t, account); !errors.Is(err, auth.ErrSettings) {
			t.Errorf("a missing password gave %v", err)
		}
	}
	locked := testbed.IMAP(t, testbed.Embedded(), testbed.TLS(auth.StartTLS)).Account
	locked.TLS = auth.NoTLS
	wantError(t, tryOpen(t, locked), `set tls to "starttls"`)
}

func TestXOAUTH2(t *testing.T) {
	for flow, mode := range map[string]string{
		auth.ClientCredentials: auth.ImplicitTLS, auth.ServiceAccount: auth.ImplicitTLS, auth.RefreshToken: auth.StartTLS,
	} {
		for name, choice := range map[string][]testbed.Option{"installed": nil, "embedded": {testbed.Embedded()}} {
			t.Run(flow+"/"+name, func(t *testing.T) {
				t.Parallel()
				tokens := testbed.Tokens(t)
				server := testbed.IMAP(t, append(choice, testbed.TLS(mode), testbed.XOAUTH2(tokens))...)
				deliver(server, 1)
				account := tokens.Use(server.Account, flow)
				wantUIDs(t, list(t, open(t, account), time.Time{}), 1)
				must(t, tryOpen(t, *account))
				tokens.Revoke()
				wantError(t, tryOpen(t, *account), "refused", "OAuth application")
				must(t, tryOpen(t, *account))
				if tokens.Issued() != 2 {
					t.Errorf("%d tokens were issued, want the first and its replacement", tokens.Issued())
				}
			})
		}
	}
}
