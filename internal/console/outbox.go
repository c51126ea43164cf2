package console

import "github.com/mailrun/mailrun/internal/console/office"

type outboxPage struct {
	Unsent, Dead int
	ShowsDead    bool
	Notices      []noticeLine
	Pager        pager
}

type noticeLine struct {
	office.Notice
	CanChange bool
}

// showOutbox lists the dead notices or the unsent ones. Unless told which, it shows the dead if there are any.
func showOutbox(v *visit) error {
	start, err := office.Position(v.r.URL.Query())
	if err != nil {
		return err
	}
	status, err := v.office.Status(v.ctx)
	if err != nil {
		return err
	}
	state := v.r.URL.Query().Get("state")
	page := outboxPage{Unsent: status.Outbox, Dead: status.Dead, ShowsDead: state == "dead" || state != "unsent" && status.Dead > 0}
	notices, err := v.office.Outbox(v.ctx, page.ShowsDead, start+pageSize+1)
	if err != nil {
		return err
	}
	notices, page.Pager = pageOf(v, notices, start)
	for _, n := range notices {
		page.Notices = append(page.Notices, noticeLine{n, v.office.Changes(n.Process)})
	}
	v.render(view{Page: "outbox", Title: say("Outbox"), Data: page})
	return nil
}

func steerNotice(v *visit) (outcome, error) {
	action := v.r.PathValue("action")
	if action != "retry" && action != "drop" {
		return outcome{}, noSuchPage(v)
	}
	n, err := v.office.SteerNotice(v.ctx, v.r.PathValue("id"), action == "drop")
	news := say("The notice to %s will be tried at the next send. If it fails again, it will be listed here.", n.To)
	if action == "drop" {
		news = say("The notice to %s was dropped.", n.To)
	}
	return outcome{next: "/outbox", news: news}, err
}
