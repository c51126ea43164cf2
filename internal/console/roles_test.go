package console

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mailrun/mailrun/internal/queue"
)

// roleTable has each route's status for each caller. {id} is a failed job of order that erp started, {batch} a batch
// of erp's, and {notice} a dead notice about the first. A change carries an old version, so that 409 means "allowed".
const roleTable = `
                                           nobody no-role erp shop viewer operator hr console
GET  /{$}                                  401 403 303 303 200 200 200 200
GET  /search?search=toner                  401 403 200 200 200 200 200 200
GET  /jobs                                 401 403 200 200 200 200 200 200
GET  /jobs?parent={batch}                  401 403 200 200 200 200 200 200
GET  /jobs.csv                             401 403 200 200 200 200 200 200
GET  /jobs.csv?parent={batch}              401 403 200 200 200 200 200 200
GET  /jobs/{id}                            401 403 200 404 200 200 404 200
GET  /jobs/{batch}-2                       401 403 200 404 200 200 404 200
GET  /jobs/{id}/files/{file}               401 403 200 404 200 200 404 200
GET  /jobs/{batch}/sheet                   401 403 200 404 200 200 404 200
GET  /jobs/{id}/evidence                   401 403 403 404 200 200 404 200
GET  /jobs/{id}/{action}                   401 403 403 404 403 200 404 200
POST /jobs/{id}/{action}                   401 403 403 404 403 409 404 409
GET  /many/{action}?job={id}               401 403 403 403 403 200 404 200
POST /many/{action}                        401 403 403 403 403 303 303 303
GET  /mails                                401 403 403 403 200 200 200 200
GET  /mails.csv                            401 403 403 403 200 200 200 200
GET  /ignored                              401 403 403 403 200 200 403 200
GET  /outbox                               401 403 403 403 200 200 200 200
POST /outbox/{notice}/drop                 401 403 403 403 403 303 409 303
POST /processes/{name}/pause               401 403 403 403 403 303 404 303
GET  /report                               401 403 403 403 200 200 200 200
GET  /metrics                              401 403 403 403 200 200 200 200
GET  /healthz                              200 200 200 200 200 200 200 200
GET  /api/v1/openapi.json                  200 200 200 200 200 200 200 200
POST /api/v1/jobs                          401 403 201 201 403 201 422 201
GET  /api/v1/jobs                          401 403 200 200 200 200 200 200
GET  /api/v1/jobs?parent={batch}           401 403 200 200 200 200 200 200
GET  /api/v1/jobs/{id}                     401 403 200 404 200 200 404 200
GET  /api/v1/jobs/{id}/files               401 403 200 404 200 200 404 200
GET  /api/v1/jobs/{id}/files/{file}        401 403 200 404 200 200 404 200
GET  /api/v1/jobs/{batch}/sheet            401 403 200 404 200 200 404 200
GET  /api/v1/jobs/{id}/evidence            401 403 403 404 200 200 404 200
POST /api/v1/jobs/{id}/retry               401 403 403 404 403 409 404 409
POST /api/v1/jobs/{id}/skip                401 403 403 404 403 409 404 409
POST /api/v1/jobs/{id}/edit                401 403 403 404 403 409 404 409
POST /api/v1/jobs/{id}/reassign            401 403 403 404 403 409 404 409
POST /api/v1/jobs/{id}/cancel              401 403 403 404 403 409 404 409
GET  /api/v1/processes                     401 403 200 200 200 200 200 200
POST /api/v1/processes/{name}/pause        401 403 403 403 403 204 404 204
POST /api/v1/processes/{name}/resume       401 403 403 403 403 204 404 204
GET  /api/v1/mails                         401 403 403 403 200 200 200 200
GET  /api/v1/outbox                        401 403 403 403 200 200 200 200
POST /api/v1/outbox/{notice}/retry         401 403 403 403 403 204 409 204
POST /api/v1/outbox/{notice}/drop          401 403 403 403 403 204 409 204`

// shapeOf puts {} for each part of a route that varies.
func shapeOf(route string) string {
	route, _, _ = strings.Cut(route, "?")
	return regexp.MustCompile(`\{[^}]*\}`).ReplaceAllString(route, "{}")
}

func TestEveryRouteIsInTheTableOfRoles(t *testing.T) {
	tried := map[string]bool{}
	for _, line := range strings.Split(roleTable, "\n")[2:] {
		route := shapeOf(strings.Join(strings.Fields(line)[:2], " "))
		tried[route] = true
		tried[regexp.MustCompile(`/(drop|pause)$`).ReplaceAllString(route, "/{}")] = true
	}
	var all []string
	for _, route := range routes() {
		all = append(all, route.pattern)
	}
	for path, methods := range description(t).Paths {
		for method := range methods {
			all = append(all, strings.ToUpper(method)+" /api/v1"+path)
		}
	}
	for _, route := range all {
		if !tried[shapeOf(route)] {
			t.Errorf("%s is not tried", route)
		}
	}
}

