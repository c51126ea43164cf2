package job_test

import (
	"errors"
	"testing"

	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/queue"
)

// rejected returns a job with files that its first step has refused.
func rejected(t *testing.T, specs ...string) *rig {
	r := newRig(t, process(amount, pay))
	var files []queue.File
	for _, spec := range specs {
		files = append(files, file(spec))
	}
	r.outcomes["pay"] = job.Refused{Reason: "no"}
	r.submit(job.Request{From: aiko}, files)
	r.work()
	return r
}

func TestWhichFilesACorrectionLeavesInForce(t *testing.T) {
	three := []string{"lines.csv", "hotel.pdf", "taxi.pdf"}
	for name, c := range map[string]struct {
		earlier []string
		text    string
		sent    []string
		after   []string // nil if the job is not restarted
		answer  string
	}{
		"a namesake":             {three, "", []string{"Taxi.pdf=2"}, []string{"lines.csv", "hotel.pdf", "Taxi.pdf=2"}, "received/corrected"},
		"the lone one of a type": {three, "", []string{"new.xlsx"}, []string{"new.xlsx", "hotel.pdf", "taxi.pdf"}, "received/corrected"},
		"one of several":         {three, "", []string{"bus.pdf"}, nil, "help/files"},
		"a new type":             {three, "", []string{"map.txt"}, nil, "help/files"},
		"add":                    {three, "追加", []string{"bus.pdf"}, append(three[:3:3], "bus.pdf"), "received/corrected"},
		"replace":                {three, "replace", []string{"bus.pdf"}, []string{"bus.pdf"}, "received/corrected"},
		"the first file":         {nil, "", []string{"bus.pdf"}, []string{"bus.pdf"}, "received/corrected"},
		"a value and a logo":     {[]string{"bill.png"}, "amount: 2", []string{"image1.png"}, []string{"bill.png", "image1.png"}, "received/corrected"},
		"thanks and a logo":      {[]string{"bill.png"}, "Thanks.", []string{"image1.png"}, nil, "rejected/step"},
		"thanks and a picture":   {[]string{"bill.png"}, "Thanks.", []string{"logo.png"}, nil, "help/files"},
		"prose and a logo":       {[]string{"bill.png"}, "I will look tomorrow.", []string{"image1.png"}, nil, "help/files"},
		"the same again":         {three, "", []string{"taxi.pdf"}, nil, "help/unchanged"},
	} {
		t.Run(name, func(t *testing.T) {
			r := rejected(t, c.earlier...)
			r.say(aiko, c.text, c.sent...)
			events := r.events(aiko)
			r.equal(events[len(events)-1:], c.answer)
			if c.after == nil {
				r.is(queue.Rejected, "pay")
				r.equal(r.files(), c.earlier...)
			} else {
				r.equal(r.files(), c.after...)
			}
		})
	}
}

func TestFilesNeedNotBeSentAgainWithAdd(t *testing.T) {
	r := rejected(t, "a.pdf", "b.pdf")
	r.say(aiko, "amount: 5", "c.pdf")
	r.say(aiko, "add")
	r.equal(append(r.files(), r.stored.Params["amount"]), "a.pdf", "b.pdf", "c.pdf", "5")
}

func TestARepeatWaitsForRunAnyway(t *testing.T) {
	r := newRig(t, process(amount+"\nrepeats_within = \"7d\"", pay))
	r.request(aiko, "amount=5")
	r.do(job.Repeated{First: notice.First{Job: "first", State: queue.Completed}})
	r.answer(aiko, "run anyway, but only half")
	r.is(queue.Rejected)
	r.say(aiko, "再実行")
	if repeat := r.last.Repeat; repeat == nil || !repeat.Anyway {
		t.Fatalf("it is queued under %+v", repeat)
	}
	r.work()
	r.is(queue.Completed, "pay")
}

func TestWhoHearsWhat(t *testing.T) {
	all := []string{"received", "started", "completed"}
	for name, c := range map[string]struct {
		keys        string
		request     job.Request
		sender, ken []string
	}{
		"by default":     {"", job.Request{Cc: []string{ken}}, all, nil},
		"fewer notices":  {`notices = ["completed"]`, job.Request{}, all[2:], nil},
		"a copy":         {"notices = []\ncopy_cc = true", job.Request{Cc: []string{ken, aiko, "robot@example.com", "x@example.org"}}, nil, all[2:]},
		"report_to":      {`report_to = ["ken@example.com"]`, job.Request{}, nil, all},
		"quiet":          {"", job.Request{Quiet: true}, nil, nil},
		"automatic mail": {"", job.Request{Automatic: true}, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, process(c.keys, pay))
			c.request.From = aiko
			r.submit(c.request, nil)
			r.work()
			r.equal(r.events(aiko), c.sender...)
			r.equal(r.events(ken), c.ken...)
			if len(r.sent) != len(c.sender)+len(c.ken) {
				t.Errorf("others were written to: %v", r.sent)
			}
		})
	}
}

func TestWithReportToTheSenderGetsNothingEver(t *testing.T) {
	r := started(t, process(`report_to = ["ken@example.com"]`, manager, pay))
	for _, text := range []string{"status", "cancel", "help"} {
		err := r.try(r.reply(sentNotice{to: aiko}, text))
		if _, unanswered := errors.AsType[job.Unanswered](err); !unanswered {
			t.Errorf("%s gave %v", text, err)
		}
	}
	r.answer(boss, "ask: why?")
	r.configure(process("", manager, pay))
	r.answer(ken, "cancel")
	r.equal(r.events(aiko))
	r.equal(r.events(ken), "received", "started", "question", "cancelled")
}

func TestARejectionThatNobodyHearsOfIsAlerted(t *testing.T) {
	r := newRig(t, process(amount, pay))
	r.submit(job.Request{From: "noreply@example.com", Automatic: true}, nil, "amount=x")
	r.equal(r.events(ops), "alert")
}

func TestEachReaderHasTheirOwnLanguage(t *testing.T) {
	keys := `label = { en = "Purchase", ja = "購買申請" }` + "\n" + `param = [{ name = "amount", type = "integer", label = { ja = "金額" }, unit = "円" }]`
	r := started(t, process(keys, manager, pay), "amount=600000")
	mine, theirs := r.latest(aiko, notice.Received), r.latest(boss, notice.Approval)
	r.equal([]string{mine.Language, mine.Name, mine.Title, mine.Params[0].Name, mine.Params[0].Value}, "ja", "山田 愛子", "購買申請", "金額", "600,000円")
	r.equal([]string{theirs.Language, theirs.Name, theirs.Title, theirs.Params[0].Name, theirs.People[aiko]}, "en", "Tom Baker", "Purchase", "amount", "山田 愛子")
}
