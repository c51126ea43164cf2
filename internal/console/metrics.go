package console

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/mailrun/mailrun/internal/alert"
	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
)

// healthz needs no token, so it says whether Redis answers and nothing else.
func (c *console) healthz(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), probeTime)
	defer cancel()
	if err := c.source.Ping(ctx); err != nil {
		http.Error(w, "Redis is not available", http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "ok\n")
}

// metrics reads Redis at each scrape. While it is down the scrape still succeeds, to say just that.
func metrics(v *visit) error {
	ctx, cancel := context.WithTimeout(v.ctx, probeTime)
	defer cancel()
	var status office.Status
	own, err := v.source.For(ctx, v.caller)
	if err == nil {
		status, err = own.Status(ctx)
	}
	if office.HasStatus(err, http.StatusForbidden) {
		return err
	}
	var m readings
	m.gauge("redis_up", "1 if Redis answered this scrape. Otherwise there are no other metrics.", flag(err == nil), nil)
	if err == nil {
		m.read(v.Settings, status)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m)
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(v.w, v.r)
	return nil
}

// readings are one scrape's metrics.
type readings []prometheus.Metric

// Describe says nothing, which makes the collector an unchecked one: its labels come from Redis.
func (readings) Describe(chan<- *prometheus.Desc) {}

func (m readings) Collect(to chan<- prometheus.Metric) {
	for _, metric := range m {
		to <- metric
	}
}

func (m *readings) add(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
	description := prometheus.NewDesc("mailrun_"+name, help, nil, labels)
	metric, err := prometheus.NewConstMetric(description, kind, value)
	if err != nil {
		metric = prometheus.NewInvalidMetric(description, err)
	}
	*m = append(*m, metric)
}

func (m *readings) gauge(name, help string, value float64, labels prometheus.Labels) {
	m.add(prometheus.GaugeValue, name, help, value, labels)
}

func (m *readings) read(s *settings.Settings, status office.Status) {
	problems := status.Problems
	byKind := map[string]int{
		alert.Failed: 0, alert.Dead: 0, alert.Paused: 0, alert.Stopped: 0, alert.Unserved: 0, alert.Backlog: 0, alert.Outbox: 0, alert.Inbox: 0,
		alert.Mailbox: 0, alert.People: 0, alert.Gone: 0, alert.Records: 0, alert.Reconcile: 0, alert.Memory: 0,
	}
	for _, problem := range problems {
		byKind[problem.Kind]++
	}
	for kind, n := range byKind {
		m.gauge("problems", "Things that need a person, as status --check lists them.", float64(n), prometheus.Labels{"kind": kind})
	}
	for _, name := range queue.Stages() {
		m.stage(name, status.Stages[name], has(problems, alert.Stopped, name))
	}
	for _, p := range status.Processes {
		m.process(p, s.Process(p.Name), status.Now, has(problems, alert.Unserved, p.Name))
	}
	if s.Slots > 0 && status.IsWhole {
		m.gauge("shared_slots", "The top-level limit on jobs running at once.", float64(s.Slots), nil)
	}
	m.gauge("unsent_notices", "Notices in the outbox.", float64(status.Outbox), nil)
	m.gauge("dead_notices", "Notices that were blocked or could not be delivered.", float64(status.Dead), nil)
	m.gauge("outbox_age_seconds", "How long the oldest unsent notice has waited, or 0.", age(status.Now, status.OldestNotice), nil)
	if status.IsWhole {
		m.add(prometheus.CounterValue, "ignored_mails_total", "Mails that got no answer.", float64(status.Ignored), nil)
	}
}

func (m *readings) stage(name string, stage queue.Stage, stopped bool) {
	labels := prometheus.Labels{"stage": name}
	m.gauge("stage_stopped", "1 if the stage has not worked for alerts.stage_after, in working hours.", flag(stopped), labels)
	m.gauge("stage_last_run_timestamp_seconds", "When the stage last ran, or 0 if it never has.", float64(max(stage.Ran.Unix(), 0)), labels)
}

func (m *readings) process(p queue.ProcessStatus, spec *settings.Process, now time.Time, unserved bool) {
	for state, n := range p.Jobs {
		m.gauge("jobs", "Requests kept in Redis. Rows are not counted.", float64(n), prometheus.Labels{"process": p.Name, "state": string(state)})
	}
	labels := prometheus.Labels{"process": p.Name}
	m.gauge("backlog_age_seconds", "How long the queue's next job has waited, or 0.", age(now, p.Queued), labels)
	m.gauge("queue_paused", "1 if the queue is held.", flag(p.Paused != ""), labels)
	m.gauge("queue_unserved", "1 if jobs wait and no worker serves the queue.", flag(unserved), labels)
	m.gauge("slots_used", "Slots in use, by requests and rows.", float64(p.Slots), labels)
	if spec != nil {
		m.gauge("slots", "The process's limit on jobs running at once.", float64(spec.Slots), labels)
	}
}

func age(now, t time.Time) float64 {
	if t.IsZero() {
		return 0
	}
	return max(now.Sub(t), 0).Seconds()
}

func flag(set bool) float64 {
	if set {
		return 1
	}
	return 0
}
