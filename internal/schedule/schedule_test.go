package schedule

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
)

// A machine runs a process called close, by a clock that the test sets.
type machine struct {
	engine.Engine
	t *testing.T
}

func newMachine(t *testing.T, redis *testbed.RedisServer, keys string) machine {
	t.Helper()
	path := filepath.Join(t.TempDir(), "mailrun.toml")
	must(t, os.WriteFile(path, fmt.Appendf(nil, `address = "robot@example.com"
admins = ["ops@example.com"]
timezone = "Asia/Tokyo"
redis.url = %q
senders = { allow = ["*@example.com"], verify = "none" }
[[process]]
name = "close"
function = "close"
repeats_within = "30d"
param = [{ name = "book", default = "main" }]
%s`, redis.URL, keys), 0o600))
	s, err := settings.Load(path)
	must(t, err)
	q, err := s.Queue(t.Context())
	must(t, err)
	t.Cleanup(func() { _ = q.Close() })
	return machine{engine.Engine{Settings: s, Queue: q}, t}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tick starts what is due at each of these times of 2027.
func (m machine) tick(times ...string) {
	for _, text := range times {
		now, err := time.ParseInLocation("2006-01-02 15:04", "2027-"+text, m.Settings.Zone)
		if err == nil {
			m.Settings.Clock = func() time.Time { return now }
			err = StartDue(m.t.Context(), m.Engine)
		}
		if err != nil {
			m.t.Error(err)
		}
	}
}

func (m machine) hasStarted(times ...string) {
	m.t.Helper()
	var got, want []string
	for _, text := range times {
		want = append(want, "queued main close 2027-"+text)
	}
	must(m.t, m.Queue.Each(m.t.Context(), queue.Filter{}, func(j *queue.Job) error {
		got = append(got, fmt.Sprint(j.State, " ", j.Params["book"], " ", j.Subject, j.From))
		return nil
	}))
	if !slices.Equal(got, want) {
		m.t.Errorf("started %q, want %q", got, want)
	}
}

const atNine = `schedule = "0 9 * * *"`

func TestANewScheduleLeavesThePastAlone(t *testing.T) {
	m := newMachine(t, testbed.Redis(t), atNine)
	m.tick("03-01 09:30", "03-02 08:59")
	m.hasStarted()
	m.tick("03-02 09:00", "03-02 09:00", "03-02 09:01", "03-03 09:00")
	m.hasStarted("03-02 09:00", "03-03 09:00")
}

func TestAWeeksOutageGivesOneLateJob(t *testing.T) {
	m := newMachine(t, testbed.Redis(t), atNine)
	m.tick("03-01 08:00", "03-08 12:00", "03-08 12:01")
	m.hasStarted("03-08 09:00")
}

func TestAClockThatIsSetBackRepeatsNothing(t *testing.T) {
	m := newMachine(t, testbed.Redis(t), atNine)
	m.tick("03-01 08:00", "03-01 09:05", "03-01 08:55", "03-01 09:00", "03-02 09:00")
	m.hasStarted("03-01 09:00", "03-02 09:00")
}

func TestAChangedScheduleStartsAfresh(t *testing.T) {
	redis := testbed.Redis(t)
	nine := newMachine(t, redis, atNine)
	seven := newMachine(t, redis, `schedule = "0 7 * * *"`)
	nine.tick("03-01 06:00")
	seven.tick("03-01 08:00", "03-01 09:00", "03-02 07:00")
	nine.tick("03-02 10:00")
	nine.hasStarted("03-02 07:00")
}

func TestMachinesWithOldAndNewSettingsMissNothing(t *testing.T) {
	redis := testbed.Redis(t)
	scheduled := newMachine(t, redis, atNine)
	scheduled.tick("03-01 08:59")
	newMachine(t, redis, "").tick("03-01 09:00")
	scheduled.tick("03-01 09:00")
	scheduled.hasStarted("03-01 09:00")
}

func TestSeveralMachinesStartOneJob(t *testing.T) {
	redis := testbed.Redis(t)
	machines := make([]machine, 5)
	for i := range machines {
		machines[i] = newMachine(t, redis, atNine)
	}
	for _, now := range []string{"03-01 08:00", "03-01 09:00", "03-02 09:00"} {
		var all sync.WaitGroup
		for _, m := range machines {
			all.Go(func() { m.tick(now) })
		}
		all.Wait()
	}
	machines[0].hasStarted("03-01 09:00", "03-02 09:00")
}
