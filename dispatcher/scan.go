package dispatcher

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// longestScan is how long a mail may wait for its files. After that an empty file is taken to be what was sent.
const longestScan = time.Hour

// signOfAFile also finds parts that are no file to mailrun, such as a signature, which a server may count.
var signOfAFile = lazy.Regexp(`(?im)^content-(disposition:|type:\s*(application/|image/|message/|text/calendar))`)

// isBeingScanned reports whether a mail's files have yet to arrive. Microsoft Defender can deliver a mail first and
// its files once they are scanned. Until then they are missing or empty, or a placeholder stands in for them.
func isBeingScanned(m fetched, read *parse.Mail) bool {
	if time.Since(m.source.Arrived) > longestScan {
		return false
	}
	if m.source.HasFiles && m.stream == nil && len(read.Files) == 0 && !signOfAFile().Match(m.raw) {
		return true
	}
	microsoft := m.mailbox.IsMicrosoft()
	return slices.ContainsFunc(read.Files, func(file parse.File) bool {
		return isPlaceholder(file.Name) || file.Size == 0 && (microsoft || !mayBeEmpty(file.Name))
	})
}

func isPlaceholder(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, "atp scan in progress") || strings.HasPrefix(name, "safe attachments scan in progress")
}

// mayBeEmpty is true of plain text, and of sheets, whose senders are told at once that there is nothing in them.
func mayBeEmpty(name string) bool {
	return sheet.Candidate(name) || slices.Contains([]string{"", ".txt", ".log", ".dat", ".bin"}, strings.ToLower(path.Ext(name)))
}
