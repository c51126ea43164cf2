package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mailrun/mailrun/internal/testbed"
)

func TestASessionTakesRowAfterRowInOneBrowser(t *testing.T) {
	form := startPractice()
	defer form.Close()
	site := reception{form.URL, testbed.Need(t, "chromium"), loopbackOnly}
	output := t.TempDir()
	var in, out bytes.Buffer
	for i, params := range []map[string]string{
		{"visitor": "Ken", "company": "Sato Trading", "date": "2027-03-01"},
		{"visitor": "Mia", "company": "Closed on Saturday", "date": "2027-03-06"},
		{"visitor": "佐藤 健", "date": "2027-03-02"},
	} {
		must(t, json.NewEncoder(&in).Encode(map[string]any{"id": fmt.Sprint(i), "from": "aiko@example.com", "params": params, "output": output}))
	}
	must(t, site.session(t.Context(), &in, &out))

	want := []string{
		`{"ready":true}`,
		`{"id":"0","exit":0,"text":"Ken is registered. The pass number is V-0001."}`,
		`{"id":"1","exit":65,"text":"Reception is open from Monday to Friday. Please choose another date."}`,
		`{"id":"2","exit":0,"text":"佐藤 健 is registered. The pass number is V-0002."}`,
	}
	if diff := cmp.Diff(want, strings.Split(strings.TrimSpace(out.String()), "\n")); diff != "" {
		t.Fatalf("the session said (-want +got):\n%s", diff)
	}
	if last := form.visits[1]; last.Company != "" {
		t.Errorf("the last row took over the company %q", last.Company)
	}
	_, err := os.Stat(filepath.Join(output, "registration.png"))
	must(t, err)
}
