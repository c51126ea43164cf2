package worker

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/settings"
)

// undecoded is what stands in a step's output for bytes that are not text in its charset.
const undecoded = string(utf8.RuneError)

// withoutGarble takes the lines that did not decode out of a step's text and log. The text says so in their place.
// The log keeps their ASCII, which may be an order number or an error code.
func (e *executor) withoutGarble(step *settings.Step, stdout, stderr string) (text, log string) {
	if !strings.Contains(stdout, undecoded) && !strings.Contains(stderr, undecoded) {
		return stdout, stderr
	}
	charset := cmp.Or(step.OutputCharset, "UTF-8")
	note := catalog.OutputNotDecoded.With(charset).In(e.Settings.Language) + "\n"
	var texts, logs strings.Builder
	noted := false
	for line := range strings.Lines(stdout) {
		if !strings.Contains(line, undecoded) {
			texts.WriteString(line)
			continue
		}
		if !noted {
			texts.WriteString(note)
			noted = true
		}
		logs.WriteString("stdout: " + asciiOnly(line))
	}
	for line := range strings.Lines(stderr) {
		if strings.Contains(line, undecoded) {
			line = asciiOnly(line)
		}
		logs.WriteString(line)
	}
	return texts.String(), logs.String() + fmt.Sprintf("\n[each ? is output that is not %s; set the step's output_charset]\n", charset)
}

// asciiOnly returns a whole line, with a ? for each other character.
func asciiOnly(line string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			return '?'
		}
		return r
	}, strings.TrimSuffix(line, "\n")) + "\n"
}
