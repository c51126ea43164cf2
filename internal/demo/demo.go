// Package demo is a small office that needs nothing installed: embedded servers, two processes and a few people.
//
// Nothing is staged. The people's mail goes over SMTP into the robot's IMAP inbox, the real stages deal with it,
// and what is shown is read back from the mail server.
package demo

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"text/template"

	"golang.org/x/sync/errgroup"

	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/service"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/mailer"
	"github.com/mailrun/mailrun/worker"
)

//go:embed files
var files embed.FS

// office is the demo while it runs. Its folder holds the settings and the ledger.
type office struct {
	engine.Engine
	servers *embedded.Servers
	dir     string
	ledger  *ledger
	post    *post
}

// Run plays the sample mails through the stages, and writes the conversation to out.
func Run(ctx context.Context, out io.Writer) error {
	o, err := open(ctx)
	if err != nil {
		return err
	}
	defer o.close()
	fmt.Fprint(out, "mailrun demo: the real stages, on embedded IMAP, SMTP and Redis servers. Their data is in memory only.\n"+
		"The robot's mails are shortened here.\n")
	if err := o.tell(ctx, out); err != nil {
		return err
	}
	fmt.Fprint(out, "\nTo try it yourself in a browser: mailrun demo --serve\nTo set up a real mailbox:        mailrun init\n")
	return nil
}

func open(ctx context.Context) (_ *office, err error) {
	o := &office{}
	defer func() {
		if err != nil {
			o.close()
		}
	}()
	if o.dir, err = os.MkdirTemp("", "mailrun-demo-"); err != nil {
		return nil, fmt.Errorf("the demo needs a temporary folder: %w", err)
	}
	if o.servers, err = embedded.Start(); err != nil {
		return nil, err
	}
	o.ledger, o.post = &ledger{dir: o.dir}, &post{servers: o.servers}
	if o.Settings, err = o.writeSettings(); err != nil {
		return nil, err
	}
	o.Queue, err = service.Connect(ctx, o.Settings)
	return o, err
}

func (o *office) writeSettings() (*settings.Settings, error) {
	form, err := template.ParseFS(files, "files/mailrun.toml")
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	path, s := filepath.Join(o.dir, "mailrun.toml"), o.servers
	err = form.Execute(&text, map[string]string{"Robot": s.Username, "Redis": s.RedisAddr, "IMAPPort": port(s.IMAPAddr), "SMTPPort": port(s.SMTPAddr)})
	err = errors.Join(err, os.WriteFile(path, text.Bytes(), 0o600), os.WriteFile(filepath.Join(o.dir, "password"), []byte(s.Password), 0o600))
	if err != nil {
		return nil, err
	}
	return settings.Load(path)
}

func port(address string) string {
	_, port, _ := net.SplitHostPort(address) // it is a listener's own
	return port
}

func (o *office) close() {
	if o.Queue != nil {
		_ = o.Queue.Close()
	}
	if o.servers != nil {
		o.servers.Close()
	}
	_ = os.RemoveAll(o.dir)
}

func (o *office) stages(follow bool) []func(context.Context) error {
	config := o.Settings.Path
	steps := map[string]worker.Step{"report": report, "book": o.ledger.bookExpense, "mileage": o.ledger.bookMileage}
	return []func(context.Context) error{
		func(ctx context.Context) error {
			return dispatcher.Run(ctx, dispatcher.Options{Config: config, Follow: follow})
		},
		func(ctx context.Context) error {
			return worker.Run(ctx, worker.Options{Config: config, Follow: follow, Steps: steps})
		},
		func(ctx context.Context) error {
			return mailer.Run(ctx, mailer.Options{Config: config, Follow: follow})
		},
	}
}

// tick runs each stage once, as a timer would.
func (o *office) tick(ctx context.Context) error {
	for _, stage := range o.stages(false) {
		if err := stage(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// follow keeps the stages up, and the console beside them, until ctx ends.
func (o *office) follow(ctx context.Context, console func(context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, run := range append(o.stages(true), console) {
		group.Go(func() error { return run(ctx) })
	}
	return group.Wait()
}
