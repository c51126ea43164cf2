package auth_test

import (
	"context"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/testbed"
)

func eachFlow(t *testing.T, test func(*testing.T, *testbed.TokenServer, *auth.Account)) {
	t.Helper()
	t.Parallel()
	for _, flow := range []string{auth.ClientCredentials, auth.ServiceAccount, auth.RefreshToken} {
		t.Run(flow, func(t *testing.T) {
			t.Parallel()
			tokens := testbed.Tokens(t)
			test(t, tokens, tokens.Use(auth.Account{Host: "127.0.0.1", Port: 993, TLS: auth.ImplicitTLS, Username: testbed.Username}, flow))
		})
	}
}

func TestConnectionsShareAToken(t *testing.T) {
	eachFlow(t, func(t *testing.T, tokens *testbed.TokenServer, a *auth.Account) {
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				if c, err := a.Credentials(t.Context()); err != nil || !c.IsToken() {
					t.Errorf("no token: %v", err)
				}
			})
		}
		group.Wait()
		if tokens.Issued() != 1 {
			t.Errorf("%d tokens were issued", tokens.Issued())
		}
	})
}

func TestTokensAreRenewedBeforeTheyExpire(t *testing.T) {
	eachFlow(t, func(t *testing.T, tokens *testbed.TokenServer, a *auth.Account) {
		tokens.SetLife(time.Second)
		first, err := a.Credentials(t.Context())
		must(t, err)
		time.Sleep(600 * time.Millisecond)
		second, err := a.Credentials(t.Context())
		must(t, err)
		if first.Secret == second.Secret {
			t.Error("a token past half its life was used again")
		}
	})
}

func TestRefusalGivesTheReasonAndNoSecret(t *testing.T) {
	eachFlow(t, func(t *testing.T, _ *testbed.TokenServer, a *auth.Account) {
		a.Username, a.OAuth.ClientID = "other@example.com", "other"
		if a.OAuth.Flow == auth.RefreshToken {
			a.OAuth.RefreshTokenFile = file(t, "1//s3cret+/=")
		}
		_, err := a.Credentials(t.Context())
		if err == nil || !strings.Contains(err.Error(), "invalid_grant") || errors.Is(err, auth.ErrSettings) {
			t.Fatalf("the error is %v", err)
		}
		if strings.Contains(err.Error(), "s3cret") || strings.Contains(err.Error(), "eyJ") {
			t.Errorf("the error shows a secret: %v", err)
		}
	})
}

func TestMissingOrWrongSecretFileIsASettingsError(t *testing.T) {
	eachFlow(t, func(t *testing.T, _ *testbed.TokenServer, a *auth.Account) {
		a.OAuth.KeyFile, a.OAuth.ClientSecretFile = file(t, `{"installed": "s3cret"}`), file(t, "")
		if _, err := a.Credentials(t.Context()); !errors.Is(err, auth.ErrSettings) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("the error is %v", err)
		}
	})
}

func TestSecretsFollowNoRedirect(t *testing.T) {
	eachFlow(t, func(t *testing.T, _ *testbed.TokenServer, a *auth.Account) {
		endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/elsewhere" {
				t.Error("the redirect was followed")
				return
			}
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		}))
		defer endpoint.Close()
		a.OAuth.TokenURL = endpoint.URL
		if _, err := a.Credentials(t.Context()); err == nil || !strings.Contains(err.Error(), "307") {
			t.Errorf("the error is %v", err)
		}
	})
}

func TestCancellingEndsATokenRequest(t *testing.T) {
	eachFlow(t, func(t *testing.T, _ *testbed.TokenServer, a *auth.Account) {
		ctx, cancel := context.WithCancel(t.Context())
		endpoint := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			cancel()
			<-t.Context().Done()
		}))
		t.Cleanup(endpoint.Close)
		a.OAuth.TokenURL = endpoint.URL
		if _, err := a.Credentials(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("the error is %v", err)
		}
	})
}

func TestCAFileCoversTheTokenEndpoint(t *testing.T) {
	eachFlow(t, func(t *testing.T, _ *testbed.TokenServer, a *auth.Account) {
		endpoint := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write([]byte(`{"access_token": "granted"}`))
		}))
		defer endpoint.Close()
		a.OAuth.TokenURL = endpoint.URL
		a.CAFile = file(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: endpoint.Certificate().Raw})))
		if c, err := a.Credentials(t.Context()); c.Secret != "granted" {
			t.Errorf("no token: %v", err)
		}
	})
}
