package console

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/queue"
)

const sessionCookie = "mailrun_session"

func TestAllButHealthNeedsTheToken(t *testing.T) {
	r := started(t)
	job := r.run("pay", "salary", file("a.txt", "private"))
	version := url.Values{"version": {strconv.Itoa(r.job(job).Version)}}
	for _, headers := range [][]string{
		nil, {"Authorization", "Bearer "}, {"Authorization", "Bearer " + token[1:]}, {"Authorization", "Basic " + token},
		{"Cookie", sessionCookie + "=" + token}, {"Cookie", sessionCookie + "="},
	} {
		for _, path := range []string{"/", "/jobs", job, job + "/sheet", job + "/files/" + r.job(job).Files[0].ID, "/outbox", "/ignored", "/metrics", "/mail"} {
			r.send(http.MethodGet, path, nil, headers...).is(401, "Sign in").lacks("salary", "private", "@example.com", "mailrun_")
		}
		r.send(http.MethodPost, job+"/cancel", version, headers...).is(401, "nothing was done")
	}
	if state := r.job(job).State; state != queue.Failed {
		t.Errorf("the job is %s", state)
	}
	r.send(http.MethodGet, "/healthz", nil).is(200, "ok")
	r.get("/mail").is(404)
	r.get("/").is(200).lacks("/mail")
}

func (r *rig) signIn(form url.Values, headers ...string) (*http.Cookie, string) {
	form.Set("token", token)
	got := r.send(http.MethodPost, "/signin", form, headers...).is(303)
	cookie, err := http.ParseSetCookie(got.header.Get("Set-Cookie"))
	r.must(err)
	return cookie, got.header.Get("Location")
}

func TestSignInAndOut(t *testing.T) {
	r := started(t)
	job := r.run("pay", "salary")
	r.send(http.MethodPost, "/signin", url.Values{"token": {"my-guess"}}).is(401, "not this console").lacks("my-guess")

	cookie, next := r.signIn(url.Values{"name": {" 佐藤\n花子 "}, "next": {"/jobs?state=failed"}})
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure || strings.Contains(cookie.Value, token) || next != "/jobs?state=failed" {
		t.Errorf("got %v, and was sent to %s", cookie, next)
	}
	session := []string{"Cookie", sessionCookie + "=" + cookie.Value}
	r.send(http.MethodPost, job+"/retry", url.Values{"version": {strconv.Itoa(r.job(job).Version)}}, session...).is(303)
	r.send(http.MethodGet, job, nil, session...).is(200, "console (佐藤 花子)")
	r.send(http.MethodPost, "/signout", nil, session...).is(303)
	r.send(http.MethodGet, job, nil, session...).is(401)

	if cookie, _ := r.signIn(url.Values{}, "X-Forwarded-Proto", "https"); !cookie.Secure {
		t.Error("behind TLS the cookie is not Secure")
	}
}

func TestSignInLeadsNowhereElse(t *testing.T) {
	r := started(t)
	for _, elsewhere := range []string{"", "https://other.example/", "//other.example", `/\other.example`, "/\t/other.example"} {
		if _, next := r.signIn(url.Values{"next": {elsewhere}}); next != "/" {
			t.Errorf("%q led to %q", elsewhere, next)
		}
	}
}

func TestAnotherSiteCannotPost(t *testing.T) {
	r := started(t)
	job := r.run("pay", "salary")
	cookie, _ := r.signIn(url.Values{})
	version := url.Values{"version": {strconv.Itoa(r.job(job).Version)}}
	for _, from := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://other.example"}} {
		r.send(http.MethodPost, job+"/cancel", version, "Cookie", sessionCookie+"="+cookie.Value, from[0], from[1]).is(403)
	}
	r.get(job + "/cancel?" + version.Encode()).is(405)
	if state := r.job(job).State; state != queue.Failed {
		t.Errorf("the job is %s", state)
	}
}
