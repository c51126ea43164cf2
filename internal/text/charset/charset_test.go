package charset

import "testing"

func TestEveryAliasNamesAnEncoding(t *testing.T) {
	for alias := range aliases {
		if _, ok := Lookup(alias); !ok {
			t.Errorf("%s is unknown", alias)
		}
	}
	if _, ok := Lookup("unknown-8bit"); ok {
		t.Error("unknown-8bit is known")
	}
}

func TestDecode(t *testing.T) {
	for _, c := range []struct{ label, data, want string }{
		{" CP932", "\x87\x40\x8co", "①経"},
		{"cp50221", "\x1b(I9\x1b(B\r\n", "ｹ\r\n"},
		{"shift_jis", "\ufeff経", "経"},
		{"utf-8", "\xff\xfea\x00", "a"},
		{"utf-8", "a", "a"},
		{"utf-8", "\x8co", ""},
		{"utf-8", "\ufeff\x8co", ""},
		{"utf-8", "\x1b$B7P", ""},
	} {
		enc, _ := Lookup(c.label)
		if text, clean := Decode(enc, []byte(c.data)); clean != (c.want != "") || clean && text != c.want {
			t.Errorf("%q as %s = %q, clean %v", c.data, c.label, text, clean)
		}
	}
}
