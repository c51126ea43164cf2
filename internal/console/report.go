package console

import (
	"cmp"
	"net/http"
	"time"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records"
)

const monthLayout = "2006-01"

type reportPage struct {
	Month, Before, After string
	Lines                []reportLine
	Total                records.ReportLine
	Partial              bool
}

type reportLine struct {
	records.ReportLine
	// Shares draw its requests, on the scale of the busiest process.
	Shares []share
}

func showReport(v *visit) error {
	zone := v.Settings.Zone
	month := cmp.Or(v.r.URL.Query().Get("month"), v.Settings.Now().In(zone).Format(monthLayout))
	given, err := records.ParsePeriod(month, zone)
	if err != nil {
		return office.Refuse(http.StatusBadRequest, say("Write the month as 2026-12."))
	}
	year, number, _ := given.Since.In(zone).Date()
	start := time.Date(year, number, 1, 0, 0, 0, 0, zone)
	report, err := v.office.Report(v.ctx, records.Period{Since: start, Until: start.AddDate(0, 1, 0)})
	if err != nil {
		return err
	}
	page := reportPage{
		Month: start.Format(monthLayout), Before: start.AddDate(0, -1, 0).Format(monthLayout), After: start.AddDate(0, 1, 0).Format(monthLayout),
		Partial: report.Partial,
	}
	page.add(report.Lines)
	v.render(view{Page: "report", Title: say("Report"), Data: page})
	return nil
}

func (p *reportPage) add(lines []records.ReportLine) {
	busiest := 0
	for _, line := range lines {
		busiest = max(busiest, line.Requests)
		p.Total.Requests += line.Requests
		p.Total.Completed += line.Completed
		p.Total.Failed += line.Failed
		p.Total.HoursSaved += line.HoursSaved
	}
	for _, line := range lines {
		counts := queue.Rows{Completed: line.Completed, Rejected: line.Rejected, Failed: line.Failed, Cancelled: line.Cancelled, Left: line.Open}
		p.Lines = append(p.Lines, reportLine{line, spread(counts, busiest)})
	}
}
