//go:build unix

package program

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/japanese"
)

const ready = `echo '{"ready": true}'; `

func startSession(t *testing.T, c Command) *Session {
	t.Helper()
	s, failure := StartSession(t.Context(), c)
	if s == nil {
		t.Fatalf("no session: %+v", failure)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func TestASessionTakesJobAfterJob(t *testing.T) {
	s := startSession(t, shell(`printf '\357\273\277{"ready": true}\r\n'
while read -r line; do
	n=$((n+1)); echo "log $n" >&2; printf '%s\n' "$line"; `+ready+`
	printf '{"id": "j%d", "exit": %d, "text": "did %d"}\r\n' $n $((n/3*65)) $n
done; echo signed out`))
	for n, exit := range []int{0, 0, 65} {
		id := fmt.Sprint("j", n+1)
		got := s.Ask(t.Context(), id, fmt.Appendf(nil, `{"id":%q,"text":"あ𠮷","step":"s"}`, id))
		if got.Exit != exit || got.Stdout != fmt.Sprint("did ", n+1) || (got.Err == nil) != (exit == 0) || !s.Usable() {
			t.Errorf("%s: got %+v", id, got)
		}
		if !strings.Contains(got.Stderr, fmt.Sprint("log ", n+1)) || !strings.Contains(got.Stderr, `"\u3042\ud842\udfb7"`) {
			t.Errorf("%s: the log is %q", id, got.Stderr)
		}
	}
	if got := s.Close(); got.Err != nil || got.Stderr != "signed out\n" {
		t.Errorf("on closing: %+v", got)
	}
}

func TestASessionThatBreaksOffCompletesNothing(t *testing.T) {
	for script, want := range map[string]string{
		`echo '{"id": "other", "exit": 0}'; sleep 100`:        `answered for "other"`,
		`echo '{"id": "j", "exit": "0"}'; sleep 100`:          `"exit", as a whole number`,
		`echo '{"id": "j", "exit": null}'; sleep 100`:         `"exit", as a whole number`,
		`echo '{"id": "j", "text": "done"}'; sleep 100`:       `"exit", as a whole number`,
		`echo '{"exit": 0}'; sleep 100`:                       `the job's "id"`,
		`echo '{"id": "j", "exit": 0, "text": 7}'; sleep 100`: "must be a string",
		`cat /dev/zero`:                  "without a line break",
		`exit 0`:                         "without an answer: exit status 0",
		`printf '{"id": "j", "exit": 0'`: "without an answer",
		`kill -9 $$`:                     "signal: killed",
	} {
		s := startSession(t, shell(ready+"read -r line; "+script))
		got := s.Ask(t.Context(), "j", []byte("{}"))
		if !got.Started || got.Exit != -1 || !strings.Contains(fmt.Sprint(got.Err), want) || s.Usable() {
			t.Errorf("%s: got exit %d, %v", script, got.Exit, got.Err)
		}
	}
}

func TestASilentSessionEndsWithItsChildren(t *testing.T) {
	w := newWitness(t)
	s := startSession(t, shell(ready+`exec 3>"$1"; sleep 100 & echo up >&3; wait`, w.path))
	w.line()
	silence := errors.New("timed out")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 200*time.Millisecond, silence)
	defer cancel()
	if got := s.Ask(ctx, "j", make([]byte, 1<<20)); got.Exit != -1 || !errors.Is(got.Err, silence) {
		t.Errorf("got %+v", got)
	}
	w.lastWords(t)
}

func TestAJobThatASessionNeverReadDidNotStart(t *testing.T) {
	for _, size := range []int{2, 1 << 20} {
		s := startSession(t, shell(ready+`read -r line; printf '{"id": "a", "exit": 0}'`))
		if got := s.Ask(t.Context(), "a", []byte("{}")); got.Err != nil {
			t.Errorf("an answer as the last act: %+v", got)
		}
		if got := s.Ask(t.Context(), "b", make([]byte, size)); got.Started || got.Err == nil {
			t.Errorf("%d bytes: got %+v", size, got)
		}
	}
}

func TestASessionThatNeverGetsReady(t *testing.T) {
	for script, want := range map[string]string{
		`echo no sign-in >&2; exit 1`:                         "exit status 1",
		`echo no sign-in; echo '{"ready": false}'`:            "exit status 0",
		`echo no sign-in; echo '{"id": "j", "exit": 0}'; cat`: "an answer first",
	} {
		s, got := StartSession(t.Context(), shell(script))
		if s != nil || got.Started || !strings.Contains(fmt.Sprint(got.Err), want) || !strings.Contains(got.Stderr, "no sign-in") {
			t.Errorf("%s: got %+v", script, got)
		}
	}
	if s, got := StartSession(t.Context(), Command{Args: []string{"./absent"}}); s != nil || !strings.Contains(got.Err.Error(), "does not exist") {
		t.Errorf("a missing program: %+v", got)
	}
}

func TestASessionInACodePage(t *testing.T) {
	// The second byte of 表 is a backslash.
	c := shell(ready + `read -r line; printf '{"id": "j", "exit": 0, "text": "\225\134"}\n'`)
	c.Charset = japanese.ShiftJIS
	if got := startSession(t, c).Ask(t.Context(), "j", []byte("{}")); got.Stdout != "表" {
		t.Errorf("got %+v", got)
	}
}
