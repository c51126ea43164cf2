package render

import (
	"cmp"
	"mime"
	"strings"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/clip"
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
		return subject{words: clip.Characters(oneLine(c.Subject), 900)}
	}
	words := oneLine(notice.Untagged(c.Subject))
	tag := oneLine(ref(n, c).Tag())
	if n.Event == notice.Alert {
		return subject{"[mailrun] ", clip.Characters(words, maxSubject), tag}
	}
	words = clip.Characters(cmp.Or(withoutRe(words), oneLine(c.Title), c.Process), maxSubject)
	var label catalog.Text
	switch wanted := wantedOfReader(n, c); {
	case n.Event == notice.Withdrawn:
		label = catalog.WithdrawnSubject
	case wanted == queue.ForTask:
		label = catalog.TaskSubject
	case wanted == queue.ForApproval:
		label = catalog.ApprovalSubject
	default:
		return subject{"Re: ", words, tag}
	}
	prefix := label.In(w.language(c))
	return subject{"", prefix + strings.TrimPrefix(words, prefix), tag}
}

// wantedOfReader says whether a notice asks its reader for an approval or a task. It returns "" for neither.
func wantedOfReader(n queue.Notice, c notice.Content) queue.Wait {
	switch {
	case n.Event == notice.Task, n.Event == notice.Help && c.Kind == notice.ForAssignee:
		return queue.ForTask
	case n.Event == notice.Approval:
		return queue.ForApproval
	case c.Token == "", n.Event == notice.Question, n.Event == notice.Withdrawn:
		return ""
	case c.WaitsFor == queue.ForTask:
		return queue.ForTask
	}
	return queue.ForApproval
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
