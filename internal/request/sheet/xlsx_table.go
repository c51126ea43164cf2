package sheet

import (
	"archive/zip"
	"strconv"
)

// A filter or an Excel table sorts only its own columns. Left outside it, the statuses would stay put while their
// rows moved, and a resent sheet would repeat some rows and pass over others. So both grow to take them in.

// heads reports whether t's range starts at the header.
func (n notes) heads(t tag) bool {
	a, ok := parseArea(t.get("ref"))
	return ok && a.top == n.HeaderRow
}

// widen stretches t's range over the added columns.
func (n notes) widen(t tag) tag {
	a, ok := parseArea(t.get("ref"))
	if !ok || len(n.added()) == 0 {
		return t
	}
	a.right = max(a.right, n.StatusColumn, n.ResultColumn)
	return t.with("ref", a.String())
}

// tableToWiden returns the table that ends where the added columns begin, unless a query fills it.
func (a *archive) tableToWiden(n notes) *zip.File {
	links, _ := a.links(n.Part) // a table that cannot be read is left as it is
	seen := map[string]bool{}
	for _, l := range links {
		if l.kind != "table" || seen[l.target] {
			continue
		}
		seen[l.target] = true
		fits := false
		err := scan(a.part(l.target), func(s *scanner) {
			for t := range s.children {
				ref, _ := parseArea(t.get("ref"))
				fits = t.is("table") && n.heads(t) && ref.right == n.Width && t.get("headerRowCount") != "0" &&
					(t.get("tableType") == "" || t.get("tableType") == "worksheet")
			}
		})
		if err == nil && fits && len(n.added()) > 0 {
			return a.part(l.target)
		}
	}
	return nil
}

func (e *editor) table() {
	for root := range e.each {
		e.replace(e.widen(root))
		for t := range e.each {
			switch {
			case t.is("autoFilter"):
				e.replace(e.widen(t))
			case t.is("tableColumns"):
				e.tableColumns(t)
			default:
				e.keep()
			}
		}
		e.keep()
	}
}

func (e *editor) tableColumns(list tag) {
	count, _ := strconv.Atoi(list.get("count"))
	e.write(list.with("count", strconv.Itoa(count+len(e.added()))).open(false))
	last := 0
	for t := range e.each {
		id, _ := strconv.Atoi(t.get("id"))
		last = max(last, id)
		e.keep()
	}
	for i, name := range e.added() {
		e.write(list.sibling("tableColumn").with("id", strconv.Itoa(last+1+i), "name", name).open(true))
	}
	e.write("</" + qualified(list.Name) + ">")
}
