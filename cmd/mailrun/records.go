package main

import (
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/records"
)

// withReader is withEngine for a command that also looks in the records.
func (a *app) withReader(do func(engine.Engine, *records.Reader) error) error {
	return a.withEngine(func(e engine.Engine) error {
		r := records.NewReader(e.Settings, e.Queue)
		defer r.Close()
		return do(e, r)
	})
}

// warnIfIncomplete lets a list succeed while the records are down, since they must stop nothing.
func (a *app) warnIfIncomplete(err error) error {
	if !errors.Is(err, records.ErrIncomplete) {
		return err
	}
	zerolog.Ctx(a.ctx).Warn().Msg(err.Error())
	return nil
}

// bounds are the flags that choose by time.
type bounds struct {
	Since string `placeholder:"DATE" help:"Only those from the start of this year, month, day or minute: 2026-12-01, 2026-12-01T09:00."`
	Until string `placeholder:"DATE" help:"Only those up to the end of it."`
}

func (b bounds) period(zone *time.Location) (records.Period, error) {
	period, err := records.ParseBounds(b.Since, b.Until, zone)
	if err != nil {
		return period, usageError{err}
	}
	return period, nil
}

// tableLines is how many lines of a long table are lined up together.
const tableLines = 10_000

// A longTable is printed in parts, so that years of records need not fit in memory. Without rows it prints nothing.
type longTable struct {
	a        *app
	headings []any
	lines    table
}

func (a *app) longTable(headings ...any) *longTable { return &longTable{a: a, headings: headings} }

func (t *longTable) add(cells ...any) {
	if t.lines == nil {
		t.lines.add(t.headings...)
	}
	t.lines.add(cells...)
	if len(t.lines) > tableLines {
		t.flush()
	}
}

func (t *longTable) flush() {
	t.a.printf("%s", t.lines)
	t.lines = nil
}
