package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/records"
)

type reportCmd struct {
	Month string `placeholder:"YYYY-MM" help:"The month in which the requests came. Default: this month."`
	bounds
	JSON bool `help:"Print one JSON object for each process."`
}

func (c *reportCmd) Run(a *app) error {
	return a.withReader(func(e engine.Engine, r *records.Reader) error {
		period, err := c.chosenPeriod(e.Settings.Zone)
		if err != nil {
			return err
		}
		report, err := r.Report(a.ctx, period)
		if err != nil {
			return err
		}
		if report.Partial {
			zerolog.Ctx(a.ctx).Warn().Msg("without [records], jobs that ended longer ago than `retention` are not counted")
		}
		if !c.JSON {
			printReport(a, report)
			return nil
		}
		for _, line := range report.Lines {
			if err := a.printJSON(line); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *reportCmd) chosenPeriod(zone *time.Location) (records.Period, error) {
	if c.bounds != (bounds{}) {
		if c.Month != "" {
			return records.Period{}, usage("give --month, or --since and --until")
		}
		return c.period(zone)
	}
	month, err := records.ParsePeriod(cmp.Or(c.Month, time.Now().In(zone).Format("2006-01")), zone)
	if err != nil || !month.Since.AddDate(0, 1, 0).Equal(month.Until) {
		return month, usage("--month %s: write a month, such as 2026-12", c.Month)
	}
	return month, nil
}

func printReport(a *app, report records.Report) {
	var t table
	t.add("PROCESS", "REQUESTS", "COMPLETED", "REJECTED", "FAILED", "CANCELLED", "OPEN", "TO FINISH", "AT APPROVAL", "HOURS SAVED")
	for _, l := range report.Lines {
		t.add(l.Process, l.Requests, l.Completed, l.Rejected, l.Failed, l.Cancelled, l.Open, median(l.Finish), median(l.Approval), l.HoursSaved)
	}
	a.printf("%s\nTimes are medians. --json also has the mean and the longest.\n", t)
}

func median(spread records.Spread) string {
	switch seconds := spread.Median; {
	case spread.Count == 0:
		return "-"
	case seconds < 120:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 2*3600:
		return fmt.Sprintf("%.0f min", seconds/60)
	case seconds < 48*3600:
		return fmt.Sprintf("%.1f h", seconds/3600)
	default:
		return fmt.Sprintf("%.1f d", seconds/86400)
	}
}
