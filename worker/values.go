package worker

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

// maxValueBytes is the largest file that a value is read from.
const maxValueBytes = 64 << 10

// collectValues reads the values that a step declares, as text by name. The engine checks their types.
// passedOver names the files that are none of them.
func (w *workspace) collectValues(step *settings.Step) (values map[string]string, passedOver []string, err error) {
	folder := w.path(valuesFolder)
	info, err := os.Lstat(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	if err == nil && !info.IsDir() {
		return nil, nil, errors.New("the step replaced $MAILRUN_VALUES with a link or a file; have it write its values into that folder")
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, nil, err
	}
	values = map[string]string{}
	for _, entry := range entries {
		i := slices.IndexFunc(step.Gives, func(field value.Field) bool { return holdsValue(entry.Name(), field.Name) })
		if i < 0 {
			passedOver = append(passedOver, entry.Name())
			continue
		}
		name := step.Gives[i].Name
		if _, twice := values[name]; twice {
			return nil, nil, fmt.Errorf("%s: two files in $MAILRUN_VALUES give it; have the step write one", name)
		}
		values[name], err = readValue(folder, entry, step.OutputEncoding())
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return values, passedOver, nil
}

// holdsValue reports whether a file is named for a value. Windows knows no case, and its tools like to add .txt.
func holdsValue(file, name string) bool {
	return strings.EqualFold(file, name) || strings.EqualFold(file, name+".txt")
}

// readValue drops the space and line end that `echo 7 > file` adds.
func readValue(folder string, entry fs.DirEntry, enc encoding.Encoding) (string, error) {
	if !entry.Type().IsRegular() {
		return "", errors.New("it is a link or a folder; have the step write a plain file")
	}
	file, err := os.Open(filepath.Join(folder, entry.Name()))
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxValueBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxValueBytes {
		return "", errors.New("it is over 64 KiB; have the step put so much text in $MAILRUN_OUTPUT")
	}
	text, clean := decodeFileText(data, enc)
	if !clean {
		return "", errors.New("it is not plain text; have the step write UTF-8, or set its output_charset")
	}
	return strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")), nil
}
