package console

import (
	"slices"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records"
)

type mailsPage struct {
	listPage
	Mails []queue.Mail
	// SeesIgnored is set for a caller who reads every process.
	SeesIgnored bool
}

func showMails(v *visit) error {
	query, err := v.office.MailQuery(v.r.URL.Query())
	if err != nil {
		return err
	}
	query.Limit = pageSize
	found, err := v.office.Mails(v.ctx, query)
	if err != nil {
		return err
	}
	page := mailsPage{v.listAt("/mails", found.Next, found.Incomplete), found.Mails, v.caller.Reads().All}
	v.render(view{Page: "mails", Title: say("Received mail"), Data: page})
	return nil
}

func exportMails(v *visit) error {
	query, err := v.office.MailQuery(v.r.URL.Query())
	if err != nil {
		return err
	}
	download, err := v.office.MailsCSV(v.ctx, query)
	if err != nil {
		return err
	}
	return download.Send(v.ctx, v.w)
}

type ignoredPage struct {
	Search string
	Mails  []queue.Ignored
	Pager  pager
}

// showIgnored lists what `mailrun ignored` does.
func showIgnored(v *visit) error {
	start, err := office.Position(v.r.URL.Query())
	if err != nil {
		return err
	}
	mails, err := v.office.Ignored(v.ctx)
	if err != nil {
		return err
	}
	page := ignoredPage{Search: v.r.URL.Query().Get("search")}
	mails = slices.DeleteFunc(mails, func(mail queue.Ignored) bool {
		return !records.HasWords(mail.From+" "+mail.Subject+" "+mail.Reason, page.Search)
	})
	page.Mails, page.Pager = pageOf(v, mails, start)
	v.render(view{Page: "ignored", Title: say("Ignored mail"), Data: page})
	return nil
}
