// Package demo is a small office that needs nothing installed: embedded servers, two processes and a few people.
//
// Nothing is staged. The people's mail goes over SMTP into the robot's IMAP inbox, the real stages deal with it,
// and what is shown is read back from the mail server.
package demo

import (
	"context"
	"embed"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/mailrun/mailrun/internal/demo/sandbox"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/worker"
)

//go:embed files
var files embed.FS

// office is the demo while it runs. Its folder holds the settings and the ledger.
type office struct {
	*sandbox.Sandbox
	dir    string
	ledger *ledger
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

func open(ctx context.Context) (*office, error) {
	dir, err := os.MkdirTemp("", "mailrun-demo-")
	if err != nil {
		return nil, fmt.Errorf("the demo needs a temporary folder: %w", err)
	}
	o := &office{dir: dir, ledger: &ledger{dir: dir}}
	s, err := o.writeSettings()
	if err == nil {
		o.Sandbox, err = sandbox.Open(ctx, sandbox.Options{Settings: s, Functions: map[string]worker.Step{
			"report": o.report, "book": o.bookExpense, "mileage": o.bookMileage,
		}})
	}
	if err != nil {
		o.close()
		return nil, err
	}
	return o, nil
}

func (o *office) writeSettings() (*settings.Settings, error) {
	for _, name := range []string{"mailrun.toml", "people.csv"} {
		data, _ := files.ReadFile("files/" + name) // it is embedded
		if err := os.WriteFile(filepath.Join(o.dir, name), data, 0o600); err != nil {
			return nil, err
		}
	}
	return settings.Load(filepath.Join(o.dir, "mailrun.toml"))
}

// language is the one in which a step answers a job's requester.
func (o *office) language(job worker.Job) string {
	_, language := o.Settings.Reader(job.From, nil)
	return language
}

func (o *office) close() {
	if o.Sandbox != nil {
		o.Close()
	}
	_ = os.RemoveAll(o.dir)
}
