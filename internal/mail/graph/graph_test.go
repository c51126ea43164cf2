package graph

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/testbed"
)

// What every transport must do is tested in package transport. These tests are of what only Graph does.

const (
	letter = "From: robot@example.com\r\nTo: aiko@example.com\r\nSubject: done\r\n"
	short  = letter + "\r\nAll done.\r\n"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "s3cret") {
			t.Fatalf("the error is %v, want one with %q and no secret", err, part)
		}
	}
}

func start(t *testing.T) *testbed.GraphServer {
	t.Parallel()
	return testbed.Graph(t)
}

func open(t *testing.T, server *testbed.GraphServer) mail.Mailbox {
	t.Helper()
	inbox, err := Open(t.Context(), &server.API, "INBOX", false)
	must(t, err)
	t.Cleanup(func() { _ = inbox.Close() })
	return inbox
}

func list(t *testing.T, inbox mail.Mailbox) (ids []string) {
	t.Helper()
	listing, err := inbox.List(t.Context(), time.Time{}, "")
	must(t, err)
	for _, entry := range listing.Entries {
		ids = append(ids, entry.ID)
	}
	return ids
}

func send(t *testing.T, server *testbed.GraphServer, mime string) error {
	s, err := Dial(t.Context(), &server.API)
	if err != nil {
		return err
	}
	defer s.Close()
	return s.Send(t.Context(), mail.Message{MIME: []byte(mime)})
}

func withFile(size int) string {
	return letter + "Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nAll done.\r\n--b\r\n" +
		"Content-Disposition: attachment; filename=a.bin\r\nContent-Transfer-Encoding: base64\r\n\r\n" +
		base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{1}, size)) + "\r\n--b--\r\n"
}

func TestAShortPauseIsWaitedOutByEveryCall(t *testing.T) {
	server := start(t)
	server.Fail(testbed.GraphFailure{Call: "/sendMail", Status: 429, RetryAfter: "0.3", Times: 2})
	must(t, send(t, server, short))
	calls := server.Calls()
	if len(server.Sent()) != 1 || len(calls) != 3 || calls[1].At.Sub(calls[0].At) < 300*time.Millisecond {
		t.Errorf("%d mails, by the calls %v", len(server.Sent()), calls)
	}
	closed := time.Now()
	gateOf(&server.API).closeFor(300 * time.Millisecond)
	open(t, server)
	if waited := server.Calls()[3].At.Sub(closed); waited < 300*time.Millisecond {
		t.Errorf("another client called after %s", waited)
	}
}

func TestWhatEachAnswerToASendMeans(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		testbed.GraphFailure
		kind    mail.Kind
		refusal bool
		pause   time.Duration
	}{
		{testbed.GraphFailure{Status: 429, RetryAfter: "300.5"}, mail.Unavailable, true, 300500 * time.Millisecond},
		{testbed.GraphFailure{Status: 429, RetryAfter: "1e99"}, mail.Unavailable, true, mail.LongestPause},
		{testbed.GraphFailure{Status: 503, RetryAfter: "2"}, mail.Unavailable, true, 2 * time.Second},
		{testbed.GraphFailure{Status: 504}, mail.Unavailable, false, 0},
		{testbed.GraphFailure{Status: 500}, mail.Unavailable, false, 0},
		{testbed.GraphFailure{Status: 200}, mail.Unavailable, false, 0},
		{testbed.GraphFailure{Status: 302}, mail.Unavailable, true, 0},
		{testbed.GraphFailure{Status: 507}, mail.Unavailable, true, 0},
		{testbed.GraphFailure{Status: 403, Code: "ErrorSendAsDenied"}, mail.Unavailable, true, 0},
		{testbed.GraphFailure{Status: 400, Code: "ErrorMessageSubmissionBlocked"}, mail.Unavailable, true, 0},
		{testbed.GraphFailure{Status: 400, Code: "ErrorInvalidRecipients"}, mail.Refused, true, 0},
		{testbed.GraphFailure{Status: 400, Code: "ErrorVirusDetected"}, mail.Content, true, 0},
		{testbed.GraphFailure{Status: 400, Code: "ErrorMessageSizeExceeded"}, mail.TooLarge, true, 0},
		{testbed.GraphFailure{Status: 400, Code: "ErrorSomethingNew"}, mail.Later, true, 0},
	} {
		server := testbed.Graph(t)
		server.Fail(c.GraphFailure)
		err := send(t, server, short)
		wantError(t, err, fmt.Sprint(c.Status), "Microsoft Graph", testbed.Username)
		if mail.KindOf(err) != c.kind || mail.IsRefusal(err) != c.refusal || mail.PauseOf(err) != c.pause || len(server.Calls()) != 1 {
			t.Errorf("%v: kind %d, refusal %t, pause %s, %d calls", err, mail.KindOf(err), mail.IsRefusal(err), mail.PauseOf(err), len(server.Calls()))
		}
	}
}

