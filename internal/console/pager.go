package console

import (
	"net/url"
	"strconv"
	"strings"
)

const pageSize = 50

// pager has the links to a list's first and next pages. Either may be empty.
type pager struct{ First, Next string }

// address leaves out the parameters that are empty, so that a list's address is short enough to share.
func address(path string, parameters url.Values) string {
	given := url.Values{}
	for name := range parameters {
		if text := parameters.Get(name); text != "" {
			given.Set(name, text)
		}
	}
	return strings.TrimSuffix(path+"?"+given.Encode(), "?")
}

// filters returns the request's parameters without its place in the list.
func (v *visit) filters() url.Values {
	parameters := v.r.URL.Query()
	parameters.Del("cursor")
	return parameters
}

func (v *visit) pagerAt(path string, next int64) (p pager) {
	parameters := v.filters()
	if v.r.URL.Query().Has("cursor") {
		p.First = address(path, parameters)
	}
	if next != 0 {
		parameters.Set("cursor", strconv.FormatInt(next, 10))
		p.Next = address(path, parameters)
	}
	return p
}

// pageOf returns the page that starts at a position in a list, of which at least one more has been read.
func pageOf[T any](v *visit, items []T, start int) ([]T, pager) {
	items = items[min(start, len(items)):]
	if len(items) > pageSize {
		return items[:pageSize], v.pagerAt(v.r.URL.Path, int64(start+pageSize))
	}
	return items, v.pagerAt(v.r.URL.Path, 0)
}
