package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/mailrun/mailrun/worker"
)

// patience is for each part of the work. Without it, a field that has been renamed is waited for until the step's timeout.
const patience = 45 * time.Second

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
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], r.flags)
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

func fill(tab context.Context, job worker.Job) error {
	ctx, cancel := context.WithTimeout(tab, patience)
	defer cancel()
	err := chromedp.Do(ctx,
		paste("visitor", job.Params["visitor"]),
		paste("company", job.Params["company"]),
		paste("host", job.From),
		chromedp.SetValue(chromedp.ID("date"), job.Params["date"]), // typing a date depends on the browser's locale
	)
	var complaint string
	if err == nil { // a form that the browser finds wrong is never sent, and the click would wait in vain
		complaint, err = chromedp.Run(ctx, chromedp.Evaluate[string](
			`[...document.querySelectorAll("input:invalid")].map(field => field.name + ": " + field.validationMessage).join("\n")`))
	}
	if err != nil {
		return fmt.Errorf("filling in the form, which was not sent: %w", err)
	}
	if complaint != "" {
		return refusal(complaint)
	}
	return nil
}

// paste keeps the requester's text as text. Typed as keys, a tab in it would move on to the next field.
func paste(field chromedp.ID, text string) chromedp.Action[chromedp.Void] {
	return chromedp.Steps(chromedp.Focus(field), chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		_, err := cdp.Call(ctx, t, input.InsertText, input.InsertTextParams{Text: text})
		return err
	}))
}

// submit never asks for another try: once the button is pressed, only a person can tell what the site did.
func submit(tab context.Context, job worker.Job) (string, error) {
	ctx, cancel := context.WithTimeout(tab, patience)
	defer cancel()
	page, err := chromedp.RunResponse(ctx, chromedp.Click(chromedp.ID("register")))
	if err == nil && page.Status >= http.StatusInternalServerError {
		err = fmt.Errorf("status %v", page.Status)
	}
	var answer string
	if err == nil {
		answer, err = chromedp.Run(ctx, chromedp.Text(chromedp.ID("answer")))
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
	png, err := chromedp.Run(ctx, chromedp.FullScreenshot(100))
	if err != nil {
		return err
	}
	return os.WriteFile(path, png, 0o600)
}
