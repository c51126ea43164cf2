package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/worker"
)

// largestLine, in yen, also keeps a total from overflowing.
const largestLine = 100_000_000

type expense struct {
	date, item string
	yen        int64
	hasReceipt bool
}

// report is the first step: it reads the attached lines, checks them against the claim, and writes report.txt.
// The claim must be right, because it decides whether an approval is needed.
func (o *office) report(ctx context.Context, job worker.Job) (string, error) {
	return report(ctx, job, o.language(job))
}

func report(ctx context.Context, job worker.Job, language string) (string, error) {
	expenses, err := readExpenses(ctx, job.Input, language)
	if err != nil {
		return "", err
	}
	var total int64
	var lines, flagged strings.Builder
	for _, e := range expenses {
		total += e.yen
		fmt.Fprintf(&lines, "%s %10d  %s", e.date, e.yen, e.item)
		if !e.hasReceipt {
			lines.WriteString("  ** NO RECEIPT **")
			flagged.WriteString("\n" + noReceiptText.With(e.item, e.yen).In(language))
		}
		lines.WriteString("\n")
	}
	if claimed := job.Params["amount"]; claimed != strconv.FormatInt(total, 10) {
		return "", worker.Reject(wrongSumText.With(total, claimed).In(language))
	}
	text := fmt.Sprintf("Expense report of %s\n\n%sTotal      %10d  yen\n", job.From, &lines, total)
	summary := summaryText.With(len(expenses), total).In(language) + flagged.String()
	return summary, os.WriteFile(filepath.Join(job.Output, "report.txt"), []byte(text), 0o600)
}

func readExpenses(ctx context.Context, input, language string) ([]expense, error) {
	attached, err := readFolder(input)
	if err != nil {
		return nil, err
	}
	table, err := sheet.Read(ctx, attached, sheet.Spec{CharsetName: "utf-8", MaxRows: 1000, Columns: []value.Field{
		{Name: "date", Aliases: []string{"日付"}, Type: value.Date, Required: true},
		{Name: "item", Aliases: []string{"内容"}, Required: true},
		{Name: "amount", Aliases: []string{"金額"}, Type: value.Integer, Required: true},
		{Name: "receipt", Aliases: []string{"領収書"}},
	}})
	if problem, isWrong := errors.AsType[catalog.Text](err); isWrong {
		return nil, worker.Reject(problem.In(language))
	}
	if err != nil {
		return nil, err
	}
	var expenses []expense
	var wrong []string
	for _, row := range table.Rows {
		yen, _ := strconv.ParseInt(row.Values["amount"], 10, 64) // 0 if there is none
		if len(row.Problems) > 0 {
			wrong = append(wrong, wrongRowText.With(row.Number, catalog.Join(row.Problems)).In(language))
		} else if yen < 1 || yen > largestLine {
			wrong = append(wrong, wrongRowText.With(row.Number, wrongYenText.With(largestLine)).In(language))
		}
		hasReceipt := slices.ContainsFunc(attached, func(f sheet.File) bool { return strings.EqualFold(f.Name, row.Values["receipt"]) })
		expenses = append(expenses, expense{row.Values["date"], row.Values["item"], yen, hasReceipt})
	}
	if len(wrong) > 0 {
		return nil, worker.Reject(strings.Join(wrong, "\n"))
	}
	return expenses, nil
}

func readFolder(dir string) (attached []sheet.File, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		attached = append(attached, sheet.File{Name: entry.Name(), Data: data})
	}
	return attached, err
}
