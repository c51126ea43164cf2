//go:build unix

package worker_test

import (
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/testbed/pipeline"
)

const sessionScript = `echo "start$ERP" >> ran
[ -e down ] && { echo "cannot sign in" >&2; exit 1; }
echo '{"ready": true}'
field() { printf '%s' "$line" | sed "s/.*\"$1\":\"\([^\"]*\)\".*/\1/"; }
while read -r line; do
	id=$(field id) code=$(field code) exit=0
	echo "$code" >> ran
	echo "log of $code" >&2
	case $code in
	bad) exit=65 ;;
	error) exit=3 ;;
	crash) kill -9 $$ ;;
	silent) sleep 60 ;;
	confused) id=other ;;
	file) echo 1 > "$(field output)/made.txt" ;;
	esac
	echo "{\"id\": \"$id\", \"exit\": $exit, \"text\": \"did $code\"}"
	[ "$code" = last ] && exit
done
echo end >> ran`

const sessionSettings = "session = true\nper_row = true\ncolumn = [{ name = \"code\", required = true }]\n"

func sheetOf(codes ...string) pipeline.File {
	return pipeline.File{Name: "a.csv", Content: "code\n" + strings.Join(codes, "\n")}
}

func TestSessions(t *testing.T) {
	for code, want := range map[string]struct{ ran, outcome string }{
		"bad":      {"start A bad B end", "rejected/ did bad"},
		"last":     {"start A last start B end", "completed/"},
		"error":    {"start A error end start B end", "failed/error exit status 3"},
		"crash":    {"start A crash stop start B end", "failed/unknown the session ended without an answer"},
		"silent":   {"start A silent stop start B end", "failed/unknown timed out after 3s"},
		"confused": {"start A confused stop start B end", `failed/unknown the session answered for "other"`},
	} {
		t.Run(code, func(t *testing.T) {
			r := scripted(t, sessionScript, sessionSettings+"timeout = \"3s\"\nstop = [\"sh\", \"-c\", \"echo stop >> ran\"]")
			rows := r.Jobs(r.Ask("pay", "", sheetOf("A", code, "B")).ID)
			if ran := strings.ReplaceAll(r.Read("ran"), "\n", " "); ran != want.ran {
				t.Errorf("it ran %q, want %q", ran, want.ran)
			}
			for i, outcome := range []string{"completed/", want.outcome, "completed/"} {
				pipeline.Contains(t, pipeline.Outcome(rows[i]), outcome)
				pipeline.Contains(t, rows[i].Log, "log of "+rows[i].Params["code"])
			}
		})
	}
}

func TestASessionHasItsSecretsAndEachRowItsFolders(t *testing.T) {
	r := scripted(t, sessionScript, sessionSettings+`secrets = { ERP = "erp" }`)
	r.Write("erp", "-tops3cret")
	_, files := r.Notice(r.Ask("pay", "", sheetOf("file", "B")), "completed")
	if len(files) != 2 || files["row 2 - made.txt"] != "1\n" {
		t.Errorf("the files are %q", files)
	}
	pipeline.Contains(t, r.Read("ran"), "start-tops3cret")
}

func TestASessionThatCannotSignInHasBegunNothing(t *testing.T) {
	r := scripted(t, sessionScript, sessionSettings)
	r.Write("down", "")
	row := r.Jobs(r.Ask("pay", "", sheetOf("A")).ID)[0]
	pipeline.Contains(t, pipeline.Outcome(row)+row.Log, "failed/not_started", "cannot sign in")
	if row.Touched {
		t.Error("the row counts as begun")
	}
}

func TestASessionStaysUpThroughARowsOtherSteps(t *testing.T) {
	t.Parallel()
	r := pipeline.New(t, payProcess+`column = [{ name = "code" }]
step = [
  { name = "check", command = ["true"], per_row = true },
  { name = "enter", command = ["sh", "step.sh"], per_row = true, session = true },
]`)
	r.Write("step.sh", sessionScript)
	r.Ask("pay", "", sheetOf("A", "B"))
	if ran := r.Read("ran"); ran != "start\nA\nB\nend" {
		t.Errorf("it ran %q", ran)
	}
}
