package auth_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/mailrun/mailrun/internal/mail/auth"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// account reads settings whose lines are separated by "; ", over a usual server's.
func account(t *testing.T, settings string) *auth.Account {
	t.Helper()
	a := &auth.Account{Host: "mail.example.com", Port: 993, TLS: auth.ImplicitTLS, Username: "robot"}
	must(t, toml.NewDecoder(strings.NewReader(strings.ReplaceAll(settings, "; ", "\n"))).DisallowUnknownFields().Decode(a))
	return a
}

func file(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "secret")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestPrepareNamesTheKeyAtFault(t *testing.T) {
	const (
		password = `password_env = "P"; `
		app      = `[oauth]; flow = "client_credentials"; client_id = "c"; client_secret_env = "S"; `
		user     = `[oauth]; flow = "refresh_token"; client_id = "c"; tenant = "t"; `
		google   = `[oauth]; flow = "service_account"; `
	)
	for settings, key := range map[string]string{
		password:                                "",
		password + `host = "::1"; tls = "none"`: "",
		password + `host = "localhost"; tls = "none"`:               "",
		`username = ""; tls = "none"`:                               "",
		app + `tenant = "t"`:                                        "",
		app + `token_url = "http://127.0.0.1:1/t"`:                  "",
		user + `refresh_token_file = "r"; scopes = ["a"]`:           "",
		google + `key_file = "k"`:                                   "",
		password + `host = ""`:                                      "host",
		password + `host = "mail.example.com:993"`:                  "host",
		password + `port = 70000`:                                   "port",
		password + `tls = "ssl"`:                                    "tls",
		password + `tls = "none"`:                                   "tls",
		password + `host = "localhost.example.com"; tls = "none"`:   "tls",
		`host = "127.0.0.1"; tls = "none"; ` + app + `tenant = "t"`: "tls",
		password + `username = ""`:                                  "username",
		``:                                                          "password_env",
		password + `password_file = "p"`:                            "password_env",
		`password_env = "my s3cret!"`:                               "password_env",
		password + google + `key_file = "k"`:                        "oauth",
		`[oauth]; tenant = "t"`:                                     "oauth.flow",
		app:                                                         "oauth.tenant",
		app + `token_url = "http://login.example.com/t"`:            "oauth.token_url",
		app + `token_url = "https://a:s3cret@login.example.com/t"`:  "oauth.token_url",
		app + `tenant = "t"; client_secret_file = "s"`:              "oauth.client_secret_env",
		app + `tenant = "t"; refresh_token_file = "r"`:              "oauth.refresh_token_file",
		user:   "oauth.refresh_token_env",
		google: "oauth.key_file",
		google + `key_file = "k"; client_id = "c"`: "oauth.client_id",
	} {
		got, err := "", account(t, settings).Prepare(".")
		if err != nil {
			got, _, _ = strings.Cut(err.Error(), ": ")
		}
		if got != key || err != nil && strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v; want the key %q", settings, err, key)
		}
	}
}

func TestPrepareAnchorsPathsOnce(t *testing.T) {
	dir := t.TempDir()
	a := account(t, `ca_file = "ca"; [oauth]; flow = "service_account"; key_file = "key"`)
	must(t, a.Prepare(dir))
	must(t, a.Prepare(dir))
	if a.CAFile != filepath.Join(dir, "ca") || a.OAuth.KeyFile != filepath.Join(dir, "key") || a.PasswordFile != "" {
		t.Errorf("the paths are %q, %q and %q", a.CAFile, a.OAuth.KeyFile, a.PasswordFile)
	}
}

func TestSecretsAreReadAsPeopleSaveThem(t *testing.T) {
	t.Setenv("SECRET", " pass word ")
	for _, s := range []auth.Secret{{Env: "SECRET"}, {File: file(t, " pass word \n")}, {File: file(t, "\uFEFF pass word \r\n")}} {
		if got, err := s.Read(); got != " pass word " || err != nil {
			t.Errorf("%+v: %q, %v", s, got, err)
		}
	}
	for _, s := range []auth.Secret{{Env: "UNSET_SECRET"}, {File: file(t, "\n")}, {File: file(t, "") + "-missing"}} {
		if _, err := s.Read(); !errors.Is(err, auth.ErrSettings) || !strings.Contains(err.Error(), s.Env+s.File) {
			t.Errorf("%+v: %v", s, err)
		}
	}
}

func TestBadCAFileIsASettingsError(t *testing.T) {
	for _, path := range []string{file(t, "no certificate"), file(t, "") + "-missing"} {
		a := auth.Account{Host: "127.0.0.1", CAFile: path}
		if _, err := a.Dial(t.Context()); !errors.Is(err, auth.ErrSettings) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: %v", path, err)
		}
	}
}
