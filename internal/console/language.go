package console

import (
	"net/http"
	"time"

	"golang.org/x/text/language"

	"github.com/mailrun/mailrun/internal/console/access"
	"github.com/mailrun/mailrun/internal/notice/catalog"
)

const (
	languageCookie = "mailrun_language"
	languageLife   = 365 * 24 * time.Hour
)

// languageOf goes by the reader's choice, and until they make one by their browser's languages.
func languageOf(r *http.Request) string {
	if chosen, err := r.Cookie(languageCookie); err == nil && catalog.IsLanguage(chosen.Value) {
		return chosen.Value
	}
	preferred, _, _ := language.ParseAcceptLanguage(r.Header.Get("Accept-Language")) // one that cannot be read names none
	for _, tag := range preferred {
		if base, _ := tag.Base(); catalog.IsLanguage(base.String()) {
			return base.String()
		}
	}
	return catalog.English
}

func chooseLanguage(v *visit) error {
	if err := v.readForm(); err != nil {
		return err
	}
	if chosen := v.r.PostFormValue("language"); catalog.IsLanguage(chosen) {
		access.SetCookie(v.w, v.r, languageCookie, chosen, languageLife)
	}
	return v.redirect(access.LocalPath(v.r.PostFormValue("next")))
}
