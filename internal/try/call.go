package try

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mailrun/mailrun/internal/console"
)

// call is a command that a scenario ran, or a request that it made of the API.
type call struct {
	what, output string
	// status is the exit code, or the HTTP status.
	status    int
	succeeded bool
}

// runCommand runs mailrun as an operator would, in the scenario's folder and on the trial's settings.
func (t *trial) runCommand(ctx context.Context, written []string) (*call, error) {
	id := "none"
	if j := t.chosen("", ""); j != nil {
		id = j.ID
	}
	placeholders := strings.NewReplacer("{job}", id, "{temp}", t.Dir)
	var args []string
	for _, arg := range written {
		args = append(args, placeholders.Replace(arg))
	}
	command := exec.CommandContext(ctx, t.options.Program, args...)
	command.Dir = filepath.Dir(t.scenario.path)
	command.Env = t.Settings.Environment()
	output, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return nil, err
	}
	return &call{"$ mailrun " + strings.Join(args, " "), string(output), command.ProcessState.ExitCode(), err == nil}, nil
}

// callAPI posts a turn's text as a new job, to a console that is up for that one request.
func (t *trial) callAPI(ctx context.Context, turn *turn) (c *call, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return console.Serve(ctx, listener, console.Options{Settings: t.Settings}) })
	group.Go(func() (err error) {
		defer stop()
		c, err = t.post(ctx, "http://"+listener.Addr().String(), turn)
		return err
	})
	err = group.Wait()
	return c, err
}

func (t *trial) post(ctx context.Context, server string, turn *turn) (*call, error) {
	const path = "/api/v1/jobs"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, server+path, strings.NewReader(turn.Text))
	if err != nil {
		return nil, err
	}
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+t.Tokens[turn.API])
	request.Header.Set("Content-Type", "application/json")
	for name, text := range turn.Headers {
		request.Header.Set(name, text)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return &call{
		what: fmt.Sprintf("%s: POST %s %s", turn.API, path, strings.TrimSpace(turn.Text)), output: response.Status + "\n" + string(body),
		status: response.StatusCode, succeeded: response.StatusCode < http.StatusBadRequest,
	}, err
}
