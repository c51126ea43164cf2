package render

import (
	"net/url"
	"strings"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// maxLink is about where Windows cuts a link off.
const maxLink = 2000

// addLinks makes the buttons' links, each of which writes a reply to this notice.
func (v *view) addLinks(s subject, hasToken bool) {
	if v.Job != "" && (v.First != nil || v.Kind == notice.Twin || v.Kind == notice.Duplicate) {
		v.RunAnywayLink = v.mailto(s, catalog.RunAnywayReply.In(v.language))
	}
	if !hasToken || v.Event == notice.Question || v.Event == notice.Withdrawn {
		return
	}
	if v.WaitsFor != string(queue.ForTask) {
		v.ApproveLink = v.mailto(s, catalog.ApproveReply.In(v.language))
		v.RejectLink = v.mailto(s, catalog.RejectReply.In(v.language))
		return
	}
	done := catalog.DoneReply.In(v.language)
	v.DoneLink = v.mailto(s, done+"\n"+v.FormLines)
	if len(v.DoneLink) > maxLink {
		v.DoneLink = v.mailto(s, done)
	}
}

func (v *view) mailto(s subject, body string) string {
	s.lead = "Re: "
	s.words = clip.Characters(s.words, 60)
	to := strings.ReplaceAll(percent(v.Robot), "%40", "@")
	body = strings.ReplaceAll(body, "\n", "\r\n") // RFC 6068 5
	return "mailto:" + to + "?subject=" + percent(s.String()) + "&body=" + percent(body)
}

// percent writes a space as %20: in a mailto link, "+" is a plus sign (RFC 6068 5).
func percent(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}
