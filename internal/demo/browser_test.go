package demo

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/mailrun/mailrun/internal/testbed"
)

// browser is a person at the demo's console. With MAILRUN_SCREENSHOTS=DIR it saves what they see.
type browser struct {
	served
	ctx context.Context
}

func browse(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], // these turn background networking off
		chromedp.ExecPath(testbed.Need(t, "chromium")),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	s := serve(t)
	ctx, giveUp := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(giveUp)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(quit)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	b := browser{s, ctx}
	b.act(chromedp.EmulateViewport(1200, 760))
	return b
}

func (b browser) act(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.Fatal(err)
	}
}

func (b browser) open(path string) { b.Helper(); b.act(chromedp.Navigate(b.url + path)) }

// press clicks the link or button with that text, and waits for the page that it leads to.
func (b browser) press(text string) {
	b.Helper()
	target := `(//a | //button)[contains(., '` + text + `')][not(ancestor::details[not(@open)])]`
	if _, err := chromedp.RunResponse(b.ctx, chromedp.Click("("+target+")[1]")); err != nil {
		b.Fatalf("pressing %q: %v", text, err)
	}
}

// text is the page's, or an error's: a busy job's page may be refreshing itself just then.
func (b browser) text() string {
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	if err != nil {
		return err.Error()
	}
	return text
}

// sees reloads until the page has that text, as a person would while the robot works.
func (b browser) sees(want, screenshot string) {
	b.Helper()
	for began := time.Now(); !strings.Contains(b.text(), want); _ = chromedp.Do(b.ctx, chromedp.Reload()) {
		if time.Since(began) > 30*time.Second {
			b.Fatalf("%q is not on the page:\n%s", want, b.text())
		}
	}
	if dir := os.Getenv("MAILRUN_SCREENSHOTS"); dir != "" && screenshot != "" {
		image, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, screenshot+".png"), image, 0o600)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func TestInABrowser(t *testing.T) {
	b := browse(t)
	b.signIn()
	b.lookAround()
	b.retry()
	b.approve()
	b.cancel()
	b.press("Sign out")
	b.open("/jobs")
	b.sees("Sign in", "")
}

func (b browser) signIn() {
	b.open("/jobs")
	b.act(chromedp.SendKeys("[name=token]", "a guess"), chromedp.SendKeys("[name=name]", "Sato"))
	b.press("Sign in")
	b.sees("not this console's token", "signin")
	b.act(chromedp.SendKeys("[name=token]", b.token))
	b.press("Sign in")
	b.sees("【経費精算】4月分 事務用品", "jobs")
	if font, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("getComputedStyle(document.body).fontFamily")); !strings.Contains(font, "Meiryo") {
		b.Errorf("the style sheet was not applied: the font is %q", font)
	}
}

func (b browser) lookAround() {
	b.press("Mileage for April")
	b.sees("is not a number", "batch")
	b.press("Ignored mail")
	b.sees(stranger, "ignored")
	b.press("Outbox")
	b.sees("No unsent notice", "outbox")
	b.press("Overview")
	b.sees("Failed jobs of expense: 1", "overview")
}

func (b browser) retry() {
	b.press("Show")
	b.press("大阪出張")
	b.sees("the ledger is locked", "job")
	b.press("Retry step book")
	b.sees("console (Sato)", "")
	b.sees("Booked as entry 6", "")
	b.press("Overview")
	b.sees("Nothing needs a person", "")
}

func (b browser) approve() {
	b.press("Mail the robot")
	b.sees("Write to robot@example.com", "write")
	b.press("Send")
	b.sees("Reply as mori@example.com", "approval")
	b.press("Reply “approve”")
	b.sees("Booked as entry 7", "approved")
	b.press("See its job")
	b.sees("approved by mori@example.com", "completed")
}

func (b browser) cancel() {
	b.press("Jobs")
	b.press("autumn conference")
	b.act(chromedp.Click(`//summary[contains(., 'Cancel')]`))
	b.sees("Nothing is rolled back", "cancel")
	b.press("Cancel the job")
	b.sees("sent cancelled to kenji@example.com", "")
}
