package graph

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/mail/auth"
	"github.com/mailrun/mailrun/internal/service/backoff"
)

const (
	// patience is how long Graph may stay silent. It is generous, since giving up on a send may double a mail.
	patience = 2 * time.Minute
	// longestWait is how long one call waits out throttling in all. Past it, the stage records a pause instead.
	longestWait = 20 * time.Second
	// mostTries bounds a call that meets a gateway's error.
	mostTries = 3
	// largestAnswer bounds JSON. A full page of mail is a tenth of it.
	largestAnswer = 8 << 20
)

// The application permissions.
const (
	readWrite = "Mail.ReadWrite"
	sendMail  = "Mail.Send"
)

// A client calls Graph about one mailbox.
type client struct {
	api  *auth.API
	http *http.Client
	gate *gate
	// retry is for when Graph names no time.
	retry backoff.Doubling
}

func newClient(api *auth.API) (*client, error) {
	web, err := api.Client(patience)
	return &client{api: api, http: web, gate: gateOf(api), retry: backoff.Doubling{First: 500 * time.Millisecond, Longest: 8 * time.Second}}, err
}

// Close drops the connections.
func (c *client) Close() error {
	c.http.CloseIdleConnections()
	return nil
}

// A call is one request.
type call struct {
	// doing names it in an error, as in "listing the inbox".
	doing  string
	method string
	url    string
	header http.Header
	body   []byte
	// needs is the permission that a 403 shows to be missing. An upload, whose address is its permit, has none and
	// goes without the token.
	needs string
	// once is set if doing it twice would do harm.
	once bool
}

// address returns the URL of something in the mailbox. query is names and values in turn.
func (c *client) address(path string, query ...string) string {
	var pairs []string
	for i := 0; i+1 < len(query); i += 2 {
		pairs = append(pairs, query[i]+"="+strings.ReplaceAll(url.QueryEscape(query[i+1]), "+", "%20"))
	}
	return strings.TrimSuffix(c.api.URL+"/v1.0/users/"+url.PathEscape(c.api.User)+path+"?"+strings.Join(pairs, "&"), "?")
}

func messagePath(id string) string { return "/messages/" + url.PathEscape(id) }

func get(doing, url string) call {
	return call{doing: doing, method: http.MethodGet, url: url, needs: readWrite}
}

func post(doing, url string, content any) call {
	body, _ := json.Marshal(content) // plain data
	return call{doing: doing, method: http.MethodPost, url: url, header: http.Header{"Content-Type": {"application/json"}}, body: body, needs: readWrite}
}

// decode makes a call, and reads its answer into result unless that is nil.
func (c *client) decode(ctx context.Context, request call, result any) error {
	return c.do(ctx, request, func(response *http.Response) error {
		if result == nil {
			return nil
		}
		if err := json.NewDecoder(io.LimitReader(response.Body, largestAnswer)).Decode(result); err != nil {
			return c.named(request, fmt.Errorf("its answer cannot be read: %w", err))
		}
		return nil
	})
}

// do makes a call, and hands a successful answer to read.
func (c *client) do(ctx context.Context, request call, read func(*http.Response) error) error {
	var waited time.Duration
	renewed := false
	for tries := 1; ; tries++ {
		refused, err := c.try(ctx, request, read)
		if refused == nil {
			return err
		}
		if refused.status == http.StatusUnauthorized && request.needs != "" && !renewed {
			renewed = true
			continue
		}
		wait := refused.retryAfter
		if wait == 0 {
			wait = c.retry.After(tries)
		}
		waited += wait
		mayRepeat := refused.throttled() || refused.passing() && !request.once && tries < mostTries
		if !mayRepeat || waited > longestWait {
			return c.named(request, refused)
		}
		c.gate.closeFor(wait)
	}
}

// try returns either Graph's refusal or any other error.
func (c *client) try(ctx context.Context, request call, read func(*http.Response) error) (*refusal, error) {
	if err := c.gate.enter(ctx); err != nil {
		return nil, c.named(request, err)
	}
	defer c.gate.leave()
	outgoing, err := http.NewRequestWithContext(ctx, request.method, request.url, bytes.NewReader(request.body))
	if err != nil {
		return nil, c.named(request, withoutURL(err))
	}
	maps.Copy(outgoing.Header, request.header)
	var credentials auth.Credentials
	if request.needs != "" {
		if credentials, err = c.api.Credentials(ctx); err != nil {
			return nil, c.named(request, err)
		}
		outgoing.Header.Set("Authorization", "Bearer "+credentials.Secret)
		outgoing.Header.Set("Prefer", `IdType="ImmutableId"`) // Otherwise a move changes a mail's id.
	}
	response, err := c.http.Do(outgoing)
	if err != nil {
		return nil, c.named(request, withoutURL(err))
	}
	defer finish(response)
	if response.StatusCode/100 == 2 {
		return nil, read(response)
	}
	if response.StatusCode == http.StatusUnauthorized && credentials.IsToken() {
		credentials.Discard()
	}
	refused := readRefusal(response, request.needs)
	refused.message = credentials.Hide(refused.message)
	return refused, nil
}

// finish reads the rest of a short answer, so that its connection can serve the next call.
func finish(response *http.Response) {
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10)
	_ = response.Body.Close()
}

func (c *client) named(request call, err error) error {
	return fmt.Errorf("%s at Microsoft Graph, for %s: %w", request.doing, c.api.User, err)
}

func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}

// A page is part of a list.
type page[Item any] struct {
	Items []Item `json:"value"`
	Next  string `json:"@odata.nextLink"`
	// Total is there if the call has asked for it.
	Total *int `json:"@odata.count"`
}

// eachPage goes through a list for as long as visit returns true.
func eachPage[Item any](ctx context.Context, c *client, request call, visit func(page[Item]) bool) error {
	for visited := map[string]bool{}; !visited[request.url]; {
		visited[request.url] = true
		var p page[Item]
		if err := c.decode(ctx, request, &p); err != nil {
			return err
		}
		if p.Items == nil { // A proxy's own answer must not pass for an empty inbox.
			return c.named(request, auth.Advise("its answer is no list; check graph.url"))
		}
		if !visit(p) || p.Next == "" {
			return nil
		}
		if !strings.HasPrefix(strings.ToLower(p.Next), strings.ToLower(c.api.URL)+"/") {
			return c.named(request, auth.Advise("its next page is on another server, where the token is not to go; check graph.url"))
		}
		request.url = p.Next
	}
	return c.named(request, errors.New("its pages lead in a circle"))
}
