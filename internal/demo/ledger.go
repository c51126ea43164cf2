package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/mailrun/mailrun/worker"
)

const (
	yenPerKM    = 25
	longestTrip = 2000
)

// ledger is the office's books: a text file, which cannot be written while a lock file stands beside it.
type ledger struct {
	dir string
	mu  sync.Mutex
}

func (l *ledger) path() string     { return filepath.Join(l.dir, "ledger.txt") }
func (l *ledger) lockPath() string { return filepath.Join(l.dir, "ledger.lock") }

// Locked reports whether booking fails just now.
func (l *ledger) Locked() bool {
	_, err := os.Stat(l.lockPath())
	return err == nil
}

// Lock locks or unlocks the ledger.
func (l *ledger) Lock(locked bool) error {
	if locked {
		return os.WriteFile(l.lockPath(), nil, 0o600)
	}
	return os.RemoveAll(l.lockPath())
}

// bookExpense is the last step. It is not repeatable, since booking twice would pay twice.
func (o *office) bookExpense(_ context.Context, job worker.Job) (string, error) {
	entry, err := o.ledger.book(job, job.Params["amount"])
	if err != nil {
		return "", err
	}
	return bookedText.With(entry, job.Results["report"]).In(o.language(job)), nil
}

// bookMileage runs once for each row of a sheet.
func (o *office) bookMileage(_ context.Context, job worker.Job) (string, error) {
	km, err := strconv.Atoi(job.Params["km"])
	if err != nil || km < 1 || km > longestTrip {
		return "", worker.Reject(wrongTripText.With(longestTrip).In(o.language(job)))
	}
	entry, err := o.ledger.book(job, strconv.Itoa(km*yenPerKM))
	if err != nil {
		return "", err
	}
	return tripText.With(km*yenPerKM, entry).In(o.language(job)), nil
}

func (l *ledger) book(job worker.Job, yen string) (entry int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintf(job.Log, "booking %s yen in %s\n", yen, l.path())
	if l.Locked() {
		fmt.Fprintf(job.Log, "found %s, so nothing was booked\n", l.lockPath())
		return 0, errors.New("the ledger is locked")
	}
	books, err := l.read()
	if err != nil {
		return 0, err
	}
	entry = bytes.Count(books, []byte("\n")) + 1
	return entry, os.WriteFile(l.path(), fmt.Appendf(books, "%d  %-7s %6s yen  %-17s  job %s\n", entry, job.Process, yen, job.From, job.ID), 0o600)
}

func (l *ledger) read() ([]byte, error) {
	books, err := os.ReadFile(l.path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return books, err
}
