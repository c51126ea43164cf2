package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/mailrun/mailrun/worker"
)

// patience is for each part of the work. Without it, a page that never comes is waited for until the step's timeout.
const patience = 45 * time.Second

// thrifty spares Chromium work that only a person would want: toolbars, history, and pages kept for the Back button.
var thrifty = []chromedp.ExecAllocatorOption{
	chromedp.Flag("kiosk", true),
	chromedp.Flag("incognito", true),
	chromedp.Flag("disable-features",
		"Translate,BackForwardCache,RenderDocument,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup"),
}

// reception is the site on which visitors are registered.
type reception struct {
	url, browser string
	flags        []chromedp.ExecAllocatorOption
}

// refusal is the site's reason for not taking the values.
type refusal string

func (r refusal) Error() string { return string(r) }

// register is the step as a Go function, which gives each job a browser of its own.
func (r reception) register(ctx context.Context, job worker.Job) (string, error) {
	tab, closeBrowser, err := r.startBrowser(ctx)
	if err != nil {
		return "", err
	}
	defer closeBrowser()
	text, err := r.enter(tab, job)
	if reason, refused := errors.AsType[refusal](err); refused {
		return "", worker.Reject(string(reason))
	}
	return text, err
}

// enter registers one visitor. The site cannot tell a repeat from a new visitor, so what an error means depends on
// whether the form had been sent.
func (r reception) enter(tab context.Context, job worker.Job) (string, error) {
	if err := r.open(tab, job); err != nil {
		return "", err
	}
	if err := fill(tab, job); err != nil {
		return "", err
	}
	return submit(tab, job)
}

// startBrowser starts one with an empty profile. chromedp turns background networking off, and turns the
// sandbox off only for root, as whom Chromium cannot start with it.
func (r reception) startBrowser(ctx context.Context) (tab context.Context, closeBrowser func(), err error) {
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], thrifty, r.flags)
	options = append(options, chromedp.WindowSize(800, 600), chromedp.Flag("disable-component-update", true))
	if r.browser != "" {
		options = append(options, chromedp.ExecPath(r.browser))
	}
	ctx, kill := chromedp.NewExecAllocator(ctx, options...)
	tab, closeTab := chromedp.NewContext(ctx)
	closeBrowser = func() {
		closeTab()
		kill()
	}
	if err := chromedp.Do(tab); err != nil {
		closeBrowser()
		return nil, nil, fmt.Errorf("starting the browser: %w; install Chromium, or name a browser with -browser", err)
	}
	return tab, closeBrowser, nil
}

// open asks for another try if the site is down, since nothing has been done yet.
func (r reception) open(tab context.Context, job worker.Job) error {
	ctx, cancel := context.WithTimeout(tab, patience)
	defer cancel()
	page, err := chromedp.Run(ctx, chromedp.NavigateResponse(r.url))
	switch {
	case err != nil:
		fmt.Fprintln(job.Log, "the form does not open:", err)
		return worker.ErrLater
	case page.Status >= http.StatusInternalServerError:
		fmt.Fprintln(job.Log, "the form answers with status", page.Status)
		return worker.ErrLater
	case page.Status >= http.StatusBadRequest:
		return fmt.Errorf("the form answers with status %v; check -form", page.Status)
	}
	return nil
}

// fillScript puts values in the fields of those ids, and returns what the browser finds wrong with them.
const fillScript = `values => {
	for (const [id, value] of Object.entries(values)) {
		const field = document.getElementById(id)
		if (!field) throw new Error("the form has no field " + id)
		field.value = value
		for (const name of ["input", "change"]) field.dispatchEvent(new Event(name, {bubbles: true}))
	}
	return [...document.querySelectorAll("input:invalid")].map(field => field.name + ": " + field.validationMessage).join("\n")
}`

// fill sets all the fields in one call, which is quicker than typing. As JSON, the requester's text stays text.
func fill(tab context.Context, job worker.Job) error {
	ctx, cancel := context.WithTimeout(tab, patience)
	defer cancel()
	values, _ := json.Marshal(map[string]string{ // Strings can always be encoded.
		"visitor": job.Params["visitor"], "company": job.Params["company"], "host": job.From, "date": job.Params["date"],
	})
	complaint, err := chromedp.Run(ctx, chromedp.Evaluate[string](fmt.Sprintf("(%s)(%s)", fillScript, values)))
	if err != nil {
		return fmt.Errorf("filling in the form, which was not sent: %w", err)
	}
	if complaint != "" { // The browser would never send it, and the click would wait in vain.
		return refusal(complaint)
	}
	return nil
}

// submit never asks for another try: once the button is pressed, only a person can tell what the site did.
func submit(tab context.Context, job worker.Job) (string, error) {
	ctx, cancel := context.WithTimeout(tab, patience)
	defer cancel()
	page, err := chromedp.RunResponse(ctx, chromedp.Evaluate[chromedp.Void](`document.getElementById("register").click()`))
	if err == nil && page.Status >= http.StatusInternalServerError {
		err = fmt.Errorf("status %v", page.Status)
	}
	var answer string
	if err == nil {
		answer, err = chromedp.Run(ctx, chromedp.Evaluate[string](`document.getElementById("answer").innerText`))
	}
	if err != nil {
		return "", fmt.Errorf("the form was sent, so look on the site before a retry: %w", err)
	}
	if page.Status >= http.StatusBadRequest {
		return "", refusal(answer)
	}
	if err := screenshot(ctx, filepath.Join(job.Output, "registration.png")); err != nil {
		fmt.Fprintln(job.Log, "no screenshot:", err) // the visitor is registered, so the job has not failed
	}
	return answer, nil
}

func screenshot(ctx context.Context, path string) error {
	png, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
	if err != nil {
		return err
	}
	return os.WriteFile(path, png, 0o600)
}
