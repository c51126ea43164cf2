package console

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/console/access"
	"github.com/mailrun/mailrun/internal/notice/catalog"
)

type signInPage struct {
	// Next is the page that was asked for.
	Next, Name             string
	Problem                catalog.Text
	HasIssuer, TakesTokens bool
}

func (v *visit) askSignIn(page signInPage) error {
	rules := v.rules.Current(v.ctx)
	page.HasIssuer = rules.OIDC != nil
	page.TakesTokens = v.gate.TakesTokens(rules)
	v.known = false
	v.w.Header().Set("WWW-Authenticate", `Bearer realm="mailrun"`)
	v.render(view{Status: http.StatusUnauthorized, Page: "signin", Title: say("Sign in"), Data: page, Address: page.Next})
	return nil
}

// turnAway answers someone who is not known. After a change, they come back to the page that offered it.
func turnAway(v *visit) error {
	if v.r.Method == http.MethodGet {
		return v.askSignIn(signInPage{Next: access.LocalPath(v.r.URL.RequestURI())})
	}
	next := "/"
	if offered, err := url.Parse(v.r.Referer()); err == nil && offered.Host == v.r.Host {
		next = access.LocalPath(offered.RequestURI())
	}
	return v.askSignIn(signInPage{Next: next, Problem: say("You are not signed in, so nothing was done.")})
}

func showSignIn(v *visit) error { return v.redirect(access.LocalPath(v.r.URL.Query().Get("next"))) }

func signInWithToken(v *visit) error {
	if err := v.readForm(); err != nil {
		return err
	}
	page := signInPage{Next: access.LocalPath(v.r.PostFormValue("next")), Name: v.r.PostFormValue("name")}
	if v.gate.SignInWithToken(v.rules.Current(v.ctx), v.w, v.r, v.r.PostFormValue("token"), page.Name) {
		return v.redirect(page.Next)
	}
	zerolog.Ctx(v.ctx).Warn().Str("client", v.r.RemoteAddr).Msg("a sign-in to the console had the wrong token")
	page.Problem = say("That is not this console's token.")
	return v.askSignIn(page)
}

func beginSignIn(v *visit) error {
	issuer := v.rules.Current(v.ctx).OIDC
	if issuer == nil {
		return noSuchPage(v)
	}
	next := access.LocalPath(v.r.URL.Query().Get("next"))
	issuersPage, err := v.gate.BeginSignIn(issuer, v.w, v.r, next)
	if err != nil {
		return v.signInFailed(next, err)
	}
	return v.redirect(issuersPage)
}

func finishSignIn(v *visit) error {
	issuer := v.rules.Current(v.ctx).OIDC
	if issuer == nil {
		return noSuchPage(v)
	}
	next, err := v.gate.FinishSignIn(issuer, v.w, v.r)
	if err != nil {
		return v.signInFailed(next, err)
	}
	return v.redirect(next)
}

func (v *visit) signInFailed(next string, err error) error {
	zerolog.Ctx(v.ctx).Warn().Err(err).Str("client", v.r.RemoteAddr).Msg("a sign-in to the console failed")
	problem, _ := errors.AsType[catalog.Text](err)
	return v.askSignIn(signInPage{Next: next, Problem: problem})
}

func signOut(v *visit) error {
	v.gate.SignOut(v.w, v.r)
	return v.redirect("/")
}
