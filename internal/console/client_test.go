package console

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// client is a program or a browser. It follows no redirect.
type client struct {
	r *rig
	// headers are names and values in turn.
	headers []string
	jar     http.CookieJar
}

func (r *rig) visitor(headers ...string) client {
	jar, _ := cookiejar.New(nil)
	return client{r, headers, jar}
}

// as returns the holder of an [[access]] block's token.
func (r *rig) as(name string) client { return r.visitor("Authorization", "Bearer "+tokenOf(name)) }

func (r *rig) admin() client { return r.visitor("Authorization", "Bearer "+token) }

func (r *rig) get(path string) answer { r.Helper(); return r.admin().get(path) }

func (c client) with(headers ...string) client {
	c.headers = append(headers, c.headers...)
	return c
}

// send takes a path of the console's, or a whole address.
func (c client) send(method, path, contentType, body string) answer {
	c.r.Helper()
	if strings.HasPrefix(path, "/") {
		path = c.r.url + path
	}
	request, err := http.NewRequestWithContext(c.r.Context(), method, path, strings.NewReader(body))
	c.r.must(err)
	request.Header.Set("Content-Type", contentType)
	for i := 0; i < len(c.headers); i += 2 {
		request.Header.Set(c.headers[i], c.headers[i+1])
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := (&http.Client{Jar: c.jar, CheckRedirect: stay}).Do(request)
	c.r.must(err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	c.r.must(err)
	got := answer{c.r.TB, response.StatusCode, response.Header, string(content)}
	c.r.checkAgainstDescription(request, got)
	return got
}

func (c client) get(path string) answer { c.r.Helper(); return c.send(http.MethodGet, path, "", "") }

// post sends a form, given as names and values in turn.
func (c client) post(path string, fields ...string) answer {
	c.r.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return c.send(http.MethodPost, path, "application/x-www-form-urlencoded", form.Encode())
}

// act does something to a job as it is now.
func (c client) act(job, action string, fields ...string) answer {
	c.r.Helper()
	return c.post(job+"/"+action, append(fields, "version", strconv.Itoa(c.r.job(job).Version))...)
}

// submitForm posts a page's hidden fields, with some more.
func (c client) submitForm(page answer, path string, fields ...string) answer {
	c.r.Helper()
	for _, match := range regexp.MustCompile(`type="hidden" name="([^"]+)" value="([^"]*)"`).FindAllStringSubmatch(page.body, -1) {
		fields = append(fields, match[1], html.UnescapeString(match[2]))
	}
	return c.post(path, fields...)
}

// follow opens the page that an answer leads to.
func (c client) follow(redirect answer) answer {
	c.r.Helper()
	return c.get(redirect.is(http.StatusSeeOther).header.Get("Location"))
}

// walk follows a list to its last page, and returns what pattern matched on the way.
func (c client) walk(path, pattern string) (found []string) {
	c.r.Helper()
	for next := []string{path}; len(next) > 0; {
		page := c.get(next[0]).is(200)
		items := page.find(pattern)
		if len(items) > pageSize {
			c.r.Errorf("%s has %d lines", next[0], len(items))
		}
		found = append(found, items...)
		next = page.find(`rel="next" href="([^"]+)"`)
	}
	return found
}

type answer struct {
	testing.TB
	status int
	header http.Header
	body   string
}

func (a answer) is(status int, texts ...string) answer {
	a.Helper()
	if a.status != status {
		a.Fatalf("got %d, want %d:\n%s", a.status, status, a.body)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			a.Fatalf("%q is not in:\n%s", text, a.body)
		}
	}
	return a
}

func (a answer) lacks(texts ...string) answer {
	a.Helper()
	for _, text := range texts {
		if strings.Contains(a.body, text) {
			a.Fatalf("%q is in:\n%s", text, a.body)
		}
	}
	return a
}

func (a answer) leadsTo(path string) {
	a.Helper()
	if got := a.is(http.StatusSeeOther).header.Get("Location"); got != path {
		a.Fatalf("led to %q, not %q", got, path)
	}
}

// find returns the first group of each match.
func (a answer) find(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(a.body, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// link returns the address of the first link whose text starts so.
func (a answer) link(text string) string {
	a.Helper()
	links := a.find(`href="([^"]+)">` + regexp.QuoteMeta(text))
	if len(links) == 0 {
		a.Fatalf("there is no link %q in:\n%s", text, a.body)
	}
	return links[0]
}
