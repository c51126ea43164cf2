package testbed

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/mail/auth"
)

// GraphServer stands in for Microsoft Graph, with one Japanese mailbox. It has the habits that Microsoft documents
// or its users report, and fails the test on a request that the real one would answer badly.
type GraphServer struct {
	API    auth.API
	Addr   string
	Tokens *TokenServer

	t       testing.TB
	uploads *httptest.Server
	running atomic.Int32

	mu       sync.Mutex
	folders  []*graphFolder
	mails    []*graphMail
	sessions []*graphUpload
	sent     []embedded.Message
	calls    []GraphCall
	failures []*GraphFailure
	denied   []string
	unknown  []string
	mangles  bool
}

// A GraphCall is a request that had a valid token.
type GraphCall struct {
	At time.Time
	// Line is as in "POST /sendMail".
	Line string
}

// A GraphFailure answers calls in place of the mailbox.
type GraphFailure struct {
	// Call is part of a [GraphCall]'s Line.
	Call             string
	Status           int
	Code, RetryAfter string
	// Times is how many calls fail. Default: all.
	Times int
	// Acted has the call take effect all the same.
	Acted bool
}

// Graph starts the server and its token endpoint.
func Graph(t testing.TB) *GraphServer {
	t.Helper()
	g := &GraphServer{t: t, Tokens: Tokens(t), folders: []*graphFolder{
		{id: "AQMk-inbox==", name: "受信トレイ", wellKnown: "inbox"},
		{id: "AQMk-archive==", name: "アーカイブ", wellKnown: "archive"},
		{id: "AQMk-drafts==", name: "下書き", wellKnown: "drafts"},
	}}
	g.Tokens.scope = "https://graph.microsoft.com/.default"
	server := httptest.NewServer(g.guard(http.StripPrefix("/v1.0/users/"+Username, g.routes())))
	t.Cleanup(server.Close)
	g.uploads = httptest.NewServer(http.HandlerFunc(g.uploadRange))
	t.Cleanup(g.uploads.Close)
	g.Addr = server.Listener.Addr().String()
	g.API = auth.API{User: Username, URL: server.URL, OAuth: &auth.OAuth{
		Flow: auth.ClientCredentials, TokenURL: g.Tokens.server.URL + "/token", ClientID: clientID,
		ClientSecretFile: writeFile(t, "client-secret", []byte(clientSecret)),
	}}
	return g
}

// Table returns settings for reaching the server at an address, which is its own or a proxy's. Keys that follow
// them are the [graph] table's.
func (g *GraphServer) Table(addr string) string {
	o := g.API.OAuth
	return fmt.Sprintf("[oauth]\nflow = %q\ntoken_url = %q\nclient_id = %q\nclient_secret_file = %q\n[graph]\nuser = %q\nurl = %q\n",
		o.Flow, o.TokenURL, o.ClientID, o.ClientSecretFile, Username, "http://"+addr)
}

// Fail adds a failure.
func (g *GraphServer) Fail(f GraphFailure) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.failures = append(g.failures, &f)
}

// Heal removes the failures that are left.
func (g *GraphServer) Heal() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.failures = nil
}

// Deny takes these permissions from the application, and gives back all others.
func (g *GraphServer) Deny(permissions ...string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.denied = permissions
}

// Calls lists the calls so far.
func (g *GraphServer) Calls() []GraphCall {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.calls)
}

func (g *GraphServer) routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /mailFolders", g.listFolders)
	routes.HandleFunc("POST /mailFolders", g.createFolder)
	routes.HandleFunc("GET /mailFolders/{folder}", g.getFolder)
	routes.HandleFunc("GET /mailFolders/{folder}/childFolders", g.listFolders)
	routes.HandleFunc("POST /mailFolders/{folder}/childFolders", g.createFolder)
	routes.HandleFunc("GET /mailFolders/{folder}/messages", g.listMail)
	routes.HandleFunc("GET /messages/{mail}/$value", g.withMail(func(w http.ResponseWriter, _ *http.Request, m *graphMail) { _, _ = w.Write(m.raw) }))
	routes.HandleFunc("POST /messages/{mail}/move", g.withMail(g.move))
	routes.HandleFunc("POST /sendMail", g.sendMail)
	routes.HandleFunc("POST /messages", g.createDraft)
	routes.HandleFunc("DELETE /messages/{mail}", g.withMail(g.deleteDraft))
	routes.HandleFunc("POST /messages/{mail}/attachments", g.withMail(g.attach))
	routes.HandleFunc("POST /messages/{mail}/attachments/createUploadSession", g.withMail(g.createUpload))
	routes.HandleFunc("POST /messages/{mail}/send", g.withMail(g.sendDraft))
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) { g.misuse(w, "there is no %s %s", r.Method, r.URL.Path) })
	return routes
}

