package notice

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/text/lazy"
)

// Ref ties a reply to the notice it answers. A notice carries it twice, in its Message-ID and in its subject,
// because providers rewrite the one and people edit the other.
type Ref struct {
	Job   string // empty for a notice that belongs to no job
	Token string // of an approval request
	// Notice is the notice's id, or if that was lost, whatever the reply names as its parent.
	Notice string
}

const none = "0"

// MessageID returns the Message-ID, without angle brackets. It is the same each time a notice is sent.
func (r Ref) MessageID(domain string) string {
	return "mailrun." + cmp.Or(r.Job, none) + "." + cmp.Or(r.Token, none) + "." + r.Notice + "@" + domain
}

// Tag returns the tag for the subject, or "" if there is no job.
func (r Ref) Tag() string {
	if r.Job == "" {
		return ""
	}
	return strings.TrimSuffix("[#"+r.Job+"-"+r.Token, "-") + "]"
}

var (
	ourID  = lazy.Regexp(`(?i)^<mailrun\.([0-9a-f]{20}|0)\.([0-9a-f]{20}|0)\.([0-9a-f]{20})@`)
	ourTag = lazy.Regexp(`(?i)\[#\s*([0-9a-f]{20})(?:\s*-\s*([0-9a-f]{20}))?\s*\]`)
)

// Find returns the notice that a mail answers, from its thread (the parent last) and its subject.
func Find(subject string, thread []string) (Ref, bool) {
	tagged, hasTag := fromSubject(subject, thread)
	for i, id := range slices.Backward(thread) {
		m := ourID().FindStringSubmatch(strings.ToLower(id))
		if m == nil {
			continue
		}
		ref := Ref{Job: given(m[1]), Token: given(m[2]), Notice: m[3]}
		if hasTag && (i < len(thread)-1 || ref.Job == "") { // the parent's own id was rewritten
			return tagged, true
		}
		if ref.Job == tagged.Job {
			ref.Token = cmp.Or(ref.Token, tagged.Token)
		}
		return ref, true
	}
	return tagged, hasTag
}

func fromSubject(subject string, thread []string) (Ref, bool) {
	if !strings.Contains(subject, "[#") {
		return Ref{}, false
	}
	tags := ourTag().FindAllStringSubmatch(strings.ToLower(subject), -1)
	if tags == nil {
		return Ref{}, false
	}
	ref := Ref{Job: tags[len(tags)-1][1], Token: tags[len(tags)-1][2]}
	if len(thread) > 0 {
		ref.Notice = thread[len(thread)-1]
	}
	return ref, true
}

// Untagged returns a subject without mailrun's tags.
func Untagged(subject string) string {
	if !strings.Contains(subject, "[#") {
		return subject
	}
	return strings.TrimSpace(ourTag().ReplaceAllString(subject, ""))
}

// WithoutToken returns a subject whose tags name only the job. An approval's token is for those who were asked.
func WithoutToken(subject string) string {
	if !strings.Contains(subject, "[#") {
		return subject
	}
	return ourTag().ReplaceAllString(subject, "[#${1}]")
}

func given(part string) string {
	if part == none {
		return ""
	}
	return part
}

// ShortThread keeps References short, with a thread's first id and its latest ones (RFC 5537 3.4.4). It changes ids.
func ShortThread(ids []string) []string {
	const most = 10
	if len(ids) <= most {
		return ids
	}
	return slices.Delete(ids, 1, 1+len(ids)-most)
}
