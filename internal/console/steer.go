package console

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
)

// steerJob retries, skips or cancels a job, if it is still as the operator saw it.
func (c *console) steerJob(w http.ResponseWriter, r *http.Request, e engine.Engine) error {
	version, err := strconv.Atoi(r.PostFormValue("version"))
	if err != nil || version < 1 {
		return refuse(http.StatusBadRequest, "Nothing was done: the form must carry the version of the job that you saw.")
	}
	order := engine.Order{ID: r.PathValue("id"), By: operator(r), Version: version}
	switch r.PathValue("action") {
	case "retry":
		_, err = e.Retry(r.Context(), order, "")
	case "skip":
		_, err = e.Skip(r.Context(), order)
	case "cancel":
		_, err = e.Cancel(r.Context(), order)
	default:
		return refuse(http.StatusNotFound, "A job can be retried, skipped or cancelled here, and nothing else.")
	}
	if err != nil {
		return c.explain(w, r, e, order, err)
	}
	http.Redirect(w, r, "/jobs/"+url.PathEscape(order.ID), http.StatusSeeOther)
	return nil
}

// explain shows the job as it is now, under the reason why an order failed.
func (c *console) explain(w http.ResponseWriter, r *http.Request, e engine.Engine, order engine.Order, cause error) error {
	p, err := readJob(r, e)
	if err != nil {
		return err
	}
	v := p.view()
	v.Status, p.Problem = http.StatusUnprocessableEntity, fmt.Sprintf("The %s did not go through: %v.", r.PathValue("action"), cause)
	if errors.Is(cause, queue.ErrConflict) {
		v.Status, p.Problem = http.StatusConflict, p.conflict(order.Version)
	}
	c.render(w, r, v)
	return nil
}

func (p *jobPage) conflict(seen int) string {
	text := fmt.Sprintf("Nothing was done, because the job has changed since you saw it (version %d, now %d).", seen, p.Version)
	for _, m := range slices.Backward(p.Timeline) {
		if !m.IsNotice {
			text += fmt.Sprintf(" The last change was by %s: %s.", m.By, m.What)
			break
		}
	}
	return text + " This is the job as it is now."
}

// Stopped reports whether the job's step can be retried, and Skippable whether it can be passed over.
func (p *jobPage) Stopped() bool   { return p.State == queue.Failed || p.State == queue.Delayed }
func (p *jobPage) Skippable() bool { return p.Stopped() && !p.AtApproval() }
