package auth

import (
	"encoding/base64"
	"slices"
	"testing"
)

func TestEachCloudHasItsOwnSignInAndScope(t *testing.T) {
	for url, want := range map[string]string{
		"https://graph.microsoft.com/v1.0/":       "https://login.microsoftonline.com/t/oauth2/v2.0/token https://graph.microsoft.com/.default",
		"https://gateway.example.com":             "https://login.microsoftonline.com/t/oauth2/v2.0/token https://graph.microsoft.com/.default",
		"https://graph.microsoft.us":              "https://login.microsoftonline.us/t/oauth2/v2.0/token https://graph.microsoft.us/.default",
		"https://dod-graph.microsoft.us":          "https://login.microsoftonline.us/t/oauth2/v2.0/token https://dod-graph.microsoft.us/.default",
		"https://microsoftgraph.chinacloudapi.cn": "https://login.chinacloudapi.cn/t/oauth2/v2.0/token https://microsoftgraph.chinacloudapi.cn/.default",
	} {
		api := API{User: "robot@example.com", URL: url, OAuth: &OAuth{Flow: ClientCredentials, Tenant: "t", ClientID: "c", CertificateFile: "robot.pem"}}
		if err := api.Prepare("."); err != nil {
			t.Fatal(err)
		}
		if got := api.OAuth.tokenURL(api.cloud()) + " " + api.OAuth.scopes(api.cloud())[0]; got != want {
			t.Errorf("%s: got %s", url, got)
		}
	}
}

func TestRolesComeFromAReadableToken(t *testing.T) {
	part := func(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }
	token := part(`{"alg":"RS256","nonce":"n"}`) + "." + part(`{"roles":["Mail.Send"]}`) + "." + part("signature")
	for secret, want := range map[string][]string{token: {"Mail.Send"}, "opaque": nil} {
		if got := (Credentials{Secret: secret}).Roles(); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", secret, got)
		}
	}
}
