package console

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/queue"
)

const (
	olga = "olga@example.com" // operates
	vera = "vera@example.com" // views
	hana = "hana@example.com" // operates the process hire
)

// accounts are those of the office's issuer. The ones without a domain claim to be Olga.
func accounts() []embedded.Account {
	type claims = map[string]any
	return []embedded.Account{
		{Address: olga}, {Address: vera}, {Address: hana}, {Address: aiko},
		{Address: "entra", Claims: claims{"email": "Olga@Example.com", "email_verified": nil, "xms_edov": true}},
		{Address: "unverified", Claims: claims{"email": olga, "email_verified": false}},
		{Address: "replayed", Claims: claims{"email": olga, "nonce": "another"}},
		{Address: "expired", Claims: claims{"email": olga, "exp": time.Now().Add(-time.Hour).Unix()}},
		{Address: "other-client", Claims: claims{"email": olga, "aud": "another"}},
		{Address: "other-issuer", Claims: claims{"email": olga, "iss": "http://127.0.0.1/another"}},
	}
}

// choose takes a browser to the issuer and picks an account. It returns the address to which the issuer sends it back.
func (c client) choose(account, next string) string {
	c.r.Helper()
	issuersPage := c.get("/signin/begin?next=" + url.QueryEscape(next)).is(303).header.Get("Location")
	return c.post(issuersPage, "account", account).is(303).header.Get("Location")
}

func (r *rig) signedIn(account string) client {
	r.Helper()
	browser := r.visitor()
	browser.get(browser.choose(account, "/")).leadsTo("/")
	return browser
}

func TestOnlyATokenOrASessionGetsIn(t *testing.T) {
	r := started(t)
	job := r.run("pay", "salary")
	for _, headers := range [][]string{
		nil, {"Authorization", "Bearer "}, {"Authorization", "Bearer " + token[1:]}, {"Authorization", "Basic " + token},
		{"Cookie", "mailrun_session=" + token}, {"Cookie", "mailrun_session="},
	} {
		r.visitor(headers...).get(job).is(401, "Sign in").lacks("salary", "@example.com")
		r.visitor(headers...).act(job, "cancel").is(401, "nothing was done")
	}
	r.wantState(job, queue.Failed)
	r.visitor().get("/healthz").is(200, "ok")
	r.get("/mail").is(404, "style.css", "There is no such page")
}

func TestSignInWithAToken(t *testing.T) {
	r := started(t)
	job := r.run("pay", "salary")
	browser := r.visitor()
	browser.post("/signin", "token", "my-guess").is(401, "not this console").lacks("my-guess")

	welcome := browser.submitForm(browser.get("/jobs?state=failed").is(401), "/signin", "token", token, "name", " 佐藤\n花子 ")
	welcome.leadsTo("/jobs?state=failed")
	cookie, err := http.ParseSetCookie(welcome.header.Get("Set-Cookie"))
	r.must(err)
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure || strings.Contains(cookie.Value, token) {
		t.Errorf("got %v", cookie)
	}
	browser.follow(browser.act(job, "retry")).is(200, "console (佐藤 花子)")
	browser.post("/signout").leadsTo("/")
	r.visitor("Cookie", cookie.Name+"="+cookie.Value).get(job).is(401)

	behindTLS := r.visitor("X-Forwarded-Proto", "https").post("/signin", "token", token)
	if !strings.Contains(behindTLS.header.Get("Set-Cookie"), "; Secure") {
		t.Error("behind TLS the cookie is not Secure")
	}
}

func TestReplacingATokenEndsItsSessions(t *testing.T) {
	r := started(t)
	browser := r.visitor()
	browser.follow(browser.post("/signin", "token", tokenOf("viewer"))).is(200, "Signed in as viewer")
	r.write("viewer.token", tokenOf("new"))
	browser.get("/").is(401)
	r.as("viewer").get("/").is(401)
	r.as("new").get("/").is(200)
}

