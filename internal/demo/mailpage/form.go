package mailpage

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/mailrun/mailrun/internal/demo/sandbox"
)

const uploadMB = 10

type form struct {
	url.Values
	files []sandbox.File
}

// readForm reads part by part, so that it still has the typed fields when a file is too large.
func readForm(r *http.Request) (form, error) {
	f := form{Values: url.Values{}}
	parts, err := r.MultipartReader()
	if err != nil {
		return f, errors.New("this is not the page's form")
	}
	for room := int64(uploadMB << 20); ; {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return f, nil
		}
		var data []byte
		if err == nil {
			data, err = io.ReadAll(io.LimitReader(part, room+1))
		}
		if err != nil {
			return f, errors.New("the upload was cut short")
		}
		room -= int64(len(data))
		switch {
		case room < 0:
			_, _ = io.Copy(io.Discard, r.Body) // a browser shows no answer until it has sent all
			return f, fmt.Errorf("this page takes files of up to %d MB in all", uploadMB)
		case part.FileName() != "":
			f.files = append(f.files, sandbox.File{Name: part.FileName(), Data: data})
		default:
			f.Add(part.FormName(), string(data))
		}
	}
}
