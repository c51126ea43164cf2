package demo

import (
	"io/fs"
	"path"
	"slices"
)

// The demo's people.
const (
	aiko     = "aiko@example.com"
	kenji    = "kenji@example.com"
	mori     = "mori@example.com"
	ops      = "ops@example.com"
	stranger = "stranger@elsewhere.example"
)

type person struct{ Address, Role string }

func people() []person {
	return []person{{aiko, "staff"}, {kenji, "staff"}, {mori, "approver"}, {ops, "operator"}, {stranger, "not allowed"}}
}

// sample is a ready mail. Its attachments are the folder of its name under files.
type sample struct {
	Name, Title string
	draft
}

func samples() []sample {
	all := []sample{
		{"osaka", "Needs approval", draft{From: aiko, Subject: "Expense report: Osaka trip", Text: "amount: 68,400"}},
		{"supplies", "Wrong amount", draft{From: kenji, Subject: "【経費精算】4月分 事務用品", Text: "金額：１８，２００円"}},
		{"conference", "One line", draft{From: kenji, Subject: "Expense report: conference", Text: "amount: 55000"}},
		{"mileage", "A sheet", draft{From: aiko, Subject: "Mileage for April"}},
		{"help", "Help", draft{From: aiko, Subject: "help"}},
		{"stranger", "A stranger", draft{From: stranger, Subject: "Expense report", Text: "amount: 900000"}},
	}
	for i, s := range all {
		names, _ := fs.Glob(files, "files/"+s.Name+"/*") // the pattern is sound
		for _, name := range names {
			data, _ := files.ReadFile(name) // it was just listed
			all[i].Files = append(all[i].Files, attachment{path.Base(name), data})
		}
	}
	return all
}

// sampleCalled returns that sample, or else the first.
func sampleCalled(name string) sample {
	all := samples()
	return all[max(slices.IndexFunc(all, func(s sample) bool { return s.Name == name }), 0)]
}
