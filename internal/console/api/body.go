package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// largestBody is the limit of a body apart from its files.
const largestBody = 1 << 20

// nameLength is how much of a wrong name a problem repeats.
const nameLength = 80

// read fills body from the request's JSON object. It reads each member by itself, so that it can return a problem for
// each that is unknown or of the wrong type. An empty body is an object with no members.
func (c *call) read(body any, limit int64) (problems []catalog.Text, err error) {
	data, err := c.readAll(limit)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return nil, err
	}
	if !utf8.Valid(data) {
		return nil, office.Refuse(http.StatusBadRequest, catalog.Console("The body must be in UTF-8."))
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	var members map[string]json.RawMessage
	if err := json.Unmarshal(data, &members); err != nil {
		return nil, office.Refuse(http.StatusBadRequest, catalog.Console("The body must be one JSON object."), catalog.Plain(err.Error()))
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber() // so that no number is out of range
	problems = repeatedNames(decoder)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if problem := readMember(body, name, members[name]); !problem.IsZero() {
			problems = append(problems, problem)
		}
	}
	return problems, nil
}

func (c *call) readAll(limit int64) ([]byte, error) {
	tooLarge := office.Refuse(http.StatusRequestEntityTooLarge, catalog.Console("%s is too long: the limit is %d bytes.", "body", limit))
	if c.r.ContentLength > limit {
		return nil, tooLarge
	}
	data, err := io.ReadAll(http.MaxBytesReader(c.w, c.r.Body, limit))
	if _, isOver := errors.AsType[*http.MaxBytesError](err); isOver {
		return nil, tooLarge
	}
	if err != nil {
		return nil, office.Refuse(http.StatusBadRequest, catalog.Plain(err.Error()))
	}
	return data, nil
}

func readMember(body any, name string, member json.RawMessage) catalog.Text {
	quotedName, _ := json.Marshal(name) // text always encodes
	decoder := json.NewDecoder(bytes.NewReader(slices.Concat([]byte("{"), quotedName, []byte(":"), member, []byte("}"))))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	err := decoder.Decode(body)
	if mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err); isMismatch {
		return catalog.Console("%s cannot be a JSON %s.", clip.Characters(name, nameLength), clip.Characters(mismatch.Value, nameLength))
	}
	if err != nil {
		return catalog.Console("%s cannot be read: %s", clip.Characters(name, nameLength), clip.Characters(err.Error(), 2*nameLength))
	}
	return catalog.Text{}
}

// repeatedNames returns a problem for each name that an object in the next value has twice, since decoding would
// silently keep the last. The JSON must be valid.
func repeatedNames(decoder *json.Decoder) (problems []catalog.Text) {
	opening, _ := decoder.Token()
	if _, isNested := opening.(json.Delim); !isNested {
		return nil
	}
	counts := map[string]int{}
	for decoder.More() {
		if opening == json.Delim('{') {
			token, _ := decoder.Token()
			name, _ := token.(string)
			name = strings.ToLower(name) // as decoding matches names
			counts[name]++
			if counts[name] == 2 {
				problems = append(problems, givenTwice(name))
			}
		}
		problems = append(problems, repeatedNames(decoder)...)
	}
	_, _ = decoder.Token() // the closing bracket
	return problems
}

func givenTwice(name string) catalog.Text {
	return catalog.Console("%s is given more than once.", clip.Characters(name, nameLength))
}
