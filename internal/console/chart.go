package console

import (
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
)

// The plot, in the units of the SVG's viewBox in overview.html.
const (
	plotLeft, plotBottom, plotHeight = 44, 140, 128
	hourWidth                        = 28
	// leastBar keeps one failure visible among thousands of successes.
	leastBar = 3
)

// chart is the last day's outcomes, as a stacked bar for each hour.
type chart struct {
	Columns []column
	Lines   []gridLine
	Legend  []tally
	Total   int
}

type column struct {
	X     int
	Label string
	Hint  catalog.Text
	Bars  []bar
}

type bar struct {
	State     queue.State
	Y, Height int
}

type gridLine struct{ Y, Jobs int }

type tally struct {
	State queue.State
	Jobs  int
}

// Label gives the count with its state.
func (t tally) Label() catalog.Text { return counted(t.Jobs, t.State) }

func draw(day []queue.Hour, zone *time.Location) chart {
	c := chart{Legend: []tally{{State: queue.Completed}, {State: queue.Rejected}, {State: queue.Cancelled}, {State: queue.Failed}}}
	busiest := 0
	for _, hour := range day {
		jobs := 0
		for i, t := range c.Legend {
			c.Legend[i].Jobs += hour.Jobs[t.State]
			jobs += hour.Jobs[t.State]
		}
		busiest = max(busiest, jobs)
		c.Total = c.Total + jobs
	}
	top := roundUp(busiest)
	c.Lines = []gridLine{{plotBottom, 0}, {plotBottom - plotHeight/2, top / 2}, {plotBottom - plotHeight, top}}
	for i, hour := range day {
		col := c.stack(hour, top, zone)
		col.X = plotLeft + i*hourWidth
		if (len(day)-1-i)%3 != 0 {
			col.Label = ""
		}
		c.Columns = append(c.Columns, col)
	}
	return c
}

func (c chart) stack(hour queue.Hour, top int, zone *time.Location) column {
	col := column{Label: hour.Start.In(zone).Format("15:04")}
	y := plotBottom
	var hints []catalog.Text
	for _, t := range c.Legend {
		if jobs := hour.Jobs[t.State]; jobs > 0 {
			height := max(jobs*plotHeight/top, leastBar)
			y -= height
			col.Bars = append(col.Bars, bar{t.State, y, height})
			hints = append(hints, counted(jobs, t.State))
		}
	}
	col.Hint = say("From %s: %s", col.Label, catalog.JoinWith(hints, catalog.Plain(", ")))
	return col
}

// roundUp returns a top for the axis whose half is a round number too.
func roundUp(n int) int {
	for scale := 1; ; scale *= 10 {
		for _, step := range []int{2, 4, 6, 8, 10} {
			if step*scale >= n {
				return step * scale
			}
		}
	}
}