func TestEveryRouteAgainstEveryRole(t *testing.T) {
	withAndWithoutRecords(t, func(r *rig) {
		batch := r.as("erp").start(`{"process": "rows", "files": [{"name": "a.csv", "base64": "bgoxCg=="}]}`)
		r.work()
		r.erpIsDown.Store(true)
		r.smtp.Refuse(aiko, "550 5.1.1 no such user")
		var job string
		for range 4 { // for enough dead notices
			job = r.as("erp").start(`{"process": "order", "from": "aiko@example.com", "params": {"amount": 5}, "files": [{"name": "a", "base64": ""}]}`)
		}
		r.work()
		r.deliver()
		before := r.job(job)
		callers := []client{r.visitor(), r.signedIn(aiko), r.as("erp"), r.as("shop"), r.as("viewer"), r.as("operator"), r.as("hr"), r.admin()}
		lines := strings.Split(roleTable, "\n")[1:]
		for _, line := range lines[1:] {
			cells := strings.Fields(line)
			for i, caller := range callers {
				path := strings.NewReplacer("{$}", "", "{id}", before.ID, "{batch}", r.job(batch).ID, "{file}", before.Files[0].ID,
					"{action}", "cancel", "{name}", "order", "{notice}", r.deadNoticeTo(aiko)).Replace(cells[1])
				if got := caller.try(cells[0], path); fmt.Sprint(got.status) != cells[2+i] {
					r.Errorf("%s %s by %s: got %d, want %s", cells[0], cells[1], strings.Fields(lines[0])[i], got.status, cells[2+i])
				}
			}
		}
		if after := r.job(job); after.Version != before.Version {
			r.Errorf("the job was changed, and is %s", after.State)
		}
	})
}

func (r *rig) deadNoticeTo(address string) string {
	for _, n := range r.notices(true) {
		if n.To == address && n.Job != "" {
			return n.ID
		}
	}
	r.Fatal("no dead notice is left")
	return ""
}

// try sends what the route needs to get as far as the caller's role lets it.
func (c client) try(method, path string) answer {
	c.r.Helper()
	path, isAPI := strings.CutPrefix(path, "/api/v1")
	switch {
	case !isAPI && method == http.MethodPost:
		return c.post(path, "version", "1")
	case !isAPI:
		return c.get(path)
	case method == http.MethodGet:
		return c.get("/api/v1" + path)
	case path == "/jobs":
		return c.call(path, `{"process": "order", "params": {"amount": 5}}`)
	case strings.HasSuffix(path, "/reassign"):
		return c.call(path, `{"version": 1, "people": ["deputy@example.com"]}`)
	}
	return c.call(path, `{"version": 1}`)
}

// Whatever other processes do, someone who is limited to one must be shown exactly the same.
func TestALimitedCallerLearnsNothingOfOtherProcesses(t *testing.T) {
	withAndWithoutRecords(t, func(r *rig) {
		own := r.run("hire", "new colleague") // It waits for its child, which is of another process.
		r.deliver()
		r.must(r.Queue.Beat(r.Context(), "dispatch", "here", nil, nil))
		callers := map[string]client{"hana": r.signedIn(hana), "shop": r.as("shop")}
		times := regexp.MustCompile(`\d+ (s|min)\b|\d{4}-\d\d-\d\d \d\d:\d\d(:\d\d)?|timestamp_seconds.*`)
		look := func() map[string]string {
			seen := map[string]string{}
			for _, path := range []string{
				"/", "/jobs", own, "/jobs?process=order", "/jobs?state=failed", "/jobs?asked=boss", "/jobs?approver=boss", "/jobs.csv",
				"/jobs.csv?process=order", "/search?search=secret", "/search?search=aiko", "/mails", "/mails.csv", "/ignored", "/outbox",
				"/outbox?state=dead", "/report", "/metrics", "/many/cancel?all=yes",
				"/api/v1/jobs", "/api/v1/mails", "/api/v1/outbox", "/api/v1/outbox?state=dead", "/api/v1/processes",
			} {
				for name, caller := range callers {
					seen[name+" "+path] = times.ReplaceAllString(caller.get(path).body, "")
				}
			}
			return seen
		}
		before := look()
		for _, page := range []string{"/", "/jobs", own, "/report", "/metrics", "/api/v1/processes"} {
			callers["hana"].get(page).is(200).lacks("Purchase order", `"order"`, "closing", "erp", "windows")
		}
		callers["hana"].get("/jobs.csv?process=order").lacks("amount")
		callers["hana"].get("/jobs?process=order").lacks("Purchase order")

		other := r.busyOffice()["batch"]
		r.must(r.Queue.NoteMails(r.Context(), queue.Mail{ID: "1", From: aiko, Subject: "secret", Action: "queue", Job: r.job(other).ID}))
		r.smtp.Refuse(aiko, "550 5.1.1 no such user")
		r.run("pay", "secret")
		r.deliver()
		r.submit("ask", "secret")
		r.must(r.Queue.Pause(r.Context(), "ask", "test", true))
		if diff := cmp.Diff(before, look()); diff != "" {
			r.Error(diff)
		}

		const absent = "0123456789abcdef0123"
		id := r.job(other).ID
		for _, form := range []string{
			"/jobs/%s", "/api/v1/jobs/%s", "/search?search=%s", "/jobs/%.8s", "/search?search=%.8s", "/jobs/%s-2",
			"/jobs?parent=%s", "/jobs.csv?parent=%s", "/api/v1/jobs?parent=%s", "/many/cancel?all=yes&parent=%s",
		} {
			hidden, missing := callers["hana"].get(fmt.Sprintf(form, id)), callers["hana"].get(fmt.Sprintf(form, absent))
			if hidden.status != missing.status || strings.NewReplacer(id, absent, id[:8], absent[:8]).Replace(hidden.body) != missing.body {
				r.Errorf("%s tells a hidden job from none:\n%s", form, hidden.body)
			}
		}
	})
}
