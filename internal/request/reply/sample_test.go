package reply

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var office = Known{
	Names:  []string{"Tom Baker", "佐藤 太郎", "tom@example.com", "Aiko Yamada", "山田 愛子", "aiko@example.com"},
	Labels: []string{"expense report", "経費精算", "purchase request", "購買申請"},
}

// sample is a reply with its label: a word, "undecided", or "asked again" for a plain decision that is not understood.
type sample struct{ label, text string }

func sampleLines(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimRight(line, "\r\n"); line != "" && line[0] != '#' {
			lines = append(lines, strings.ReplaceAll(line, `\n`, "\n"))
		}
	}
	return lines
}

func samples(t testing.TB, name string) []sample {
	t.Helper()
	var pairs []string
	for _, line := range sampleLines(t, "signatures") {
		key, signature, _ := strings.Cut(line, "\t")
		pairs = append(pairs, "{"+key+"}", signature)
	}
	signatures := strings.NewReplacer(pairs...)
	var all []sample
	label := ""
	for _, line := range sampleLines(t, name) {
		if heading, ok := strings.CutPrefix(line, "== "); ok {
			label = heading
			continue
		}
		all = append(all, sample{label, signatures.Replace(line)})
	}
	return all
}

var sampleSets = []string{"first", "second", "third", "fourth", "hidden"}

func TestSamples(t *testing.T) {
	for _, name := range sampleSets {
		t.Run(name, func(t *testing.T) {
			right, total := map[string]int{}, map[string]int{}
			for _, s := range samples(t, name) {
				got := Read(s.text, office)
				undecided := got.Word == None || got.Word == Thanks
				total[s.label]++
				if got.Word == Word(s.label) || undecided && (s.label == "undecided" || s.label == "asked again") {
					right[s.label]++
					continue
				}
				t.Errorf("%s: %.90q: got %q", s.label, s.text, got)
			}
			t.Logf("read as labelled: %v of %v", right, total)
		})
	}
}

func TestAConditionOnAnyLineStopsAnApproval(t *testing.T) {
	conditions := []string{"Pay half only.", "Not Before April", "max 500", "PS hold it", "半額のみ", "支払保留", "※来月以降で"}
	turn := 0
	for _, name := range sampleSets {
		for _, s := range samples(t, name) {
			if s.label != "approve" || Read(s.text, office).Said != "" { // a comment may say anything
				continue
			}
			lines := strings.Split(s.text, "\n")
			for at := range len(lines) + 1 {
				turn++
				text := strings.Join(slices.Insert(slices.Clone(lines), at, conditions[turn%len(conditions)]), "\n")
				if Read(text, office).Word == Approve {
					t.Errorf("%q approves", text)
				}
			}
		}
	}
}
