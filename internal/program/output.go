package program

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/mailrun/mailrun/internal/text/charset"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

// maxOutput is how many bytes are kept of each stream. It is even, so that a cut does not shift UTF-16.
const maxOutput = 64 << 10

// Reading says how the bytes that a program writes become text. The text is valid UTF-8 without NULs or colour
// codes, and has U+FFFD wherever the bytes did not decode.
type Reading struct {
	// Charset is what the program writes in. Nil is UTF-8.
	Charset encoding.Encoding
	// Mask returns the secrets to hide. It may be nil, and is not called for a program that writes nothing.
	Mask func() *Mask
}

func (r Reading) mask() *Mask {
	if r.Mask == nil {
		return nil
	}
	return r.Mask()
}

var terminalCode = lazy.Regexp(`\x1b\[[0-9;?]*[A-Za-z]`)

func (r Reading) decode(data []byte) string {
	enc := r.Charset
	if enc == nil {
		enc = unicode.UTF8
	}
	text, _ := charset.Decode(enc, data)
	return plain(text)
}

// plain drops NULs, and the codes that programs write for a terminal even where there is none.
func plain(text string) string {
	text = strings.ReplaceAll(text, "\x00", "")
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return terminalCode().ReplaceAllString(text, "")
}

// Text treats text that is already decoded as a program's stdout is treated: it hides secrets and keeps the start.
func (r Reading) Text(text string) string {
	var start head
	_, _ = start.Write([]byte(text))
	r.Charset = nil
	return start.take(r)
}

// head keeps the start of what is written to it. Its memory serves one run after another.
type head struct {
	kept  []byte
	total int64
}

func (h *head) Write(p []byte) (int, error) {
	h.total += int64(len(p))
	h.kept = append(h.kept, p[:min(len(p), maxOutput-len(h.kept))]...)
	return len(p), nil
}

// take returns what was written, and forgets it.
func (h *head) take(r Reading) string {
	kept := h.kept
	total := h.total
	*h = head{kept: kept[:0]}
	if total == 0 {
		return ""
	}
	text := r.decode(kept)
	if total <= maxOutput {
		return r.mask().Hide(text)
	}
	text = strings.TrimSuffix(text, string(utf8.RuneError)) // The cut may have split a character.
	return fmt.Sprintf("%s\n[%d more bytes were cut]\n", r.mask().hideBeforeCut(text), total-maxOutput)
}

// A Log keeps the end of what is written to it. It is safe for concurrent use.
type Log struct {
	mu    sync.Mutex
	kept  []byte
	total int64
}

func (l *Log) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total += int64(len(p))
	if len(l.kept) > 2*maxOutput {
		l.kept = append(l.kept[:0], l.kept[len(l.kept)-maxOutput:]...)
	}
	l.kept = append(l.kept, p[max(len(p)-maxOutput, 0):]...)
	return len(p), nil
}

// Take returns what was written since the last call.
func (l *Log) Take(r Reading) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	kept := l.kept
	total := l.total
	l.kept = kept[:0]
	l.total = 0
	if total == 0 {
		return ""
	}
	if total <= maxOutput {
		return r.mask().Hide(r.decode(kept))
	}
	last := kept[len(kept)-maxOutput:]
	// In Shift_JIS and its kind, only a line's start is sure to be the start of a character.
	if end := bytes.IndexByte(last[:1024], '\n'); end >= 0 && last[end+1] != 0 {
		last = last[end+1:]
	}
	text := strings.TrimLeft(r.decode(last), string(utf8.RuneError))
	return fmt.Sprintf("[%d earlier bytes were cut]\n%s", total-int64(len(last)), r.mask().hideAfterCut(text))
}
