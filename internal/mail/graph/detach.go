package graph

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/emersion/go-message"
	"github.com/emersion/go-message/textproto"
)

// A file is an attachment.
type file struct {
	name, contentType string
	data              []byte
}

// detach takes the attachments out of a mail, and leaves the rest as it is.
func detach(whole []byte) (bare []byte, files []file, err error) {
	body := bufio.NewReader(bytes.NewReader(whole))
	header, err := textproto.ReadHeader(body)
	if err != nil {
		return nil, nil, err
	}
	kind, params, _ := (&message.Header{Header: header}).ContentType()
	if kind != "multipart/mixed" {
		return nil, nil, errors.New("it has no files")
	}
	var out bytes.Buffer
	kept := textproto.NewMultipartWriter(&out)
	if err := errors.Join(textproto.WriteHeader(&out, header), kept.SetBoundary(params["boundary"])); err != nil {
		return nil, nil, err
	}
	for parts := textproto.NewMultipartReader(body, params["boundary"]); ; {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a mail that is cut short.
			err = kept.Close()
			return out.Bytes(), files, err
		}
		if err != nil {
			return nil, nil, err
		}
		f, isFile, err := readFile(part)
		if isFile {
			files = append(files, f)
		} else {
			err = copyPart(kept, part)
		}
		if err != nil {
			return nil, nil, err
		}
	}
}

func readFile(part *textproto.Part) (f file, isFile bool, err error) {
	header := message.Header{Header: part.Header}
	disposition, params, _ := header.ContentDisposition()
	if disposition != "attachment" {
		return f, false, nil
	}
	f.name = params["filename"]
	f.contentType, _, _ = header.ContentType()
	header.Set("Content-Type", "application/octet-stream") // The bytes of a text are not to be converted.
	decoded, err := message.New(header, part)
	if err == nil {
		f.data, err = io.ReadAll(decoded.Body)
	}
	return f, true, err
}

func copyPart(to *textproto.MultipartWriter, part *textproto.Part) error {
	body, err := to.CreatePart(part.Header)
	if err == nil {
		_, err = io.Copy(body, part)
	}
	return err
}
