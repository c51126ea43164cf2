package main

import (
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/text/charset"
)

const messageLimit = 1 << 20

type notifyCmd struct {
	To      []string `required:"" placeholder:"ADDR" help:"The recipient, whom recipients.allow must allow. May be repeated."`
	Subject string   `required:"" placeholder:"TEXT" help:"The subject."`
	Attach  []string `sep:"none" placeholder:"FILE" help:"A file to attach. May be repeated."`
}

func (c *notifyCmd) Run(a *app) error {
	for _, to := range c.To {
		if !people.IsAddress(to) {
			return usage("--to %s: give a bare address", to)
		}
	}
	text, err := readMessage(os.Stdin)
	if err != nil {
		return err
	}
	return a.withEngine(func(e engine.Engine) error {
		files, err := attachments(a, e, c.Attach, "attach_mb", e.Settings.Limits.AttachMB)
		if err != nil {
			return err
		}
		var entry queue.Entry
		for _, to := range c.To {
			content := notice.Content{Subject: c.Subject, Text: text}
			if content.Files, err = e.Upload(a.ctx, files); err != nil { // each notice deletes its own copy once sent
				return err
			}
			message := content.To(notice.Message, "", strings.ToLower(to))[0]
			message.Files = content.Files
			entry.Notices = append(entry.Notices, message)
		}
		_, err = e.Queue.Add(a.ctx, operator(), entry)
		return err
	})
}

func readMessage(in io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(in, messageLimit+1))
	if err != nil {
		return "", err
	}
	if len(data) > messageLimit {
		return "", usage("stdin is over 1 MB: send it with --attach")
	}
	text, clean := charset.Decode(unicode.UTF8, data)
	if !clean {
		return "", usage("stdin is not plain UTF-8 text: convert it, or send it with --attach")
	}
	return text, nil
}
