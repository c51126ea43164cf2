package render

import (
	"cmp"
	"mime"
	"strings"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

// maxSubject, in characters, is about where Outlook cuts a subject off, less room for the tag.
const maxSubject = 180

// A subject's lead and tag are ASCII and stay unencoded, for mail filters to match.
type subject struct{ lead, words, tag string }

func ref(n queue.Notice, c notice.Content) notice.Ref {
	return notice.Ref{Job: n.Job, Token: c.Token, Notice: n.ID}
}

// subject is the same for all of a job's notices to one person, which Gmail and Outlook need to thread them.
func (w *Writer) subject(n queue.Notice, c notice.Content) subject {
	if n.Event == notice.Message {
		return subject{words: shorten(oneLine(c.Subject), 900)}
	}
	words, tag := oneLine(notice.Untagged(c.Subject)), oneLine(ref(n, c).Tag())
	if n.Event == notice.Alert {
		return subject{"[mailrun] ", shorten(words, maxSubject), tag}
	}
	words = shorten(cmp.Or(withoutRe(words), c.Process), maxSubject)
	if n.Event == notice.Approval || c.Token != "" {
		needed := catalog.Text{EN: "Approval needed: ", JA: "【承認依頼】"}.In(w.s.Language)
		return subject{"", needed + strings.TrimPrefix(words, needed), tag}
	}
	return subject{"Re: ", words, tag}
}

// withoutRe leaves room for just one "Re:" (RFC 5322 3.6.5).
func withoutRe(words string) string {
	for _, re := range [...]string{"re:", "re：", "返信:", "返信："} {
		if len(words) >= len(re) && strings.EqualFold(words[:len(re)], re) {
			return withoutRe(strings.TrimSpace(words[len(re):]))
		}
	}
	return words
}

func (s subject) String() string {
	return strings.TrimSpace(strings.TrimSpace(s.lead+s.words) + " " + s.tag)
}

// header puts each encoded word on a line of its own (RFC 2047 2). Text that only looks like one is broken up, or
// the reader's program would decode it.
func (s subject) header() string {
	encoded := mime.BEncoding.Encode("UTF-8", s.words)
	if encoded == s.words {
		s.words = strings.ReplaceAll(s.words, "=?", "= ?")
		return s.String()
	}
	folded := s.lead + strings.ReplaceAll(encoded, " ", "\r\n ")
	if s.tag != "" {
		folded += "\r\n " + s.tag
	}
	return folded
}
