package settings_test

import (
	"strings"
	"testing"
)

func TestWrongAccessIsNamed(t *testing.T) {
	const oidc = "\noidc = {issuer = \"https://id.example.com\", client_id = \"a\", client_secret_env = \"S\"}"
	for blocks, want := range map[string]string{
		`access = [{name = "erp", role = "view"}]`:                                                                    `access "erp": token_env: is missing`,
		`access = [{name = "erp", token_env = "T"}]`:                                                                  `role: write "submit"`,
		`access = [{name = "console", token_env = "T", role = "view"}]`:                                               "keeps this name",
		`access = [{name = "erp", token_env = "pasted-secret", role = "view"}]`:                                       "not the secret itself",
		`access = [{name = "erp", token_env = "T", token_file = "t", role = "view"}]`:                                 "keep one",
		`access = [{name = "erp", token_env = "T", role = "view", processes = []}]`:                                   "name at least one",
		`access = [{name = "erp", token_env = "T", role = "view", processes = ["pya"]}]`:                              `no process "pya"`,
		`access = [{name = "a", token_env = "T", role = "view"}, {name = "a", token_env = "U", role = "view"}]`:       "two blocks",
		`access = [{name = "staff", people = ["a@example.com"], role = "view"}]`:                                      "[oidc], which is missing",
		`access = [{name = "staff", people = ["*"], role = "view"}]` + oidc:                                           "anyone",
		`access = [{name = "staff", people = ["a@example.com"], token_env = "T", role = "view"}]` + oidc:              "make it two blocks",
		`oidc = {issuer = "http://id.example.com", client_id = "a", client_secret_env = "S"}`:                         "oidc.issuer",
		`oidc = {issuer = "https://id.example.com", client_id = "a"}`:                                                 "oidc.client_secret_env",
		`oidc = {issuer = "https://a.example", client_id = "a", client_secret_env = "S", redirect_url = "https://b"}`: "oidc.redirect_url",
	} {
		if _, err := load(t, least+blocks+"\n"+process); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "pasted-secret") {
			t.Errorf("%s: got %v", blocks, err)
		}
	}
}
