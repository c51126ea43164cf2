package job

import (
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/reply"
	"github.com/mailrun/mailrun/internal/settings"
)

// Offers lists what a sender may ask a mailbox for, in their language.
func Offers(s *settings.Settings, mailbox, sender string) []notice.Offer {
	_, language := s.Reader(sender, nil)
	return offersIn(s, mailbox, sender, language)
}

func offersIn(s *settings.Settings, mailbox, sender, language string) []notice.Offer {
	box := s.Mailbox(mailbox)
	if box == nil {
		return nil
	}
	var offers []notice.Offer
	for _, p := range box.Processes {
		if takes, _ := s.Takes(p, sender); takes && p.IsOffered() {
			offers = append(offers, offer(p, language))
		}
	}
	return offers
}

func offer(p *settings.Process, language string) notice.Offer {
	return notice.Offer{
		Process: p.Name, Title: label(p.Label, language), Description: p.Description, Subjects: p.Subjects,
		Form: form(p.Params, language), Columns: form(p.Columns, language),
	}
}

// The hourly caps on answers, which make a responder that shows no sign of being one run dry.
const (
	answersPerSender = 10
	answersInAll     = 200
)

// Answer returns the capped notice for a mail that belongs to no job.
func Answer(event, to string, content notice.Content) []queue.Notice {
	notices := content.To(event, "", to)
	notices[0].Caps = map[string]int{"sender:" + to: answersPerSender, "all": answersInAll}
	return notices
}

// capped applies the cap on what one person gets because of replies about one job.
func capped(notices []queue.Notice) []queue.Notice {
	for i, n := range notices {
		notices[i].Caps = map[string]int{"reply:" + n.Job + ":" + n.To: answersPerSender}
	}
	return notices
}

// AnswerWithoutJob answers a reply to a notice whose job is purged, or that never had one.
func AnswerWithoutJob(s *settings.Settings, r Reply) ([]queue.Notice, error) {
	c := notice.Content{Kind: notice.Unchanged, Subject: r.Subject, Thread: r.Thread, Offers: Offers(s, r.Mailbox, r.From)}
	c.Name, c.Language = s.Reader(r.From, nil)
	word := reply.Read(r.words(), reply.Known{Names: []string{r.From, r.FromName}}).Word
	switch {
	case !r.Allowed:
		return nil, ErrStranger
	case word == reply.Thanks && len(r.Files) == 0:
		return nil, Unanswered("thanks need no answer")
	case word == reply.Help:
		c.Kind = ""
	case r.Ref.Job != "":
		c.Kind = notice.Gone
	}
	answer := Answer(notice.Help, r.From, c)
	answer[0].Mailbox = mailboxOfNotice(r.Mailbox)
	return answer, nil
}
