package office_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/worker"
)

const orders = `
[[process]]
name = "orders"
subjects = ["orders"]
column = [{ name = "code", required = true }, { name = "quantity", type = "integer" }]
`

const placed = orders + `step = [{ name = "place", function = "do", per_row = true }]
`

// statuses reads the returned CSV's mailrun_status column.
func (o *office) statuses(event string) (statuses []string) {
	o.t.Helper()
	rows, err := csv.NewReader(strings.NewReader(o.last(aiko, event).files["orders.csv"])).ReadAll()
	o.must(err)
	for _, row := range rows[1:] {
		statuses = append(statuses, row[len(row)-2])
	}
	return statuses
}

func TestTheSheetComesBackAndCanBeSentAgain(t *testing.T) {
	o := open(t, placed+"key = \"code\"\n")
	o.ask("orders", "", "orders.csv", "code,quantity\nA,1\nB,many\nA,3\nC,4\n")
	o.equal(o.events(aiko), "received", "started", "completed")
	o.equal(o.statuses("completed"), "completed", "rejected", "rejected", "completed")
	o.ask("orders", "", "orders.csv", strings.Replace(o.last(aiko, "completed").files["orders.csv"], "B,many", "B,2", 1))
	o.equal(o.statuses("completed"), "completed", "completed", "rejected", "completed")
	o.equal(o.lines(), "place A", "place C", "place B")

	o.backdate("ended")
	o.tick()
	for _, key := range o.redis.Keys(o.ctx, "*").Val() {
		for _, kind := range []string{"job", "history", "sent", "file", "files", "rows", "backlog", "index", "notice", "lane"} {
			if strings.HasPrefix(key, "{mailrun}:"+kind+":") {
				t.Errorf("the purge left %s", key)
			}
		}
	}
}

func TestAWorkbookComesBackAsAWorkbook(t *testing.T) {
	o := open(t, placed)
	book := excelize.NewFile()
	o.must(book.SetSheetRow("Sheet1", "A3", &[]any{"Code", "Quantity"}))
	o.must(book.SetSheetRow("Sheet1", "A4", &[]any{"007", 12}))
	data, err := book.WriteToBuffer()
	o.must(err)
	o.steps["do"] = func(_ context.Context, job worker.Job) (string, error) {
		return fmt.Sprint("=", job.Row, job.Params), os.WriteFile(filepath.Join(job.Output, "slip.txt"), []byte("slip"), 0o600)
	}
	o.ask("orders", "", "注文.xlsx", data.String())
	done := o.last(aiko, "completed")
	book, err = excelize.OpenReader(bytes.NewReader([]byte(done.files["注文.xlsx"])))
	o.must(err)
	rows, err := book.GetRows("Sheet1")
	o.must(err)
	o.equal(append(rows[3], done.files["row 4 - slip.txt"]), "007", "12", "completed", "=4 map[code:007 quantity:12]", "slip")
}

func TestOnlyFailedRowsAreRetried(t *testing.T) {
	o := open(t, orders+`step = [
  { name = "check", function = "do" }, { name = "manager", approvers = ["boss@example.com"] },
  { name = "place", function = "do", per_row = true }, { name = "ship", function = "do", per_row = true, when = "quantity > 1" },
  { name = "close", function = "do" },
]`)
	o.setBroken("ship B", true)
	o.ask("orders", "", "orders.csv", "code,quantity\nA,1\nB,2\nC,3\n")
	o.answer(boss, "approval", "approve")
	o.equal(o.statuses("failed"), "completed", "failed", "completed")
	o.equal(o.events(ops), "alert")
	o.contains(o.last(ops, "alert").text, "1 of 3 rows failed", "row 3", "stack trace")
	o.setBroken("ship B", false)
	o.steered(o.Retry(o.ctx, o.order(), ""))
	o.tick()
	o.equal(o.lines(), "check", "place A", "place B", "place C", "ship C", "ship B", "close")
	o.equal(append(o.events(aiko), o.events(boss)...), "received", "started", "failed", "completed", "approval")
}