// guard applies what all calls have in common. The answer is written without the lock, so a slow reader stops nobody.
func (g *GraphServer) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		crowded := g.running.Add(1) > 4
		body, err := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		reply := httptest.NewRecorder()
		switch {
		case err != nil:
			refuse(reply, http.StatusBadRequest, "BadRequest")
		case !g.Tokens.valid(Username, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")):
			// Echoing the token shows whether a client passes it on into its errors.
			answer(reply, http.StatusUnauthorized, graphError("InvalidAuthenticationToken", "Not "+r.Header.Get("Authorization")))
		case crowded:
			reply.Header().Set("Retry-After", "0.1")
			refuse(reply, http.StatusTooManyRequests, "ApplicationThrottled")
		case len(body) > 4<<20:
			refuse(reply, http.StatusRequestEntityTooLarge, "RequestBodyTooLarge")
		case !strings.HasPrefix(r.URL.Path, "/v1.0/users/"+Username+"/"):
			refuse(reply, http.StatusNotFound, "ErrorInvalidUser")
		case r.Header.Get("Prefer") != `IdType="ImmutableId"`:
			g.misuse(reply, "without immutable ids, a move would change the id")
		default:
			g.serve(reply, r, next)
		}
		g.running.Add(-1)
		for name, values := range reply.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	})
}

func (g *GraphServer) serve(w http.ResponseWriter, r *http.Request, next http.Handler) {
	g.mu.Lock()
	defer g.mu.Unlock()
	line := r.Method + " " + strings.TrimPrefix(r.URL.Path, "/v1.0/users/"+Username)
	g.calls = append(g.calls, GraphCall{time.Now(), line})
	needs := "Mail.ReadWrite"
	if strings.Contains(line, "/send") {
		needs = "Mail.Send"
	}
	if slices.Contains(g.denied, needs) {
		refuse(w, http.StatusForbidden, "ErrorAccessDenied")
		return
	}
	i := slices.IndexFunc(g.failures, func(f *GraphFailure) bool { return strings.Contains(line, f.Call) })
	if i < 0 {
		next.ServeHTTP(w, r)
		return
	}
	failure := g.failures[i]
	failure.Times--
	if failure.Times == 0 {
		g.failures = slices.Delete(g.failures, i, i+1)
	}
	if failure.Acted {
		next.ServeHTTP(httptest.NewRecorder(), r)
	}
	w.Header().Set("Retry-After", failure.RetryAfter)
	refuse(w, failure.Status, failure.Code)
}

func (g *GraphServer) misuse(w http.ResponseWriter, format string, args ...any) {
	g.t.Errorf("Graph is misused: "+format, args...)
	refuse(w, http.StatusBadRequest, "BadRequest")
}

func refuse(w http.ResponseWriter, status int, code string) {
	answer(w, status, graphError(code, "Words that may change."))
}

func graphError(code, message string) map[string]any {
	return map[string]any{"error": map[string]any{"code": code, "message": message}}
}

// answerPage gives fewer items than were asked for, as Graph may, and counts off the next page with $skip.
func answerPage(w http.ResponseWriter, r *http.Request, items []map[string]any) {
	const size = 7
	query := r.URL.Query()
	skip, _ := strconv.Atoi(query.Get("$skip"))
	page := map[string]any{"value": append([]map[string]any{}, items[min(skip, len(items)):min(skip+size, len(items))]...)}
	if query.Get("$count") == "true" {
		page["@odata.count"] = len(items)
	}
	if skip+size < len(items) {
		query.Set("$skip", strconv.Itoa(skip+size))
		path, _, _ := strings.Cut(r.RequestURI, "?")
		page["@odata.nextLink"] = "http://" + r.Host + path + "?" + query.Encode()
	}
	answer(w, http.StatusOK, page)
}