func TestSignInLeadsNowhereElse(t *testing.T) {
	r := started(t)
	for _, elsewhere := range []string{"", "https://other.example/", "//other.example", `/\other.example`, "/\t/other.example"} {
		browser := r.visitor()
		browser.post("/signin", "token", token, "next", elsewhere).leadsTo("/")
		browser.post("/language", "language", "ja", "next", elsewhere).leadsTo("/")
		browser.get(browser.choose(olga, elsewhere)).leadsTo("/")
	}
}

func TestAnotherSiteCannotPost(t *testing.T) {
	r := started(t)
	job := r.run("pay", "salary")
	browser := r.signedIn(olga)
	for _, from := range [][]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://other.example"}} {
		browser.with(from...).act(job, "cancel").is(403)
		browser.with(from...).post("/api/v1" + job + "/cancel").is(403)
	}
	browser.get(job+"/cancel?version=4").is(200, "Nothing is rolled back")
	r.wantState(job, queue.Failed)
}

func TestSignInThroughTheIssuer(t *testing.T) {
	r := started(t)
	job := r.run("pay", "salary")
	for _, account := range []string{olga, "entra"} {
		browser := r.visitor()
		browser.get(job).is(401, "/signin/begin?next=%2fjobs%2f")
		browser.get(browser.choose(account, job+"?a=b&c")).leadsTo(job + "?a=b&c")
		browser.get("/").is(200, "Signed in as "+olga)
	}
	r.signedIn(olga).act(job, "cancel").leadsTo(job)
	r.get(job).is(200, `by">`+olga)
}

func TestTheIssuerMustVouchForThisSignIn(t *testing.T) {
	r := started(t)
	for account, why := range map[string]string{
		"unverified": "does not confirm", "nobody": "did not let you in", "replayed": "could not be confirmed",
		"expired": "could not be confirmed", "other-client": "could not be confirmed", "other-issuer": "could not be confirmed",
	} {
		browser := r.visitor()
		browser.get(browser.choose(account, "/report")).is(401, why, `value="/report"`)
		browser.get("/").is(401)
	}

	first, second := r.visitor(), r.visitor()
	back := first.choose(olga, "/")
	second.get(back).is(401, "another browser") // the state is another browser's
	ownState, _ := url.Parse(second.choose(aiko, "/"))
	othersCode, _ := url.Parse(back)
	second.get("/signin/callback?state="+ownState.Query().Get("state")+"&code="+othersCode.Query().Get("code")).is(401, "could not be confirmed") // PKCE
	second.get("/").is(401)
}

func TestTokensWorkWhileTheIssuerIsDown(t *testing.T) {
	r := started(t)
	r.issuer.Close()
	r.visitor().get("/signin/begin").is(401, "did not answer")
	r.as("viewer").get("/").is(200)
}

func TestRolesAreLookedUpOnEachRequest(t *testing.T) {
	r := started(t)
	job := r.run("pay", "salary")
	browser := r.signedIn(aiko)
	browser.get(job).is(403, "has no role here", "Sign out")
	r.rewrite("people.csv", "佐藤 愛子,", "佐藤 愛子,auditors")
	browser.get(job).is(200).lacks("/cancel")
	r.rewrite("mailrun.toml", `["@auditors"], role = "view"`, `["@auditors"], role = "operate"`)
	browser.get(job).is(200, "/cancel")
	r.write("people.csv", "not,the\ncolumns,wanted\n")
	browser.get(job).is(403)
}

func TestLanguageFollowsTheBrowserUntilItIsChosen(t *testing.T) {
	r := started(t)
	job := r.run("order", "toner\namount: 600000")
	browser := r.admin().with("Accept-Language", "fr, ja-JP;q=0.8, en;q=0.5")
	created := r.job(job).Created.In(time.FixedZone("", 9*3600)).Format(time.DateTime)
	browser.get(job).is(200, `<html lang="ja">`, "購買申請", "上長承認", "金額", "600,000", "の承認を待っています", "予算の確認", created)
	browser.get("/jobs/nothing").is(404, "見つかりません")
	browser.post("/language", "language", "en", "next", job).leadsTo(job)
	browser.get(job).is(200, `<html lang="en">`, "Purchase order", "Waiting for approval by")
	r.admin().with("Accept-Language", "de").get(job).is(200, `<html lang="en">`)
}
