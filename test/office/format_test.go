package office_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/mailrun/mailrun/internal/engine"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/worker"
)

var record = flag.String("record", "", "write today's Redis data to this file, as the sample of a new format")

// The samples' settings. Nothing in them expires for a century.
const century = `retention = "900000h"
---
` + pay + `key = "amount"
slots = 2
step = [
  { name = "prepare", function = "prepare", repeatable = true, retry_delay = "900000h" },
  { name = "manager", approvers = ["boss@example.com"], when = "amount == 4", expires = "900000h", remind = "0s" },
  { name = "book", function = "do" },
]
` + placed

func openCentury(t *testing.T) *office {
	o := open(t, century)
	o.steps["prepare"] = func(_ context.Context, job worker.Job) (string, error) {
		if o.isBroken("prepare " + job.Params["amount"]) {
			return "", worker.ErrLater
		}
		bill, _ := os.ReadFile(filepath.Join(job.Input, "bill.txt"))
		return "prepared", os.WriteFile(filepath.Join(job.Output, "draft.txt"), bill, 0o600)
	}
	return o
}

// TestStoredDataOpens loads what each released format stored, with a job in every state, and takes every job to
// its end. A sample is never edited: a change that fails here needs a migration.
func TestStoredDataOpens(t *testing.T) {
	samples, _ := filepath.Glob("testdata/format-*.jsonl")
	if len(samples) == 0 {
		t.Fatal("no samples")
	}
	for _, sample := range samples {
		t.Run(filepath.Base(sample), func(t *testing.T) {
			o := openCentury(t)
			o.restore(sample)
			for _, id := range o.redis.ZRange(o.ctx, "{mailrun}:delayed", 0, -1).Val() { // The sample's own delay has run out.
				o.must(o.redis.ZAdd(o.ctx, "{mailrun}:delayed", redis.Z{Score: 1e14, Member: id}).Err())
			}
			o.equal(o.states(), "completed", "failed", "delayed", "waiting", "cancelled", "rejected", "failed", "running", "queued")
			jobs := o.jobs(queue.Filter{})
			order := func(i int) engine.Order { return engine.Order{ID: jobs[i].ID, By: "tester"} }

			o.must(o.redis.ZAdd(o.ctx, "{mailrun}:delayed", redis.Z{Score: 9e14, Member: jobs[2].ID}).Err()) // its delay was at most a day
			o.backdate("running")
			o.must(o.send())
			o.contains(o.last(aiko, "failed").text+o.last(boss, "approval").files["bill.txt"], "bill 4")
			o.ask("pay", "amount: 1")                    // its key is still held
			o.ask("pay", "amount: 2", "b.txt", "bill 2") // its twin has failed
			for _, i := range []int{1, 2, 6, 7} {
				o.steered(o.Retry(o.ctx, order(i), ""))
			}
			o.answer(boss, "approval", "approve")
			o.deliver(letter{from: aiko, subject: "Re: pay " + notice.Ref{Job: jobs[5].ID}.Tag(), text: "amount: 6"})
			o.tick()

			o.equal(o.states(), "completed", "completed", "completed", "completed", "cancelled", "completed", "completed", "completed", "completed", "rejected", "rejected")
			o.equal(slices.Sorted(slices.Values(o.lines())), "book 2", "book 3", "book 4", "book 6", "book 8", "book 9", "place B")
			var returned []string
			for _, n := range o.notices(aiko) {
				if n.event == "completed" {
					returned = append(returned, n.files["draft.txt"]+strings.TrimPrefix(n.files["orders.csv"], "\ufeff"))
				}
			}
			o.contains(fmt.Sprint(returned), "bill 1", "bill 2", "bill 3", "bill 4", "bill 6", "bill 8", "bill 9", "A,completed,did place A", "B,completed,did place B")
			dead, err := o.Queue.Notices(o.ctx, true, 0)
			o.must(err)
			o.contains(fmt.Sprint(dead)+o.ignored(), "x@example.net", "not in senders.allow")
		})
	}
}

// TestRecordSample makes the data that TestStoredDataOpens expects, and with -record saves it.
func TestRecordSample(t *testing.T) {
	o := openCentury(t)
	request := func(amount string) {
		o.deliver(letter{from: aiko, subject: "pay", text: "amount: " + amount, files: map[string]string{"bill.txt": "bill " + amount[:1]}})
		o.must(o.dispatch())
	}
	for _, step := range []string{"book 2", "prepare 3", "prepare 5", "place B"} {
		o.setBroken(step, true)
	}
	for _, amount := range []string{"1", "2", "3", "4", "5", "6x"} {
		request(amount)
	}
	o.deliver(letter{from: aiko, subject: "orders", files: map[string]string{"orders.csv": "code\nA\nB\n"}}, letter{from: "x@example.net", subject: "pay"})
	o.must(o.dispatch())
	o.must(o.work())
	o.steered(o.Cancel(o.ctx, engine.Order{ID: o.jobs(queue.Filter{})[4].ID, By: "tester"}))
	request("8")
	request("9")
	claimed, err := o.Queue.Claim(o.ctx, queue.Worker{Name: "tester", Host: "robot", Serves: []queue.Served{{Process: "pay", Slots: 1}}})
	o.must(err)
	j := o.Wrap(claimed)
	o.must(o.Apply(j, job.Proceed{}))
	o.must(o.Apply(j, job.Begin{}))
	_, err = o.Queue.Update(o.ctx, j.Job, j.Change("tester"))
	o.must(err)
	o.post(notice.Content{Subject: "hello"}.To(notice.Message, "", "x@example.net"))

	o.equal(o.states(), "completed", "failed", "delayed", "waiting", "cancelled", "rejected", "failed", "running", "queued")
	if *record != "" {
		o.must(os.WriteFile(*record, o.dump(), 0o600))
	}
}

func (o *office) post(notices []queue.Notice) {
	_, err := o.Queue.Add(o.ctx, "tester", queue.Entry{Notices: notices})
	o.must(err)
}

// dump writes the commands that make the data again, one on each line. The machine's name is left out.
func (o *office) dump() []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for _, key := range slices.Sorted(slices.Values(o.redis.Keys(o.ctx, "*").Val())) {
		var command []string
		switch o.redis.Type(o.ctx, key).Val() {
		case "string":
			command = []string{"SET", key, o.redis.Get(o.ctx, key).Val()}
		case "list":
			command = append([]string{"RPUSH", key}, o.redis.LRange(o.ctx, key, 0, -1).Val()...)
		case "set":
			command = append([]string{"SADD", key}, o.redis.SMembers(o.ctx, key).Val()...)
		case "hash":
			hash := o.redis.HGetAll(o.ctx, key).Val()
			command = []string{"HSET", key}
			for _, field := range slices.Sorted(maps.Keys(hash)) {
				command = append(command, field, hash[field])
			}
		case "zset":
			command = []string{"ZADD", key}
			for _, z := range o.redis.ZRangeWithScores(o.ctx, key, 0, -1).Val() {
				command = append(command, fmt.Sprintf("%.0f", z.Score), z.Member.(string))
			}
		}
		o.must(encoder.Encode(command))
	}
	host, _ := os.Hostname()
	return bytes.ReplaceAll(out.Bytes(), []byte(host), []byte("robot"))
}

func (o *office) restore(path string) {
	data, err := os.ReadFile(path)
	o.must(err)
	for lines := bufio.NewScanner(bytes.NewReader(data)); lines.Scan(); {
		var command []any
		o.must(json.Unmarshal(lines.Bytes(), &command))
		o.must(o.redis.Do(o.ctx, command...).Err())
	}
}
