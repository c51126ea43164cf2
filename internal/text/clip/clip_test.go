package clip

import "testing"

func TestNoCutFallsInsideACharacter(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Characters("経費精算", 4), "経費精算"},
		{Characters("経費精算", 2), "経費…"},
		{Head("経費精算", 12), "経費精算"},
		{Head("経費精算", 7), "経費…"},
		{Prefix("経費精算", 2), ""},
		{Tail("経費精算", 12), "経費精算"},
		{Tail("経費精算", 7), "…精算"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
