package smtp

import (
	"encoding/base64"
	"errors"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/testbed"
)

func tryDial(t *testing.T, account auth.Account) error {
	c, err := Dial(t.Context(), &account, "")
	if err == nil {
		_ = c.Close()
	}
	return err
}

func TestPasswordsOverTLS(t *testing.T) {
	t.Setenv("WRONG_PASSWORD", "wrong-s3cret")
	for _, mode := range []string{auth.ImplicitTLS, auth.StartTLS} {
		server := testbed.SMTP(t, testbed.TLS(mode))
		proxy := testbed.Proxy(t, server.Addr)
		account := proxy.Reroute(server.Account)
		must(t, send(t, connect(t, account), aiko))
		untrusted, wrong, anonymous := *account, *account, *account
		untrusted.CAFile = ""
		wantError(t, tryDial(t, untrusted), mail.Unavailable, "certificate")
		wrong.PasswordFile, wrong.PasswordEnv = "", "WRONG_PASSWORD"
		wantError(t, tryDial(t, wrong), mail.Unavailable, "login as robot@example.com refused", "535")
		wrong.PasswordEnv = "UNSET_PASSWORD"
		if err := tryDial(t, wrong); !errors.Is(err, auth.ErrSettings) {
			t.Errorf("a missing password gave %v", err)
		}
		anonymous.Username, anonymous.PasswordFile = "", ""
		wantError(t, send(t, connect(t, &anonymous), aiko), mail.Unavailable)
		if len(server.Sent()) != 1 || strings.Contains(strings.Join(proxy.Requests(), ""), "AUTH ") {
			t.Errorf("%s: %d mails, or a login in clear text", mode, len(server.Sent()))
		}
	}
}

func TestLoginIsByWhatTheServerOffers(t *testing.T) {
	t.Setenv("PASSWORD", "s3cret")
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	try := func(tls, extension string, answers map[string]string) error {
		account, _ := scripted(t, extension, answers)
		account.TLS, account.Username, account.PasswordEnv = tls, "robot", "PASSWORD"
		return tryDial(t, *account)
	}
	must(t, try(auth.NoTLS, "AUTH LOGIN XOAUTH2", map[string]string{
		"AUTH LOGIN": "334 " + encode("Username:"), encode("robot"): "334 " + encode("Password:"), encode("s3cret"): "235 ok",
	}))
	plain := encode("\x00robot\x00s3cret")
	must(t, try(auth.NoTLS, "AUTH LOGIN PLAIN", map[string]string{"AUTH PLAIN " + plain: "235 ok"}))
	wantError(t, try(auth.NoTLS, "AUTH PLAIN", map[string]string{"AUTH": "535 not " + plain + " s3cret"}), mail.Unavailable, "not [secret] [secret]")
	wantError(t, try(auth.NoTLS, "AUTH XOAUTH2", nil), mail.Unavailable, "use an oauth table")
	wantError(t, try(auth.NoTLS, "HELP", nil), mail.Unavailable, "offers no login")
	wantError(t, try(auth.StartTLS, "AUTH PLAIN", map[string]string{"AUTH": "235 ok"}), mail.Unavailable, "STARTTLS")
}

func TestXOAUTH2(t *testing.T) {
	for flow, mode := range map[string]string{
		auth.ClientCredentials: auth.StartTLS, auth.ServiceAccount: auth.ImplicitTLS, auth.RefreshToken: auth.StartTLS,
	} {
		t.Run(flow, func(t *testing.T) {
			t.Parallel()
			tokens := testbed.Tokens(t)
			server := testbed.SMTP(t, testbed.TLS(mode), testbed.XOAUTH2(tokens))
			proxy := testbed.Proxy(t, server.Addr)
			account := tokens.Use(*proxy.Reroute(server.Account), flow)
			must(t, send(t, connect(t, account), aiko))
			tokens.Revoke()
			wantError(t, tryDial(t, *account), mail.Unavailable, "refused")
			must(t, send(t, connect(t, account), aiko))
			account.TLS = auth.NoTLS
			wantError(t, tryDial(t, *account), mail.Unavailable, "clear text")
			if tokens.Issued() != 2 || strings.Contains(strings.Join(proxy.Requests(), ""), "XOAUTH2") {
				t.Errorf("%d tokens were issued, or one went in clear text", tokens.Issued())
			}
		})
	}
}
