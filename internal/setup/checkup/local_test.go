package checkup_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/mailrun/mailrun/internal/setup/checkup"
	"github.com/mailrun/mailrun/internal/testbed"
)

func needUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("this needs Unix file modes")
	}
}

func TestEveryProgramIsLookedFor(t *testing.T) {
	needUnix(t)
	r := newRig(t)
	r.write("good.sh", "#!/bin/sh\n", 0o755)
	r.write("plain.sh", "#!/bin/sh\n", 0o644)
	r.top += "\nalert_command = [\"./page.sh\"]"
	r.steps = `step = [
		{ name = "good", command = ["./good.sh", "new.txt"] },
		{ name = "given", command = ["sh", "plain.sh"] },
		{ name = "inline", command = ["sh", "-c", "./good.sh a.b"] },
		{ name = "gone", command = ["./gone.sh"] },
		{ name = "script", command = ["sh", "lost.sh"] },
		{ name = "plain", command = ["./plain.sh"] },
		{ name = "go", function = "book" },
		{ name = "boss", approvers = ["boss@office.test"] },
	]`
	found := r.check()
	for _, step := range []string{"good", "given", "inline"} {
		found.has(checkup.OK, "programs", `step "`+step+`"`)
	}
	found.has(checkup.Problem, "programs", `step "gone"`, "gone.sh does not exist")
	found.has(checkup.Problem, "programs", `step "script"`, "lost.sh does not exist")
	found.has(checkup.Problem, "programs", `step "plain"`, "chmod +x")
	found.has(checkup.Problem, "programs", "alert_command", "page.sh")
	found.has(checkup.Note, "programs", `step "go"`, `"book"`)
	found.omits(`step "boss"`)
}

func TestTemplates(t *testing.T) {
	r := newRig(t)
	r.top += "\ntemplates = \"notices\""
	r.check().has(checkup.Problem, "templates", "there is no folder")

	r.write("notices/en/started.txt", "On it.\n", 0o644)
	r.check().has(checkup.OK, "templates")

	r.write("notices/en/received.txt", "{{.NoSuchThing}}", 0o644)
	r.write("notices/en/done.txt", "Done.", 0o644)
	found := r.check()
	found.has(checkup.Problem, "templates", "NoSuchThing")
	found.has(checkup.Problem, "templates", "done.txt", "overrides nothing")
}

func TestPeopleWhoWouldGetNoMail(t *testing.T) {
	r := newRig(t)
	r.top = `admins = ["ops@it.test", "robot@office.test", "ken@office.test"]` + "\n" + `recipients.allow = ["*@office.test", "aiko@branch.test"]`
	r.senders = `allow = ["*@office.test", "*@branch.test", "aiko@branch.test", "*"]` + "\nverify = \"dkim\""
	r.steps = `step = [{ name = "boss", approvers = ["Boss@HQ.test"] }]`
	found := r.check()
	found.has(checkup.Problem, "recipients", "admin ops@it.test", "recipients.allow")
	found.has(checkup.Problem, "recipients", "robot@office.test is the robot")
	found.has(checkup.Problem, "recipients", "approver boss@hq.test")
	found.has(checkup.Warning, "recipients", "sender *@branch.test ")
	found.has(checkup.Warning, "recipients", "sender * ")
	for _, reachable := range []string{"ken@", "sender aiko@", "sender *@office.test"} {
		found.omits(reachable)
	}

	r.top = `admins = ["ops@it.test"]`
	r.check().atMost(checkup.OK, "recipients")
}

func TestWeakOrUnfinishedSenderRules(t *testing.T) {
	r := newRig(t)
	r.imap = table("imap", testbed.IMAP(t, testbed.Embedded()).Account)
	for verify, want := range map[string]string{
		`verify = "none"`:         "under any name",
		`verify = "microsoft365"`: "anyone can forge outside Microsoft 365",
		"verify = \"dmarc\"\nauthserv_id = \"mx.example.com\"": "no mail is verified",
	} {
		r.senders = "allow = [\"*@example.com\"]\n" + verify
		found := r.check()
		found.has(checkup.Warning, "senders", want)
		found.has(checkup.Warning, "settings", "example.com", "senders.allow")
	}
}

