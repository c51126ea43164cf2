package demo

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/demo/mailpage"
	"github.com/mailrun/mailrun/internal/demo/sandbox"
	"github.com/mailrun/mailrun/internal/notice"
)

const margin = 18

// transcribe shows a person's mail whole, and a notice by its event, its title and what is particular to it.
func transcribe(m sandbox.Mail) string {
	who := mailpage.LocalPart(m.From) + " -> " + mailpage.LocalPart(m.To)
	headline := notice.Untagged(m.Subject)
	body := m.Text
	if m.Event != "" {
		text := m.Text
		if m.Event != notice.Alert {
			_, text, _ = strings.Cut(text, "\n\n") // the greeting
		}
		title, rest, _ := strings.Cut(text, "\n\n")
		headline = "[" + m.Event + "] " + title
		body = gist(m.Event, rest)
	}
	var names []string
	for _, file := range m.Files {
		if m.Event == notice.Completed && path.Ext(file.Name) == ".csv" {
			body = strings.TrimPrefix(string(file.Data), "\uFEFF") // a batch's results are in its sheet
		}
		names = append(names, file.Name)
	}
	text := entry(who, headline) + indent(strings.Repeat(" ", margin)+"| ", body)
	if len(names) > 0 {
		text += entry("", "+ "+strings.Join(names, ", "))
	}
	return text
}

// gist picks out of a notice's text the paragraph that differs from job to job.
func gist(event, text string) string {
	paragraphs := strings.Split(text, "\n\n")
	switch {
	case event == notice.Started: // who is to approve stands under its only heading
		_, section, _ := strings.Cut(text, " ==\n")
		approvals, _, _ := strings.Cut(section, "\n\n")
		return approvals
	case slices.Contains([]string{notice.Completed, notice.Rejected, notice.Alert}, event) && len(paragraphs) > 1:
		return paragraphs[1]
	}
	return ""
}

func entry(who, what string) string { return fmt.Sprintf("  %-*s%s\n", margin-2, who, what) }

func indent(prefix, text string) string {
	lines := slices.DeleteFunc(strings.Split(strings.ReplaceAll(text, "\r", ""), "\n"), func(line string) bool { return line == "" })
	for i, line := range lines {
		lines[i] = prefix + line + "\n"
	}
	return strings.Join(lines, "")
}
