//go:build linux

package faults

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/demo/embedded"
	"github.com/mailrun/mailrun/internal/testbed"
)

// exampleOffice is examples/office on the rig's servers. Its invoices have an IMAP and SMTP server of their own.
type exampleOffice struct {
	*rig
	invoices     *testbed.IMAPServer
	invoicesSent *testbed.SMTPServer
	// subjects are those of the requests, each of which must make one job.
	subjects []string
	// notices has each notice once, and read counts those that have been taken from each sender.
	notices []letter
	read    [2]int
	// said has each approver's last word on a job, by "job approver".
	said map[string]string
}

// TestExampleOffice runs every example at once, with records, while stages are killed, connections are cut and the
// settings are edited. The verdict goes by the books that the steps keep.
func TestExampleOffice(t *testing.T) {
	testbed.Need(t, "python3")
	onEachTransport(t, setup{lease: shortLease, proxied: true}, func(t *testing.T, s setup) {
		o := openExampleOffice(newRig(t, s))
		killers := map[string]*killer{}
		for _, stage := range stages {
			killers[stage] = &killer{window: 400 * time.Millisecond, longest: time.Second}
		}
		for round := range max(kills, 40) {
			if round%2 == 0 {
				o.request(round / 2)
			}
			if round%5 == 4 {
				o.edit(round / 5)
			}
			o.cutAndKill(killers)
			o.reply()
		}
		t.Logf("notices sent during the kills: %d", len(o.notices))
		for _, proxy := range o.proxy {
			proxy.Heal()
		}
		o.finish()
		o.judge()
		t.Logf("kills: dispatch %d, work %d, send %d", killers["dispatch"].landed, killers["work"].landed, killers["send"].landed)
	})
}

func openExampleOffice(r *rig) *exampleOffice {
	o := &exampleOffice{rig: r, invoices: testbed.IMAP(r), invoicesSent: testbed.SMTP(r), said: map[string]string{}}
	servers, _, _ := strings.Cut(strings.Join(r.lines("mailrun.toml"), "\n"), "[senders]")
	must(r, os.Remove(r.path("mailrun.toml")))
	must(r, os.CopyFS(r.dir, os.DirFS("../../examples/office")))
	imap := o.invoices.Account
	r.write("mailrun.toml", `people = "people.csv"
include = ["processes/*.toml"]
licences = { rpa = 1 }
`+servers+fmt.Sprintf(`
[records]

[senders]
allow = ["*@example.com", "noreply@bank.example"]
verify = "none"

[[mailbox]]
name = "invoices"
address = "invoices@example.com"
imap = { host = "127.0.0.1", port = %d, tls = "none", username = %q, password_file = %q }
smtp = { host = "127.0.0.1", port = %d, tls = "none" }
senders = { allow = ["*"] }
`, imap.Port, imap.Username, imap.PasswordFile, o.invoicesSent.Account.Port))
	return o
}

func (o *exampleOffice) startStage(stage string) *process {
	if stage == "work" {
		return o.start(stage, "--tags", "default,desktop")
	}
	return o.start(stage)
}

func (o *exampleOffice) cutAndKill(killers map[string]*killer) {
	servers := slices.Sorted(maps.Keys(o.proxy))
	o.proxy[servers[o.dice.IntN(len(servers))]].Arm(testbed.Fault{Skip: o.dice.IntN(40), Before: o.dice.IntN(4) == 0})
	var striking sync.WaitGroup
	for _, stage := range stages {
		p, at := o.startStage(stage), 0.3+2*o.dice.Float64()
		striking.Go(func() { killers[stage].strike(p, at) })
	}
	striking.Wait()
	for _, lock := range o.db.Keys(o.Context(), key("lock:"+testbed.Username+"@*")).Val() { // as if the lease had passed
		must(o, o.db.Del(o.Context(), lock).Err())
	}
}

// mailTo is rig.mail, for either mailbox.
func (o *exampleOffice) mailTo(invoices bool, fields map[string]string, text, fileName, file string) {
	main := o.mailbox
	if invoices {
		o.mailbox = o.invoices
	}
	o.mail(fields, text, fileName, []byte(file))
	o.mailbox = main
}

