package console

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/testbed/browser"
)

// busyOffice leaves jobs in most states, and returns some by name.
func (r *rig) busyOffice() map[string]string {
	jobs := map[string]string{
		"completed": r.submit("order", "【購買申請】大阪支店のノート PC\namount: 248000\nnumber: PO-1041", file("見積書.pdf", "%PDF")),
		"waiting":   r.submit("order", "Order: chairs for the Berlin office\namount: a lot\nnumber: PO-1042"),
		"rejected":  r.submit("order", "Order: "+strings.Repeat("unbroken", 30)+"\namount: about ten"),
		"queued":    r.submit("badge", "Visitor's badge"),
	}
	r.reply(jobs["waiting"], aiko, "amount: 598000")
	r.work()
	r.reply(jobs["completed"], boss, "質問: 何台分ですか。")
	r.reply(jobs["completed"], aiko, "2 台分です。")
	r.reply(jobs["completed"], boss, "確認しました。承認します。")
	r.work()
	r.erpIsDown.Store(true)
	jobs["failed"] = r.submit("order", "Order: toner\namount: 800")
	jobs["batch"] = r.submit("rows", "Invoices for December", file("invoices.csv", "n\n11\n12\n13\nmany\n"))
	r.work()
	r.deliver()
	r.smtp.Refuse(boss, "550 5.2.2 The mailbox of boss@example.com is full")
	jobs["unasked"] = r.run("ask", "休暇申請")
	r.add(queue.Entry{Ignored: &queue.Ignored{From: "x@other.example", Subject: "A secret offer", Reason: "the sender is not allowed"}})
	r.must(r.Queue.NoteMails(r.Context(),
		queue.Mail{ID: "a", From: "x@other.example", Subject: "A secret offer", Action: "ignore", Reason: "the sender is not allowed"},
		queue.Mail{ID: "b", From: aiko, Name: "佐藤 愛子", Subject: "大阪の件", Action: "reject", Reason: "The subject names no process."}))
	r.deliver()
	return jobs
}

// browse signs in at the issuer, on the way to a page.
func (r *rig) browse(path string) *browser.Tab {
	tab := browser.Start(r.TB, r.url)
	tab.Open(path)
	tab.Photograph("signin")
	tab.Press("Use your work account")
	tab.Press(olga)
	tab.Sees("Signed in as " + olga)
	return tab
}

// offScreen lists the links, buttons and boxes that cannot be reached without scrolling sideways, or that have no name.
const offScreen = `[...document.querySelectorAll("a, button, input:not([type=hidden]), select, summary, h1, td")].filter((e) => {
	const box = e.getBoundingClientRect();
	const isNameless = e.matches("input, select") && !e.labels.length && !e.ariaLabel;
	return e.checkVisibility() && (box.left < 0 || box.right > innerWidth || isNameless);
}).map((e) => e.outerHTML).join("\n") + (document.documentElement.scrollWidth > innerWidth ? "the page scrolls sideways" : "")`

// lookAt opens each page in both languages, wide and on a phone.
func (r *rig) lookAt(tab *browser.Tab, prefix string, pages map[string]string) {
	for _, language := range [][2]string{{"en", "日本語"}, {"ja", "English"}} {
		for name, path := range pages {
			tab.Open(path)
			for _, width := range []int64{390, 1200} {
				tab.Resize(width)
				if found := tab.Ask(offScreen); found != "" {
					r.Errorf("%s in %s at %d px:\n%s", name, language[0], width, found)
				}
				tab.Photograph(fmt.Sprintf("%s-%s-%s-%d", prefix, name, language[0], width))
			}
			if text := tab.Ask("document.documentElement.lang + document.body.innerText"); !strings.HasPrefix(text, language[0]) || strings.Contains(text, "%!") {
				r.Errorf("%s in %s:\n%s", name, language[0], text)
			}
		}
		tab.Press(language[1])
	}
}

func listPages() map[string]string {
	return map[string]string{
		"overview": "/", "jobs": "/jobs", "search": "/search?search=大阪", "mails": "/mails", "ignored": "/ignored",
		"outbox": "/outbox", "report": "/report", "missing": "/nothing",
	}
}

func TestEveryPageFitsInChromium(t *testing.T) {
	r := started(t, withRecords)
	tab := r.browse("/")
	r.lookAt(tab, "empty", listPages())
	pages := r.busyOffice()
	pages["edit"] = pages["waiting"] + "/edit"
	pages["reassign"] = pages["waiting"] + "/reassign"
	pages["rewind"] = pages["failed"] + "/rewind"
	pages["skip"] = pages["batch"] + "/skip"
	pages["many"] = "/many/retry?all=yes&state=failed"
	for name, path := range listPages() {
		pages[name] = path
	}
	r.lookAt(tab, "busy", pages)
}

// tabTo presses Tab until the control with that text has the focus.
func (r *rig) tabTo(tab *browser.Tab, text string) {
	r.Helper()
	for range 60 {
		tab.Do(chromedp.KeyEvent(kb.Tab))
		if tab.Ask(`document.activeElement.matches("a, button") ? document.activeElement.innerText : ""`) == text {
			return
		}
	}
	r.Fatalf("the keyboard does not reach %q", text)
}

func TestAnOperatorInChromium(t *testing.T) {
	r := started(t)
	r.erpIsDown.Store(true)
	var job string
	for i := range 20 {
		job = r.submit("order", fmt.Sprint("toner\namount: ", 100+i))
	}
	r.healthy()
	r.erpIsDown.Store(false)

	tab := r.browse("/")
	tab.Press("Show") // Twenty failed jobs take three clicks.
	tab.Press("Retry all")
	tab.Sees("stopped: 20.")
	tab.Press("Retry jobs")
	tab.Sees("Retried: 20.")

	tab.Open(job) // The page follows the job, and leaves the search box alone.
	tab.Sees("Waiting for its turn")
	tab.Type("search", "half a wor")
	r.work()
	tab.Sees("Completed at")
	if typed := tab.Ask(`document.activeElement.value`); typed != "half a wor" {
		t.Errorf("the search box has %q", typed)
	}

	job = r.run("ask", "leave") // All by keyboard.
	tab.Open(job)
	r.tabTo(tab, "Ask someone else…")
	tab.Follow(chromedp.KeyEvent(kb.Enter))
	tab.Type("people", "deputy@example.com")
	tab.Follow(chromedp.KeyEvent(kb.Enter))
	tab.Sees("The job was reassigned.")

	tab.Open("/jobs?process=ask")
	tab.Do(chromedp.Click(`[name="job"]`))
	tab.Press("Cancel selected")
	tab.Press("Cancel jobs")
	r.wantState(job, queue.Cancelled)

	tab.Press("Sign out")
	tab.Open(job)
	tab.Sees("Use your work account")
}
