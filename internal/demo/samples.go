package demo

import (
	"io/fs"
	"path"

	"github.com/mailrun/mailrun/internal/demo/mailpage"
	"github.com/mailrun/mailrun/internal/demo/sandbox"
)

// The demo's people, as files/people.csv has them. Tom manages Emma and Sam, and Mori manages Aiko and Kenji.
const (
	emma     = "emma@example.com"
	sam      = "sam@example.com"
	tom      = "tom@example.com"
	aiko     = "aiko@example.com"
	kenji    = "kenji@example.com"
	mori     = "mori@example.com"
	ops      = "ops@example.com"
	stranger = "stranger@elsewhere.example"
)

// mail is a request whose attachments are the files in one folder under files.
func mail(from, subject, text, folder string) sandbox.Draft {
	d := sandbox.Draft{From: from, Subject: subject, Text: text}
	names, _ := fs.Glob(files, "files/"+folder+"/*") // the pattern is sound
	for _, name := range names {
		data, _ := files.ReadFile(name) // it was just listed
		d.Files = append(d.Files, sandbox.File{Name: path.Base(name), Data: data})
	}
	return d
}

// samples are for the mail page. The story has other senders for the same files, or these would be held as repeats.
func samples() []mailpage.Sample {
	return []mailpage.Sample{
		{Name: "osaka", Title: "Needs approval", Draft: mail(sam, "Expense report: Osaka trip", "amount: 68,400", "osaka")},
		{Name: "supplies", Title: "Wrong amount", Draft: mail(aiko, "【経費精算】4月分 事務用品", "金額：１８，２００円", "supplies")},
		{Name: "conference", Title: "One line", Draft: mail(sam, "Expense report: conference", "amount: 55000", "conference")},
		{Name: "mileage", Title: "A sheet", Draft: mail(sam, "Mileage for April", "", "mileage")},
		{Name: "help", Title: "Help", Draft: sandbox.Draft{From: sam, Subject: "help"}},
		{Name: "stranger", Title: "A stranger", Draft: strangersMail},
	}
}

var strangersMail = sandbox.Draft{From: stranger, Subject: "Expense report", Text: "amount: 900000"}
