package office_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestAnIdleTickDoesNotReadThePeopleFile(t *testing.T) {
	o := openEveryKind(t)
	path := filepath.Join(o.dir, "people.csv")
	longAgo := time.Unix(1000, 0)
	wasRead := func() bool {
		var info syscall.Stat_t
		o.must(syscall.Stat(path, &info))
		o.must(os.Chtimes(path, longAgo, time.Time{}))
		return info.Atim.Sec != 1000
	}
	o.imap.DeliverAt(letter{from: aiko, subject: "hire"}.bytes(), time.Now().AddDate(0, 0, -40)) // a fault that lasts
	wasRead()
	o.tick() // which reviews the file
	if !wasRead() {
		t.Skip("this file system does not note when a file is read")
	}
	o.tick()
	if wasRead() {
		t.Error("the people file was read again")
	}
}
