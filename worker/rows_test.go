//go:build unix

package worker_test

import (
	"context"
	"strings"
	"testing"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/testbed/pipeline"
	"github.com/mailrun/mailrun/worker"
)

func TestTheNextRowSeesAnEditOfItsBatch(t *testing.T) {
	t.Parallel()
	r := pipeline.New(t, payProcess+`param = [{ name = "site" }]
column = [{ name = "code" }]
per_row = true
repeatable = true
function = "enter"`)
	r.Mail("pay", "site: Osaka", sheetOf("A", "B", "C", "D"))
	e := engineOf(t, r)
	order := engine.Order{ID: r.Job().ID, By: "ops"}
	var seen []string
	enter := func(ctx context.Context, job worker.Job) (_ string, err error) {
		seen = append(seen, job.Params["code"]+" "+job.Params["site"])
		if len(seen) == 2 {
			_, err = e.Edit(ctx, order, []value.Pair{{Name: "site", Value: "Kobe"}})
		}
		return "", err
	}
	r.Work(worker.Options{Steps: map[string]worker.Step{"enter": enter}})
	pipeline.Contains(t, strings.Join(seen, ", "), "A Osaka, B Osaka, C Kobe, D Kobe")
}
