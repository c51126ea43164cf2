package demo

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/demo/sandbox"
	"github.com/mailrun/mailrun/worker"
)

func TestRunTellsWhatHappenedAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP", "HOME", "PATH"} {
		t.Setenv(name, dir)
	}
	t.Chdir(dir)
	var out bytes.Buffer
	if err := Run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	rest := out.String()
	for _, want := range []string{
		"in memory only",
		"robot -> tom    [approval]", "Approval by Tom Baker", "[question]", "[answer]", "Looks good, approved.", "[completed]", "No receipt is attached for: Taxi", "report.txt",
		"robot -> mori   [approval]", "質問", "[question]", "[answer]", "確認しました。承認します。", "伝票番号 2",
		"[rejected]", "合計は 12800 円", "伝票番号 3",
		"[approval]", "the ledger is locked", "queued again at step book", "伝票番号 4",
		"mailrun_status", "42,completed", "about ten,rejected", "118,completed",
		"6  mileage",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", want, &out)
		}
	}
	if n := strings.Count(out.String(), "[approval]"); n != 3 {
		t.Errorf("approvers were asked %d times about three requests", n)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestReportRejectsWhatItCannotAddUp(t *testing.T) {
	const header = "date,item,amount\n"
	for sheet, want := range map[string]string{
		header + "2026-04-01,Pen,99\n":                       "add up to 99",
		header + "2026-04-01,Pen,lots\n":                     "Row 2",
		header + "2026-04-01,Pen,900\n2026-04-01,Pen,-800\n": "Row 3: the amount must be",
		"when,what\n1,2\n":                                   "amount",
	} {
		job := worker.Job{Input: t.TempDir(), Output: t.TempDir(), Params: map[string]string{"amount": "100"}}
		if err := os.WriteFile(filepath.Join(job.Input, "lines.csv"), []byte(sheet), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := report(t.Context(), job, "en"); err == nil || err != worker.Reject(err.Error()) || !strings.Contains(err.Error(), want) { //nolint:errorlint // a rejection has no other mark
			t.Errorf("%q: got %v, want a rejection with %q", sheet, err, want)
		}
	}
}

// served is `demo --serve`, known only by what it printed.
type served struct {
	*testing.T
	url, token, config string
}

func serve(t *testing.T) served {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	printed, out := io.Pipe()
	ended := make(chan error, 1)
	go func() { ended <- Serve(ctx, out, listener); out.Close() }()
	text := ""
	for lines := bufio.NewScanner(printed); !strings.Contains(text, "--config") && lines.Scan(); {
		text += lines.Text() + "\n"
	}
	found := regexp.MustCompile(`(?s)(http://\S+)/mail\nToken +(\S+).*--config (.+) status`).FindStringSubmatch(text)
	t.Cleanup(func() {
		stop()
		if err := <-ended; err != nil {
			t.Error(err)
		}
		if found != nil {
			if _, err := os.Stat(filepath.Dir(found[3])); err == nil {
				t.Error("the demo's folder was left behind")
			}
		}
	})
	if found == nil {
		t.Fatalf("no way in was printed:\n%s", text)
	}
	return served{t, found[1], found[2], found[3]}
}

type answer struct {
	status           int
	path, kind, text string
}

func (s served) do(method, path, contentType string, body io.Reader) answer {
	s.Helper()
	request, _ := http.NewRequestWithContext(s.Context(), method, s.url+path, body)
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Request.URL.Path, response.Header.Get("Content-Type"), string(text)}
}

// submit posts the form of a mail, and returns the status and the path of the page that it leads to.
func (s served) submit(path string, fields map[string]string, uploads ...sandbox.File) (int, string) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for name, value := range fields {
		_ = form.WriteField(name, value)
	}
	for _, upload := range uploads {
		part, _ := form.CreateFormFile("file", upload.Name)
		_, _ = part.Write(upload.Data)
	}
	form.Close()
	got := s.do(http.MethodPost, path, form.FormDataContentType(), &body)
	return got.status, got.path
}

func TestMailPageSendsOwnFiles(t *testing.T) {
	s := serve(t)
	lines := sandbox.File{Name: "明細.csv", Data: []byte("date,item,amount\n2026-04-01,<b>Pen</b>,120\n")}
	_, path := s.submit("/mail", map[string]string{"from": sam, "subject": "経費精算 <i>", "text": "amount: 120"}, lines)
	var page string
	for range 20 { // each try waits for the robot's answer to "help"
		if page = s.do(http.MethodGet, path, "", nil).text; strings.Contains(page, "Booked as entry 7") {
			break
		}
		s.submit("/mail", map[string]string{"from": aiko, "subject": "help"})
	}
	if !strings.Contains(page, "attached for: &lt;b&gt;Pen") || !strings.Contains(page, "経費精算 &lt;i&gt;") {
		t.Fatalf("the answer is missing, or is not text:\n%s", page)
	}
	if got := s.do(http.MethodGet, path+"/files/"+lines.Name, "", nil); got.text != string(lines.Data) || got.kind != "application/octet-stream" {
		t.Errorf("downloaded %+v", got)
	}
}

func TestADoubleClickSendsOneMail(t *testing.T) {
	s := serve(t)
	form := map[string]string{"id": sandbox.NewMessageID(), "from": sam, "subject": "help"}
	_, first := s.submit("/mail", form)
	if _, second := s.submit("/mail", form); first != second || first == "/mail" {
		t.Errorf("the clicks led to %s and %s", first, second)
	}
}

func TestATooLargeUploadKeepsWhatWasTyped(t *testing.T) {
	s := serve(t)
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_ = form.WriteField("from", sam)
	_ = form.WriteField("text", "my own words")
	part, _ := form.CreateFormFile("file", "scan.pdf")
	_, _ = part.Write(make([]byte, 11<<20))
	form.Close()
	got := s.do(http.MethodPost, "/mail", form.FormDataContentType(), &body)
	if got.status != http.StatusBadRequest || !strings.Contains(got.text, "up to 10 MB") || !strings.Contains(got.text, "my own words") {
		t.Errorf("got %d:\n%s", got.status, got.text)
	}
}

func TestMailPageRefusals(t *testing.T) {
	s := serve(t)
	for path, want := range map[string]int{"/mail": 400, "/mail/0": 400, "/mail/999": 404, "/mail/-1": 404} {
		if status, _ := s.submit(path, map[string]string{"from": "nobody"}); status != want {
			t.Errorf("%s: got %d, want %d", path, status, want)
		}
	}
	s.token = "wrong"
	if status, _ := s.submit("/mail", map[string]string{"from": aiko, "subject": "help"}); status != http.StatusUnauthorized {
		t.Errorf("without the token: %d", status)
	}
}