func TestFailedRowsCanBeSettledOneByOne(t *testing.T) {
	o := open(t, placed)
	o.setBroken("place", true)
	o.ask("orders", "", "orders.csv", "code\nA\nB\nC\n")
	o.setBroken("place", false)
	row := func(n int) engine.Order { return engine.Order{ID: fmt.Sprint(o.job().ID, "-", n), By: "tester"} }
	o.steered(o.Skip(o.ctx, row(2)))
	o.steered(o.Cancel(o.ctx, row(3)))
	o.steered(o.Retry(o.ctx, row(4), ""))
	o.tick()
	o.equal(append(o.states(), o.lines()...), "completed", "place C")
	o.equal(o.statuses("completed"), "completed", "failed", "completed")
}

func TestBatchesTakeTurns(t *testing.T) {
	o := open(t, placed)
	o.deliver(
		letter{from: aiko, subject: "orders", files: named([]string{"orders.csv", "code\nA\nB\nC\nD\n"})},
		letter{from: ken, subject: "orders", files: named([]string{"orders.csv", "code\nx\n"})},
	)
	o.tick()
	o.equal(o.lines(), "place A", "place x", "place B", "place C", "place D")
}

func TestCancelStopsTheRemainingRows(t *testing.T) {
	o := open(t, placed+"key = \"code\"\n")
	started, proceed := o.blocked()
	o.deliver(letter{from: aiko, subject: "orders", files: named([]string{"orders.csv", "code\nA\nB\nC\nD\n"})})
	o.must(o.dispatch())
	stop := o.background(o.follow)
	<-started
	proceed <- struct{}{}
	<-started
	o.must(o.send())
	o.deliver(o.last(aiko, "started").reply("status"), o.last(aiko, "started").reply("cancel"))
	o.must(o.dispatch())
	stop()
	o.tick()
	o.contains(o.last(aiko, "status").text, "3")
	o.equal(o.lines(), "place A", "stopped")
	o.equal(o.statuses("cancelled"), "completed", "failed", "cancelled", "cancelled")
	close(proceed)
	o.ask("orders", "", "orders.csv", "code\nA\nB\nC\n")
	o.equal(o.statuses("completed"), "rejected", "rejected", "completed")
}

func TestPauseAfterCountsRows(t *testing.T) {
	o := open(t, placed+"pause_after = 2\n")
	o.setBroken("place", true)
	o.ask("orders", "", "orders.csv", "code\nA\nB\nC\nD\n")
	if rows := *o.job().Rows; rows != (queue.Rows{Failed: 2, Left: 2}) {
		t.Errorf("rows: %+v", rows)
	}
	o.equal(append(o.states(), o.events(ops)...), "waiting", "alert")
}

func TestAWrongSheetIsCorrectedByReply(t *testing.T) {
	o := open(t, orders+`key = "code"
step = [{ name = "place", function = "do", per_row = true, repeatable = true }, { name = "manager", approvers = ["boss@example.com"] }]`)
	o.ask("orders", "", "orders.csv", "price\n1\n")
	o.contains(o.last(aiko, "rejected").text, "code")
	o.answer(aiko, "rejected", "Sorry.", "orders.csv", "code\nA\nB\n")
	o.answer(boss, "approval", "reject: B is wrong")
	o.answer(aiko, "rejected", "", "orders.csv", "code\nC\nA\n")
	o.answer(boss, "approval", "approve")
	o.equal(append(o.lines(), o.statuses("completed")...), "place A", "place B", "place C", "place A", "completed", "completed")
}

func TestASheetWithNothingLeftToDoCompletes(t *testing.T) {
	o := open(t, placed)
	o.ask("orders", "", "orders.csv", "code,mailrun_status,mailrun_result\nA,completed,ok\nB,failed,\n")
	o.equal(append(o.lines(), o.statuses("completed")...), "completed", "failed")
}

func TestRowsSeeWhatEarlierStepsLeft(t *testing.T) {
	o := open(t, orders+`step = [{ name = "rates", command = ["/bin/sh", "rates.sh"] }, { name = "place", command = ["/bin/sh", "place.sh"], per_row = true }]`)
	o.script("rates.sh", `echo 150 > "$MAILRUN_OUTPUT/rate"`)
	o.script("place.sh", `printf '\033[31m%s\033[0m' "rate $(cat "$MAILRUN_OUTPUT/rate")"`)
	o.ask("orders", "", "orders.csv", "code\nA\n4.90123E+12\n")
	files := o.last(aiko, "completed").files
	o.contains(files["orders.csv"], "A,completed,rate 150\n", "E+12,rejected")
	if len(files) != 2 || files["rate"] != "150\n" {
		t.Errorf("want the sheet and one copy of the rate: %v", files)
	}
}