func TestAnExpiredTokenIsReplacedOnce(t *testing.T) {
	server := start(t)
	inbox := open(t, server)
	server.Tokens.Revoke()
	list(t, inbox)
	must(t, send(t, server, short))
	if server.Tokens.Issued() != 2 {
		t.Errorf("%d tokens", server.Tokens.Issued())
	}
	server.Tokens.Revoke()
	server.Tokens.SetLife(-time.Second)
	wantError(t, send(t, server, short), "401", "tenant")
}

func TestSigningInWithACertificate(t *testing.T) {
	server := start(t)
	oauth := server.API.OAuth
	oauth.CertificateFile = server.Tokens.Certify(time.Now().Add(-time.Hour))
	wantError(t, server.API.Prepare("."), "oauth.certificate_file", "keep one")
	oauth.ClientSecretFile = ""
	must(t, server.API.Prepare("."))
	wantError(t, send(t, server, short), "expired on")
	oauth.CertificateFile = server.Tokens.Certify(time.Now().Add(time.Hour))
	must(t, send(t, server, short))
}

func TestErrorsNameWhatIsMissing(t *testing.T) {
	server := start(t)
	_, err := Open(t.Context(), &server.API, "INBOX/Requests", false)
	wantError(t, err, `"INBOX/Requests"`, "check the inbox setting")

	server.Deny("Mail.ReadWrite", "Mail.Send")
	_, err = Open(t.Context(), &server.API, "INBOX", false)
	wantError(t, err, "403", "Mail.ReadWrite")
	s, err := Dial(t.Context(), &server.API)
	must(t, err)
	defer s.Close()
	wantError(t, s.Probe(t.Context(), testbed.Username), "403", "Mail.Send")

	server.API.User = "robto@example.com"
	_, err = Open(t.Context(), &server.API, "INBOX", false)
	wantError(t, err, "robto@example.com", "check graph.user")
}

func TestFoldersInFolders(t *testing.T) {
	server := start(t)
	server.Deliver([]byte(short))
	inbox := open(t, server)
	// Another dispatcher makes the folder at the same moment.
	server.Fail(testbed.GraphFailure{Call: "POST /mailFolders", Status: 409, Code: "ErrorFolderExists", Acted: true, Times: 1})
	must(t, inbox.Move(t.Context(), list(t, inbox), "Robot/Done"))
	done, err := Open(t.Context(), &server.API, "robot/done", true)
	must(t, err)
	defer done.Close()
	if server.Count("Robot/Done") != 1 || len(list(t, done)) != 1 {
		t.Error("the mail is not in Robot/Done")
	}
	wantError(t, done.Move(t.Context(), list(t, done), "Archive"), "only to be read")
}

func TestADamagedMailHoldsUpNoOther(t *testing.T) {
	server := start(t)
	for range 3 {
		server.Deliver([]byte(short))
	}
	inbox := open(t, server)
	server.Fail(testbed.GraphFailure{Call: "GET /mailFolders", Status: 503, RetryAfter: "0.01", Times: 2})
	ids := list(t, inbox)
	server.Fail(testbed.GraphFailure{Call: ids[0], Status: 500, Code: "ErrorMimeContentConversionFailed"})
	fetched := 0
	must(t, inbox.Fetch(t.Context(), ids, 1000, func(string, []byte, bool) error { fetched++; return nil }))
	wantError(t, inbox.Move(t.Context(), ids, "Archive"), "500")
	if fetched != 2 || server.Count("Archive") != 2 {
		t.Errorf("%d fetched and %d moved", fetched, server.Count("Archive"))
	}
}

func TestADraftIsDeletedUnlessItMayHaveGone(t *testing.T) {
	server := start(t)
	server.Fail(testbed.GraphFailure{Call: "=/send", Status: 504, Acted: true, Times: 1})
	wantError(t, send(t, server, withFile(2<<20)), "504")
	if last := server.Calls()[len(server.Calls())-1]; len(server.Sent()) != 1 || !strings.HasSuffix(last.Line, "/send") {
		t.Errorf("%d mails, and the last call is %s", len(server.Sent()), last.Line)
	}
	server.CloseUploads()
	wantError(t, send(t, server, withFile(4<<20)), "uploading a file")
	if server.Count("Drafts") != 0 || len(server.Sent()) != 1 {
		t.Errorf("%d drafts and %d mails", server.Count("Drafts"), len(server.Sent()))
	}
}

func TestAListingThatIsNotGraphsIsAnError(t *testing.T) {
	server := start(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the token went to another server") }))
	defer elsewhere.Close()
	for answer, want := range map[string]string{
		`{"id": "inbox"}`: "no list",
		`{"id": "inbox", "value": [], "@odata.nextLink": "` + elsewhere.URL + `/next"}`: "another server",
		`{"id": "inbox", "value": [], "@odata.nextLink": "http://SELF/next"}`:           "circle",
	} {
		odd := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write([]byte(strings.ReplaceAll(answer, "SELF", r.Host)))
		}))
		server.API.URL = odd.URL
		_, err := open(t, server).List(t.Context(), time.Time{}, "")
		wantError(t, err, want)
		odd.Close()
	}
}
