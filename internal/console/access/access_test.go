package access

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/settings"
)

func TestOnlyAnAddressThatTheIssuerVouchesForCounts(t *testing.T) {
	const google, entra, other = "https://accounts.google.com", "https://login.microsoftonline.com/tenant/v2.0", "https://id.example.com"
	for _, c := range []struct{ issuer, claims, want string }{
		{other, `{"email": "Kenji@Example.com", "email_verified": true}`, "kenji@example.com"},
		{other, `{"email": "kenji@example.com", "email_verified": "true"}`, "kenji@example.com"},
		{other, `{"email": "kenji@example.com", "email_verified": "false"}`, ""},
		{other, `{"email": "kenji@example.com"}`, ""},
		{other, `{"email": "kenji", "email_verified": true}`, ""},
		{other, `{"email": "\u212Aenji@example.com", "email_verified": true}`, ""},
		{other, `{"email": "kenji@example.com", "email_verified": false, "xms_edov": true}`, ""},
		{entra, `{"email": "kenji@example.com", "xms_edov": true}`, "kenji@example.com"},
		{entra, `{"email": "kenji@example.com", "xms_edov": false}`, ""},
		{entra, `{"email": "kenji@example.com"}`, ""},
		{entra, `{"preferred_username": "kenji@example.com", "upn": "kenji@example.com", "xms_edov": true}`, ""},
		{google, `{"email": "kenji@example.com", "email_verified": true, "hd": "example.com"}`, "kenji@example.com"},
		{google, `{"email": "kenji@gmail.com", "email_verified": true}`, "kenji@gmail.com"},
		{google, `{"email": "kenji@example.com", "email_verified": true}`, ""},
	} {
		var said claims
		if err := json.Unmarshal([]byte(c.claims), &said); err != nil {
			t.Fatal(err)
		}
		if got, err := said.vouchedAddress(c.issuer); got != c.want || (err == nil) != (c.want != "") {
			t.Errorf("%s from %s: got %q, %v", c.claims, c.issuer, got, err)
		}
	}
}

func TestSessionsExpire(t *testing.T) {
	var s sessions
	now := time.Now()
	later := now.Add(sessionLife + time.Second)
	cookie := s.begin(&Session{}, now)
	if s.find(cookie, now) == nil || s.find(cookie, later) != nil {
		t.Error("the session does not last for its time")
	}
	s.begin(&Session{}, later)
	if len(s.open) != 1 {
		t.Errorf("%d sessions are kept", len(s.open))
	}
}

func TestCheckNamesEachTokenThatCannotBeUsedButNeverShowsIt(t *testing.T) {
	const shared = "a-token-that-two-blocks-share"
	t.Setenv("SHARED", shared)
	t.Setenv("SHORT", "hunter2")
	s := &settings.Settings{}
	if err := Check(s, ""); !errors.Is(err, ErrNoWayIn) {
		t.Errorf("got %v", err)
	}
	s.Access = []*settings.Access{{Name: "a", TokenEnv: "SHARED"}}
	if err := Check(s, ""); err != nil {
		t.Error(err)
	}
	s.Access = append(s.Access, &settings.Access{Name: "b", TokenEnv: "SHARED"},
		&settings.Access{Name: "c", TokenEnv: "SHORT"}, &settings.Access{Name: "d", TokenEnv: "MAILRUN_TEST_UNSET"})
	said := Check(s, "").Error()
	for _, want := range []string{`same token as "a"`, "16 characters", "MAILRUN_TEST_UNSET"} {
		if !strings.Contains(said, want) || strings.Contains(said, shared) || strings.Contains(said, "hunter2") {
			t.Errorf("want %q and no token in: %s", want, said)
		}
	}
	if _, known := new(Gate).tokenHolder(s, digestOf(shared)); known {
		t.Error("a shared token was taken")
	}
}
