package program

import (
	"bytes"
	"encoding/json"
	"errors"
	"unicode/utf16"
	"unicode/utf8"
)

// maxLine is the longest line that a session may print on stdout.
const maxLine = 1 << 20

var errEndlessLine = errors.New("the session printed over 1 MiB without a line break")

// A message is a line of a session's stdout that is meant for mailrun: ready, an answer, or a fault.
type message struct {
	ready bool
	id    string
	exit  int
	text  string
	// fault is set for a line that breaks the protocol.
	fault error
}

// parseMessage reports false for a line that is only the program's chatter. That includes JSON such as a log record
// or a copy of the job, which have an id too, but other keys and no exit.
func parseMessage(line string) (message, bool) {
	var keys map[string]json.RawMessage
	if json.Unmarshal([]byte(line), &keys) != nil {
		return message{}, false
	}
	id := keys["id"]
	exit := keys["exit"]
	text := keys["text"]
	whole := id != nil && exit != nil
	lacksExit := id != nil && text != nil && len(keys) == 2
	lacksID := exit != nil && (len(keys) == 1 || text != nil && len(keys) == 2)
	if !whole && !lacksExit && !lacksID {
		ready := string(keys["ready"]) == "true"
		return message{ready: ready}, ready
	}
	var m message
	switch {
	case json.Unmarshal(id, &m.id) != nil:
		m.fault = errors.New(`the session's answer needs the job's "id", as a string`)
	case json.Unmarshal(exit, &m.exit) != nil || string(exit) == "null":
		m.fault = errors.New(`the session's answer needs "exit", as a whole number`)
	case text != nil && json.Unmarshal(text, &m.text) != nil:
		m.fault = errors.New(`the "text" of the session's answer must be a string`)
	}
	return m, true
}

// lines takes a session's stdout, and sorts it into messages and the log.
type lines struct {
	reading  Reading
	log      *Log
	messages chan message
	partial  []byte
	// wasReady is set once the program has said so. Some say it again before each job, which is harmless.
	wasReady bool
	// endless is set once a line has passed maxLine. Nothing after that is read.
	endless bool
}

func (l *lines) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if l.endless {
			break
		}
		l.partial = append(l.partial, piece...)
		if len(l.partial) > maxLine {
			l.endless = true
			l.send(message{fault: errEndlessLine})
		} else if piece[len(piece)-1] == '\n' {
			l.endLine()
		}
	}
	return len(p), nil
}

// endLine takes what has gathered as a whole line.
func (l *lines) endLine() {
	line := l.partial
	l.partial = line[:0]
	var m message
	var isMessage bool
	if bytes.IndexByte(line, '{') >= 0 && !l.endless {
		m, isMessage = parseMessage(l.reading.decode(line))
	}
	if !isMessage || m.fault != nil {
		_, _ = l.log.Write(line)
	}
	if isMessage && (!m.ready || !l.wasReady) {
		l.wasReady = l.wasReady || m.ready
		l.send(m)
	}
}

// send never waits. When the channel is full, the program has answered more than it was asked, and its session ends.
func (l *lines) send(m message) {
	select {
	case l.messages <- m:
	default:
	}
}

// escapeToASCII writes JSON's other characters as \u escapes, so that it reads the same in any code page.
func escapeToASCII(encoded []byte) []byte {
	escaped := make([]byte, 0, len(encoded)+1)
	for _, r := range string(encoded) {
		if r < utf8.RuneSelf {
			escaped = append(escaped, byte(r))
			continue
		}
		var units [2]uint16
		for _, unit := range utf16.AppendRune(units[:0], r) {
			const digits = "0123456789abcdef"
			escaped = append(escaped, '\\', 'u', digits[unit>>12], digits[unit>>8&15], digits[unit>>4&15], digits[unit&15])
		}
	}
	return escaped
}
