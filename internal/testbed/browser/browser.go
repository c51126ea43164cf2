// Package browser drives Chromium through a console on loopback, as a person would.
package browser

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

// A Tab is one tab of a browser of its own.
type Tab struct {
	// Site is put before each path that is opened.
	Site string

	t   testing.TB
	ctx context.Context
}

// Start skips the test if there is no Chromium. The browser can reach nothing but 127.0.0.1.
func Start(t testing.TB, site string) *Tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], // these turn background networking off
		chromedp.ExecPath(testbed.Need(t, "chromium")),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("accept-lang", "en"),
	)
	ctx, giveUp := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(giveUp)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(quit)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	tab := &Tab{Site: site, t: t, ctx: ctx}
	tab.Resize(1200)
	return tab
}

// Do runs chromedp's own actions.
func (b *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// Follow does something that leads to another page, and waits for that page.
func (b *Tab) Follow(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.ctx, action); err != nil {
		b.t.Fatal(err)
	}
}

// Resize sets the window's width, in CSS pixels.
func (b *Tab) Resize(width int64) {
	b.t.Helper()
	b.Do(chromedp.EmulateViewport(width, 760))
}

// Open goes to a path of the site.
func (b *Tab) Open(path string) {
	b.t.Helper()
	b.Do(chromedp.Navigate(b.Site + path))
}

// Press clicks the first link or button that has that text, and waits for the page that it leads to.
func (b *Tab) Press(text string) {
	b.t.Helper()
	b.Sees(text)
	b.Follow(chromedp.Click(`((//a | //button)[contains(., '` + text + `')][not(ancestor::details[not(@open)])])[1]`))
}

// Type types into the box of that name.
func (b *Tab) Type(name, text string) {
	b.t.Helper()
	b.Do(chromedp.SendKeys(`[name="`+name+`"]`, text))
}

// Ask returns the text that a JavaScript expression gives.
func (b *Tab) Ask(expression string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](expression))
	if err != nil {
		b.t.Fatal(err)
	}
	return text
}

// Sees waits until the page has that text. It does not reload the page.
func (b *Tab) Sees(want string) {
	b.t.Helper()
	for began := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		text := b.Ask("document.body.innerText")
		if strings.Contains(text, want) {
			return
		}
		if time.Since(began) > 30*time.Second {
			b.t.Fatalf("%q is not on the page:\n%s", want, text)
		}
	}
}

// Photograph saves the whole page as NAME.png in the folder $MAILRUN_SCREENSHOTS, if that is set.
func (b *Tab) Photograph(name string) {
	b.t.Helper()
	dir := os.Getenv("MAILRUN_SCREENSHOTS")
	if dir == "" {
		return
	}
	image, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name+".png"), image, 0o600)
	}
	if err != nil {
		b.t.Fatal(err)
	}
}
