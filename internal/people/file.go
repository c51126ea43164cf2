package people

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/request/value"
)

// ErrBroken is wrapped by errors that mean the people file cannot be used. Whatever depends on it then waits.
var ErrBroken = errors.New("the people file cannot be used")

// File is the people file on disk. It is read when someone is first looked up, and again whenever it has changed.
type File struct {
	Path    string
	Charset string // of a CSV file with no byte-order mark
	Locale  value.Locale

	mutex     sync.Mutex
	stamp     string
	directory *Directory
	err       error
}

// Stamp is a text that changes when the file does. It costs no reading.
func (f *File) Stamp() string {
	info, err := os.Stat(f.Path)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

// Directory returns the file's people.
func (f *File) Directory() (*Directory, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if stamp := f.Stamp(); stamp != f.stamp {
		f.stamp = stamp
		f.directory, f.err = f.read()
	}
	if f.err != nil {
		return nil, fmt.Errorf("%w: %s: %w", ErrBroken, f.Path, f.err)
	}
	return f.directory, nil
}

func (f *File) read() (*Directory, error) {
	data, err := os.ReadFile(f.Path)
	if err != nil {
		return nil, err
	}
	table, err := sheet.ReadTable(filepath.Base(f.Path), data, f.Charset, "address", "name", "manager", "deputy", "away_until", "language", "groups")
	if err != nil && strings.EqualFold(filepath.Ext(f.Path), ".csv") && !utf8.Valid(data) {
		return nil, fmt.Errorf(`%w If it is in another charset than %s, put that at the top of the settings, as in charset = "shift_jis"`, err, f.Charset)
	}
	if err != nil {
		return nil, err
	}
	return New(table, f.Locale)
}