// request mails a purchase, an invoice and one of the other kinds. Invoices and orders come more than once.
func (o *exampleOffice) request(n int) {
	ask := func(from, subject, text, fileName, file string) {
		subject = fmt.Sprintf("%s #%d", subject, len(o.subjects))
		o.subjects = append(o.subjects, subject)
		o.mailTo(from == supplier, map[string]string{"From": from, "Subject": subject}, text, fileName, file)
	}
	ask("aiko@example.com", "purchase", fmt.Sprintf("item: thing %d\r\namount: %d", n, 100000*(1+o.dice.IntN(9))), "", "")
	ask(supplier, "Our bill", "", "bill.pdf", fmt.Sprintf("%%PDF-1.4 %d\n(Invoice no. N-%d)\n(Total: JPY %d)\n", n, n/2, 400000*(1+n/2%4)))
	switch n % 5 {
	case 0:
		ask("hana@example.com", "onboarding", fmt.Sprintf("who: Person %d\r\nstart: 2020-01-06", n), "", "")
	case 1:
		ask("emma@example.com", "order entry", "", "orders.csv", fmt.Sprintf("order,product,quantity\nA%d,paper,1\nB%[1]d,pens,2\nA%d,paper,1\n", n, n+5))
	case 2:
		ask("paul@example.com", "new supplier", fmt.Sprintf("supplier: Firm %d", n), "", "")
	case 3:
		ask("noreply@bank.example", "Statement", "", "statement.csv", fmt.Sprintf("date,payer,yen\n2027-01-12,A,%d\n", n))
	case 4:
		subject := fmt.Sprintf("close #%d", len(o.subjects))
		o.subjects = append(o.subjects, subject)
		o.await("submit to get through", func() bool {
			return o.start("submit", "close", "--from", "fumi@example.com", "--subject", subject, "--once", subject, "--text", subject).exitCode() == 0
		})
	}
}

const supplier = "billing@paper.example"

// edit renames the steps that pay, lowers and raises a limit, and changes who is in Finance, back and forth.
func (o *exampleOffice) edit(n int) {
	edits := [][3]string{
		{"processes/purchase.toml", "name = \"order\"", "name = \"place\"\nwas = [\"order\"]"},
		{"processes/invoice.toml", "name = \"pay\"", "name = \"transfer\"\nwas = [\"pay\"]"},
		{"people.csv", "fumi@example.com,Fumi Oda", "fay@example.com,Fay Long"},
		{"processes/purchase.toml", "amount > 500000", "amount > 200000"},
	}
	edit := edits[n%len(edits)]
	text := strings.Join(o.lines(edit[0]), "\n") + "\n"
	switch {
	case n < len(edits):
		text = strings.Replace(text, edit[1], edit[2], 1)
	case n%len(edits) < 2: // a name that jobs still have stays in `was`
		return
	case strings.Contains(text, edit[1]):
		text = strings.Replace(text, edit[1], edit[2], 1)
	default:
		text = strings.Replace(text, edit[2], edit[1], 1)
	}
	o.write("edited", text)
	must(o, os.Rename(o.path("edited"), o.path(edit[0])))
}

// reply has people answer each new notice that asks something of them.
func (o *exampleOffice) reply() {
	for i, sent := range [][]embedded.Message{o.sent(), o.invoicesSent.Sent()} {
		for _, message := range sent[o.read[i]:] {
			o.read[i]++
			l := o.rig.read(message.Raw)
			l.to = message.To[0]
			if slices.ContainsFunc(o.notices, func(old letter) bool { return old.id == l.id }) {
				continue
			}
			o.notices = append(o.notices, l)
			if text := o.answerTo(l); text != "" {
				o.mailTo(i == 1, map[string]string{"From": l.to, "Subject": "Re: " + l.subject, "In-Reply-To": l.id}, text, "", "")
			}
		}
	}
}

// answerTo is an approver's question, refusal or approval, or one with a condition, which is then withdrawn.
func (o *exampleOffice) answerTo(l letter) string {
	const conditional = "Approved.\r\nBut only half."
	who := l.job + " " + l.to
	switch {
	case l.event == "task":
		return "done\r\nasset: PC-1"
	case l.event == "question":
		return "It is needed."
	case l.event == "help" && o.said[who] == conditional:
		o.said[who] = "reject"
	case l.event == "answer":
		o.said[who] = "approve"
	case l.event == "approval" && o.said[who] == "":
		o.said[who] = []string{"approve", "approve", "approve", "approve", "ask: why?", "reject", conditional}[o.dice.IntN(7)]
	case l.event != "approval":
		return ""
	}
	return o.said[who]
}

func (o *exampleOffice) finish() {
	deadline := time.Now().Add(5 * time.Minute)
	for !o.isAtRest() {
		if time.Now().After(deadline) {
			o.Fatalf("the office does not come to rest: %+v", o.jobs())
		}
		for _, stage := range stages {
			o.startStage(stage).expectNoCrash()
		}
		o.reply()
	}
}

func (o *exampleOffice) isAtRest() bool {
	if o.mailbox.Count("INBOX")+o.invoices.Count("INBOX") > 0 {
		return false
	}
	busy := append(o.db.Keys(o.Context(), key("queue:*")).Val(), key("running"), key("delayed"), key("waiting"), key("outbox"), key("unrecorded"))
	return o.db.Exists(o.Context(), busy...).Val() == 0
}
