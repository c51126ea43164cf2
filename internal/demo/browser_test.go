package demo

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/internal/testbed/browser"
)

// newcomer is a person at the demo's console.
type newcomer struct {
	served
	*browser.Tab
}

func TestInABrowser(t *testing.T) {
	testbed.Need(t, "chromium")
	s := serve(t)
	n := newcomer{s, browser.Start(t, s.url)}
	n.signIn()
	n.lookAround()
	n.retry()
	n.approve()
	n.cancel()
	n.Press("Sign out")
	n.lookAsAManager()
}

// awaits reloads until the page has that text, as a person would while the robot works.
func (n newcomer) awaits(text string) {
	n.Helper()
	testbed.Await(n.T, text, func() bool {
		n.Do(chromedp.Reload())
		return strings.Contains(n.Ask("document.body.innerText"), text)
	})
}

func (n newcomer) signIn() {
	n.Open("/jobs")
	n.Type("token", "a guess")
	n.Type("name", "Sato")
	n.Press("Sign in")
	n.Sees("not this console's token")
	n.Type("token", n.token)
	n.Press("Sign in")
	if font := n.Ask("getComputedStyle(document.body).fontFamily"); !strings.Contains(font, "Meiryo") {
		n.Errorf("the style sheet was not applied: the font is %q", font)
	}
}

func (n newcomer) lookAround() {
	n.Press("Mileage for April")
	n.Sees("is not a number")
	n.Press("Received mail")
	n.Sees(stranger)
	n.Photograph("demo-mails")
	n.Press("Report")
	n.Sees("hours saved")
	n.Press("Overview")
	n.Sees("Failed jobs of Expense report: 1")
	n.Photograph("demo-overview")
}

func (n newcomer) retry() {
	n.Press("Show")
	n.Press("大阪出張")
	n.Sees("the ledger is locked")
	n.Photograph("console") // the manual's picture
	n.Press("Retry step Booking")
	n.Sees("console (Sato)")
	n.Sees("Completed at")
}

func (n newcomer) approve() {
	n.Press("Mail the robot")
	n.Photograph("demo-write")
	n.Press("Send")
	n.awaits("Reply “approve”")
	n.Press("Reply “approve”")
	n.Press("See its job")
	n.Sees("approved by")
	n.Sees("Completed at")
}

func (n newcomer) cancel() {
	n.Press("Jobs")
	n.Press("autumn conference")
	n.Press("Cancel…")
	n.Press("Cancel the job")
	n.awaits("cancelled to " + emma)
}

// lookAsAManager signs in at the embedded issuer, as someone who may only read one process.
func (n newcomer) lookAsAManager() {
	n.Open("/jobs")
	n.Press("Use your work account")
	n.Photograph("demo-issuer")
	n.Press(mori)
	n.Sees("大阪出張")
	if text := n.Ask("document.body.innerText"); strings.Contains(text, "Mileage") || strings.Contains(text, "Mail the robot") {
		n.Errorf("a manager sees:\n%s", text)
	}
}