func TestAProcessOpenToSendersWhoAreIgnored(t *testing.T) {
	r := newRig(t)
	r.senders = "allow = [\"aiko@office.test\", \"*@branch.test\"]\nverify = \"dkim\""
	r.steps += "\nsenders = [\"*@office.test\", \"ken@branch.test\", \"mia@hq.test\"]"
	found := r.check()
	found.has(checkup.Warning, "senders", "open to mia@hq.test")
	found.omits("open to *@office.test")
	found.omits("open to ken@")
}

func TestACertificateThatWillSoonExpire(t *testing.T) {
	r := newRig(t)
	server := testbed.Graph(t)
	signInWith := func(certificate string) {
		r.imap = strings.Replace(server.Table(server.Addr),
			fmt.Sprintf("client_secret_file = %q", server.API.OAuth.ClientSecretFile), fmt.Sprintf("certificate_file = %q", certificate), 1)
	}
	signInWith(server.Tokens.Certify(time.Now().AddDate(1, 0, 0)))
	r.check().atMost(checkup.OK, "secrets")

	end := time.Now().UTC().AddDate(0, 0, 20)
	signInWith(server.Tokens.Certify(end))
	found := r.check()
	found.has(checkup.Warning, "secrets", "expires on "+end.Format(time.DateOnly))
	found.has(checkup.OK, "graph", "signed in")
}

func TestSecretsThatAnyoneCanRead(t *testing.T) {
	needUnix(t)
	r, box := newRig(t), testbed.IMAP(t, testbed.Embedded()).Account
	box.PasswordFile = r.write("password", testbed.Password, 0o640)
	r.imap = table("imap", box)
	r.check().atMost(checkup.OK, "secrets")

	r.write("password", testbed.Password, 0o644)
	r.redis = strings.Replace(r.redis, "//", "//:in-the-url@", 1)
	found := r.check()
	found.has(checkup.Warning, "secrets", box.PasswordFile, "chmod 600")
	found.has(checkup.Warning, "secrets", "mailrun.toml", "chmod 600")
	found.omits("in-the-url")
}

func TestThePeopleFileIsRead(t *testing.T) {
	r := newRig(t)
	r.top = "people = \"people.csv\"\nadmins = [\"@ops\"]\nrecipients.allow = [\"@ops\", \"@staff\"]"
	r.senders = "allow = [\"@staff\", \"aiko@office.test\"]\nverify = \"dkim\""
	r.steps = `step = [{ name = "boss", approvers = ["aiko@office.test", "@finanse"] }]`
	r.check().has(checkup.Problem, "people", "people.csv")

	r.write("people.csv", "address,groups\naiko@office.test,staff\naiko@office.test,ops\n", 0o644)
	r.check().has(checkup.Problem, "people", "row 3")

	r.write("people.csv", "address,manager,groups\naiko@office.test,gone@office.test,staff finance\nken@office.test,,ops\n", 0o644)
	found := r.check()
	found.has(checkup.Warning, "people", "gone@office.test is not listed")
	found.has(checkup.Warning, "people", "@finanse")
	found.omits("group @staff")
	found.atMost(checkup.OK, "recipients")

	r.top = "people = \"people.csv\"\nadmins = [\"@ops\"]\nrecipients.allow = [\"ken@office.test\"]"
	r.check().has(checkup.Warning, "recipients", "sender @staff")
}

func TestEverySecretsFileIsLookedAt(t *testing.T) {
	needUnix(t)
	r := newRig(t)
	r.write("erp.token", "a long enough token", 0o644)
	r.write("bank.password", "secret", 0o644)
	r.top += "\naccess = [{ name = \"erp\", token_file = \"erp.token\", role = \"view\" }]"
	r.steps = "command = [\"sh\"]\nsecrets = { BANK = \"bank.password\" }"
	found := r.check()
	found.has(checkup.Warning, "secrets", "erp.token", "chmod 600")
	found.has(checkup.Warning, "secrets", "bank.password", "chmod 600")
}
