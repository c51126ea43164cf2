package people_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/japanese"

	"github.com/mailrun/mailrun/internal/people"
)

const staff = "Address,Name,Manager,Deputy,Away until,Groups\r\n" +
	"Aiko@Example.com,山田　愛子,Tom <boss@example.com>,,,\r\n" +
	"boss@example.com,Tom Baker,fumi@example.com,dee@example.com,2027/1/8,\"Finance, sales\"\r\n" +
	",,,,,\r\n" +
	"fumi@example.com,Fumi Oda,,,,finance\r\n"

func file(t testing.TB, text, charset string) *people.File {
	path := filepath.Join(t.TempDir(), "people.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return &people.File{Path: path, Charset: charset}
}

func TestAFileAsExcelSavesIt(t *testing.T) {
	shiftJIS, _ := japanese.ShiftJIS.NewEncoder().String(staff)
	for charset, text := range map[string]string{"utf-8": "\ufeff" + staff, "shift_jis": shiftJIS} {
		d, err := file(t, text, charset).Directory()
		if err != nil {
			t.Fatal(err)
		}
		aiko, _ := d.Find("aiko+x@example.com")
		boss, _ := d.Find(aiko.Manager)
		got := fmt.Sprint(aiko.Name, boss.Groups, boss.Away("2027-01-08"), boss.Away("2027-01-09"), aiko.Away("2027-01-08"), d.Doubts())
		if want := "山田 愛子[finance sales] true false false [row 3: deputy: dee@example.com is not listed]"; got != want {
			t.Errorf("%s: got %s, want %s", charset, got, want)
		}
	}
}

func TestWrongRowsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"address\nnobody\n":                           "row 2: address",
		"address,name\n,Ken\n":                        "row 2: address: it is empty",
		"address\na@example.com\nA+x@example.com\n":   "row 3: address: a+x@example.com is in row 2 too",
		"address,away_until\na@example.com,soon\n":    "row 2: away_until",
		"address,language\na@example.com,Japanese\n":  "row 2: language",
		"address,name,Name\na@example.com,Ann,Anne\n": "name",
		"mail\na@example.com\n":                       "address",
	} {
		_, err := file(t, text, "").Directory()
		if !errors.Is(err, people.ErrBroken) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestEntries(t *testing.T) {
	d, err := file(t, staff, "").Directory()
	if err != nil {
		t.Fatal(err)
	}
	request := people.Request{Requester: "aiko@example.com", Values: map[string]string{"buyer": "Ken@example.com"}}
	for entry, want := range map[people.Entry]string{
		"x@example.com":                       "[x@example.com]",
		"@finance":                            "[boss@example.com fumi@example.com]",
		"@legal":                              `nobody in the people file is in the group "legal"`,
		"{requester}":                         "[aiko@example.com]",
		"{requester.manager.manager}":         "[fumi@example.com]",
		"{requester.manager.manager.manager}": "fumi@example.com has no manager in the people file: fill it in at row 5",
		"{buyer}":                             "[ken@example.com]",
		"{seller}":                            "no value for seller",
	} {
		if got := fmt.Sprint(d.Resolve(entry, request)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", entry, got, want)
		}
	}
}

func BenchmarkTenThousandPeople(b *testing.B) {
	var text strings.Builder
	text.WriteString("address,name,manager,groups\n")
	for n := range 10000 {
		fmt.Fprintf(&text, "p%d@example.com,Person %d,p%d@example.com,g%d\n", n, n, n/10, n%50)
	}
	path := file(b, text.String(), "").Path
	for b.Loop() {
		if _, err := (&people.File{Path: path}).Directory(); err != nil {
			b.Fatal(err)
		}
	}
}
