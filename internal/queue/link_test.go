package queue

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
)

func TestAScriptGetsOnlyTheHelpersThatItNeeds(t *testing.T) {
	script := link("release")
	for helper, want := range map[string]bool{"free_slot": true, "wake": true, "load": false, "post": false} {
		if got := strings.Contains(script, "\nfunction "+helper+"("); got != want {
			t.Errorf("it has %s: %t", helper, got)
		}
	}
}

func TestNamesAreFoundOutsideCommentsAndStrings(t *testing.T) {
	got := namesIn("post(job.place, 'keep' .. seen) -- a job's load\nwake(\"it's\")")
	if want := []string{"post", "job", "seen", "wake"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNoTwoHelpersShareAName(t *testing.T) {
	paths, _ := fs.Glob(sources, "lua/shared/*.lua")
	definitions := 0
	for _, path := range paths {
		definitions += strings.Count("\n"+source(path), "\nlocal ")
	}
	if names := len(helpers()); names != definitions {
		t.Errorf("%d helpers have %d names", definitions, names)
	}
}
