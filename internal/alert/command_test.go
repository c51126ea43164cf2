package alert

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnOutageIsRememberedWithoutAHome(t *testing.T) {
	dir := t.TempDir()
	home := filepath.Join(dir, "home")
	if err := os.WriteFile(home, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	m := marker{filepath.Join(home, "cache", "outage"), filepath.Join(dir, "outage")}
	if got := [...]bool{m.clear(), m.set(), m.set(), m.clear(), m.set()}; got != [...]bool{false, true, false, true, true} {
		t.Errorf("clear, set, set, clear and set gave %v", got)
	}
}
