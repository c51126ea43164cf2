package notice_test

import (
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/notice"
)

func TestARepliesNoticeIsFound(t *testing.T) {
	id := func(digit string) string { return strings.Repeat(digit, 20) }
	old, asked, jobless := notice.Ref{Job: id("a"), Token: id("1"), Notice: id("e")}, notice.Ref{Job: id("a"), Token: id("2"), Notice: id("f")}, notice.Ref{Notice: id("d")}
	header := func(r notice.Ref) string { return "<" + r.MessageID("example.com") + ">" }
	for name, c := range map[string]struct {
		subject string
		thread  []string
		want    notice.Ref
	}{
		"thread alone":         {"ok", []string{"<request@x>", header(asked)}, asked},
		"upper case":           {"ok", []string{strings.ToUpper(header(asked))}, asked},
		"subject alone":        {"Re: pay " + asked.Tag(), nil, notice.Ref{Job: asked.Job, Token: asked.Token}},
		"rewritten parent":     {"Re: pay " + asked.Tag(), []string{header(old), "<new@x>"}, notice.Ref{Job: asked.Job, Token: asked.Token, Notice: "<new@x>"}},
		"the parent decides":   {"Re: pay " + asked.Tag(), []string{header(old)}, old},
		"a colleague between":  {"Re: pay", []string{header(asked), "<ken@x>"}, asked},
		"a notice with no job": {"Re: hello", []string{header(jobless)}, jobless},
		"someone else's":       {"Re: [#1234] pay", []string{"<mailrun.x@y>"}, notice.Ref{}},
	} {
		if got, found := notice.Find(c.subject, c.thread); got != c.want || found != (c.want != notice.Ref{}) {
			t.Errorf("%s: got %+v, %t", name, got, found)
		}
	}
}
