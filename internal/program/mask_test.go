package program

import (
	"strings"
	"testing"
)

func TestMask(t *testing.T) {
	mask := NewMask([]string{"", "hunter2", "hunter2-longer", `pa"ss<あ`, "first line of a key\nsecond line of a key\n"})
	for text, want := range map[string]string{
		"hunter2-longer hunter2":                          "[hidden] [hidden]",
		`"pa\"ss<\u3042" "pa\"ss\u003cあ"`:                 `"[hidden]" "[hidden]"`,
		"first line of a key\r\nsecond line of a key\r\n": "[hidden]\r\n[hidden]\r\n",
		"hun\x1b[0mter\x002":                              "[hidden]",
		"hunter":                                          "hunter",
	} {
		if got := (Reading{Mask: func() *Mask { return mask }}).Text(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestACutLeavesNoPartOfASecret(t *testing.T) {
	const secret = "QWERTYUIOPASDF"
	reading := Reading{Mask: func() *Mask { return NewMask([]string{secret}) }}
	for kept := 1; kept < len(secret); kept++ {
		padding := strings.Repeat(".", maxOutput-kept)
		var log Log
		_, _ = log.Write([]byte(secret + padding))
		if got := reading.Text(padding+secret) + log.Take(reading); strings.ContainsAny(got, secret) {
			t.Errorf("with %d letters before the cut, got %q", kept, strings.ReplaceAll(got, ".", ""))
		}
	}
}
