package job

import (
	"slices"
	"time"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// Question is what someone who was asked has asked the requester, with the answer if one has come.
type Question struct {
	// Token ties the requester's reply to the question.
	Token string    `json:"token"`
	Step  string    `json:"step"`
	By    string    `json:"by"`
	At    time.Time `json:"at"`
	Text  string    `json:"text"`

	Answer     string       `json:"answer,omitempty"`
	AnsweredBy string       `json:"answered_by,omitempty"`
	AnsweredAt time.Time    `json:"answered_at,omitzero"`
	Files      []queue.File `json:"files,omitempty"`
}

func (j *Job) askQuestion(r Replied, text string) {
	requesters := j.requesters()
	if len(requesters) == 0 {
		j.note(withWords(catalog.QuestionNotPassedOn, text))
		j.help(r, notice.Refused, func(c *notice.Content, language string) { c.Reason = catalog.NobodyToAsk.In(language) })
		return
	}
	question := Question{Token: j.newToken(), Step: j.Step, By: r.From, At: r.arrival(j.now), Text: clip.Head(text, wordsLimit)}
	files := r.attachments(false)
	j.keep(files)
	j.Progress.Questions = append(j.Progress.Questions, question)
	j.note(withWords(catalog.QuestionAsked, text))
	for _, to := range requesters {
		j.post(j.write(notice.Question, to, func(language string) notice.Content {
			c := j.summary(language)
			c.Token = question.Token
			c.By = question.By
			c.Text = question.Text
			c.Files = files
			return c
		}))
	}
}

// questionWith returns the latest question that has a token, or nil.
func (j *Job) questionWith(token string) *Question {
	for i, question := range slices.Backward(j.Progress.Questions) {
		if question.Token == token {
			return &j.Progress.Questions[i]
		}
	}
	return nil
}

// answerQuestion passes a requester's reply to the one who asked. It joins the record, and changes no value or input.
func (j *Job) answerQuestion(r Replied, question *Question) {
	if !question.AnsweredAt.IsZero() { // a further answer is kept beside the first
		j.Progress.Questions = append(j.Progress.Questions, *question)
		question = j.questionWith(question.Token)
	}
	question.Answer = clip.Head(r.Text, wordsLimit)
	question.AnsweredBy = r.From
	question.AnsweredAt = r.arrival(j.now)
	question.Files = r.attachments(true)
	j.keep(question.Files)
	j.note(withWords(catalog.QuestionAnswered, question.Answer))
	for _, address := range j.awaitingAnswer(question.By) {
		answer := j.write(notice.Answer, reader{address: address}, func(language string) notice.Content {
			c := j.withTask(j.summary(language), language)
			c.Question = question.Text
			c.By = r.From
			c.Text = question.Answer
			c.Files = question.Files
			if ask := j.Progress.Ask; ask != nil && slices.Contains(addresses(ask.People), address) {
				c.Token = ask.Token
			}
			return c
		})
		answer.Urgent = true
		j.post(answer)
	}
}

// awaitingAnswer returns the one who asked a question, and anyone to whom they have delegated since.
func (j *Job) awaitingAnswer(asker string) []string {
	readers := []string{asker}
	if ask := j.Progress.Ask; ask != nil {
		for _, person := range ask.People {
			if person.By == asker {
				readers = include(readers, person.Address)
			}
		}
	}
	return readers
}
