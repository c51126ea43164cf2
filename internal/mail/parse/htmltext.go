package parse

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/mailrun/mailrun/internal/text/lazy"
	"github.com/mailrun/mailrun/internal/text/markup"
)

// write adds text, with white space collapsed as a browser does it.
func (p *page) write(text string) {
	e := p.top()
	if e.name == "style" {
		noteHiddenClasses(text, p.hiddenClasses)
	}
	if e.hidden || e.tiny {
		return
	}
	for _, r := range text {
		switch {
		case r == '\n' && e.preformatted && len(p.lines) <= maxLines:
			p.breakLine()
		case strings.ContainsRune(" \t\n\r\f\u00a0", r):
			p.spaceDue = p.current.Len() > 0
		default:
			p.signed = e.signature && (p.signed || p.current.Len() == 0)
			if p.spaceDue {
				p.current.WriteByte(' ')
			}
			p.current.WriteRune(r)
			p.spaceDue = false
		}
	}
}

func (p *page) endLine() {
	if p.current.Len() > 0 {
		p.breakLine()
	}
}

func (p *page) breakLine() {
	l := newLine(p.current.String())
	l.signed = p.signed
	if p.top().quoted || p.inHistory {
		l.kind = quoted
		l.unmarked = true
	} else if p.signed && l.kind == written {
		l.kind = signature
	}
	p.lines = append(p.lines, l)
	p.current.Reset()
	p.spaceDue = false
	p.signed = false
}

// addPicture notes an image that travels with the mail (RFC 2392).
func (p *page) addPicture(tag html.Token, l look) {
	scheme, id, _ := strings.Cut(markup.Attribute(tag, "src"), ":")
	if !strings.EqualFold(scheme, "cid") || id == "" {
		return
	}
	shown := line{text: string(appendUnescaped(nil, []byte(id), '%')), kind: picture, signed: l.hidden || l.signature}
	width := cmp.Or(markup.Attribute(tag, "width"), markup.StyleOf(tag)["width"])
	if pixels, err := strconv.ParseUint(strings.TrimSuffix(width, "px"), 10, 16); err == nil {
		shown.width = int(pixels)
	}
	if l.hidden || l.signature || l.quoted || p.inHistory {
		shown.kind = foreignPicture
	}
	p.lines = append(p.lines, shown)
}

var metaPattern = lazy.Regexp(`(?i)<meta[^>]+charset\s*=\s*["']?([\w-]+)`)

// metaCharset returns the label that a page gives itself, within its first 1024 bytes (HTML 4.2.5.4).
func metaCharset(source []byte) string {
	if match := metaPattern().FindSubmatch(source[:min(len(source), 1024)]); match != nil {
		return string(match[1])
	}
	return ""
}
