package scaffold

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/emersion/go-message/mail"

	"github.com/mailrun/mailrun/dispatcher"
	"github.com/mailrun/mailrun/internal/testbed"
	"github.com/mailrun/mailrun/mailer"
	"github.com/mailrun/mailrun/worker"
)

// awkward is a name that every kind of file must quote.
const awkward = `ロボ 100% $HOME's [a]`

// needPowerShell skips even under MAILRUN_TEST_REAL, since Debian has no PowerShell.
func needPowerShell(t *testing.T) string {
	path, err := exec.LookPath("pwsh")
	if err != nil {
		t.Skip("pwsh is not installed")
	}
	return path
}

func eachStarter(t *testing.T, language string, test func(t *testing.T, dir string)) {
	t.Setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
	for lang, program := range map[string]string{"sh": "sh", "python": "python3", "go": "go", "powershell": ""} {
		t.Run(lang, func(t *testing.T) {
			if program == "" {
				needPowerShell(t)
			} else {
				testbed.Need(t, program)
			}
			dir := write(t, Options{Dir: filepath.Join(t.TempDir(), awkward), Lang: lang, Language: language}, tokyo(t)).Dir
			if lang == "go" {
				build := exec.Command("go", "build", "order.go")
				build.Dir = dir
				run(t, build)
			}
			test(t, dir)
		})
	}
}

func run(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return string(output)
}

func TestStartersAnswerMail(t *testing.T) {
	eachStarter(t, "ja", func(t *testing.T, dir string) {
		imap, smtp := testbed.IMAP(t), testbed.SMTP(t)
		config := pointAt(t, dir, testbed.Redis(t), imap, smtp)
		const item = `付箋 "大" $(echo no) %s \n`
		for from, body := range map[string]string{"aiko": "品名：" + item + "\r\n数量：３", "ken": "数量：101", "mia": "お願いします。"} {
			imap.Deliver(fmt.Appendf(nil, "Authentication-Results: mx.example.com; dmarc=pass header.from=example.com\r\n"+
				"From: %s@example.com\r\nSubject: テスト発注\r\n\r\n%s\r\n", from, body))
		}
		must(t, dispatcher.Run(t.Context(), dispatcher.Options{Config: config}))
		must(t, worker.Run(t.Context(), worker.Options{Config: config}))
		must(t, mailer.Run(t.Context(), mailer.Options{Config: config}))

		answers := lastAnswers(t, smtp)
		for to, wants := range map[string][]string{
			"aiko@example.com": {"completed", item + " を 3 点、発注しました。", "order.txt: 3 x " + item},
			"ken@example.com":  {"rejected", "数量は 1 から 100 の範囲でご指定ください。"},
			"mia@example.com":  {"completed", "コピー用紙 を 1 点"},
		} {
			for _, want := range wants {
				if !strings.Contains(answers[to], want) {
					t.Errorf("the answer to %s lacks %q:\n%s", to, want, answers[to])
				}
			}
		}
		if orders, _ := os.ReadDir(filepath.Join(dir, "orders")); len(orders) != 2 {
			t.Errorf("the orders are %v", orders)
		}
	})
}

// pointAt makes the edits that an operator would, for servers on loopback.
func pointAt(t *testing.T, dir string, redis *testbed.RedisServer, imap *testbed.IMAPServer, smtp *testbed.SMTPServer) string {
	config := filepath.Join(dir, settingsFile)
	text := strings.NewReplacer(
		"mail.example.com", "127.0.0.1", "redis://127.0.0.1:6379/0", redis.URL,
		"port = 993", fmt.Sprint("port = ", imap.Account.Port), "port = 587", fmt.Sprint("port = ", smtp.Account.Port),
	).Replace(read(t, config))
	must(t, os.WriteFile(config, regexp.MustCompile(`tls = ".*"`).ReplaceAll([]byte(text), []byte(`tls = "none"`)), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "password"), []byte(testbed.Password), 0o600))
	return config
}

// lastAnswers has each recipient's last notice: its event, its text and its files.
func lastAnswers(t *testing.T, smtp *testbed.SMTPServer) map[string]string {
	answers := map[string]string{}
	for _, sent := range smtp.Sent() {
		notice, err := mail.CreateReader(bytes.NewReader(sent.Raw))
		must(t, err)
		answer := notice.Header.Get("X-Mailrun-Event") + "\n"
		for part, err := notice.NextPart(); err == nil; part, err = notice.NextPart() {
			content, _ := io.ReadAll(part.Body)
			if file, attached := part.Header.(*mail.AttachmentHeader); attached {
				name, _ := file.Filename()
				answer += name + ": " + string(content)
			} else if strings.HasPrefix(part.Header.Get("Content-Type"), "text/plain") {
				answer += string(content)
			}
		}
		answers[sent.To[0]] = answer
	}
	return answers
}

func TestARepeatedStarterOrdersOnce(t *testing.T) {
	eachStarter(t, "en", func(t *testing.T, dir string) {
		args := load(t, dir).Processes[0].Command
		for _, try := range []struct {
			revision, orders int
			repeat           bool
		}{{0, 1, false}, {0, 1, true}, {1, 2, false}} {
			output := t.TempDir()
			job, _ := json.Marshal(worker.Job{
				ID: "j1", Step: "order", Revision: try.revision, From: "aiko@example.com", Params: map[string]string{"item": "pens", "quantity": "3"},
			})
			step := exec.Command(args[0], args[1:]...)
			step.Dir, step.Stdin = dir, bytes.NewReader(job)
			step.Env = append(step.Environ(), "MAILRUN_JOB=j1", "MAILRUN_STEP=order", fmt.Sprint("MAILRUN_REVISION=", try.revision),
				"MAILRUN_FROM=aiko@example.com", "MAILRUN_PARAM_ITEM=pens", "MAILRUN_PARAM_QUANTITY=3", "MAILRUN_OUTPUT="+output)
			said := run(t, step)
			orders, _ := os.ReadDir(filepath.Join(dir, "orders"))
			if len(orders) != try.orders || strings.Contains(said, "earlier attempt") != try.repeat ||
				!strings.Contains(said, "Ordered 3 x pens.") || !strings.HasPrefix(read(t, output, "order.txt"), "3 x pens") {
				t.Errorf("%+v: the orders are %v, and it said: %s", try, orders, said)
			}
		}
	})
}
