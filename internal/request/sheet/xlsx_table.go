package sheet

import (
	"archive/zip"
	"slices"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/request/sheet/xmlscan"
)

// A filter or an Excel table sorts only its own columns. Left outside it, the statuses would stay put while their
// rows moved, and a resent sheet would repeat some rows and pass over others. So both grow to take them in.

// An excelTable is a range that was formatted as a table.
type excelTable struct {
	area
	part     *zip.File
	mayWiden bool // it has a header, and no query fills it
}

// tables returns those of a worksheet. One that cannot be read is left as it is.
func (a *archive) tables(worksheet string) (tables []excelTable) {
	links, _ := a.links(worksheet)
	seen := map[string]bool{}
	for _, l := range links {
		if l.kind != "table" || seen[l.target] {
			continue
		}
		seen[l.target] = true
		table := excelTable{part: a.part(l.target)}
		err := a.scan(table.part, func(s *xmlscan.Scanner) {
			for t := range s.Children {
				table.area, _ = parseArea(t.Get("ref"))
				kind := t.Get("tableType")
				table.mayWiden = t.Is("table") && t.Get("headerRowCount") != "0" && (kind == "" || kind == "worksheet")
			}
		})
		if err == nil {
			tables = append(tables, table)
		}
	}
	return tables
}

// holdsRows reports whether a range is that of the rows. A layout of an older version has no first column.
func (l Layout) holdsRows(a area) bool {
	return a.top == l.HeaderRow && (l.FirstColumn == 0 || a.hasColumn(l.FirstColumn))
}

// widens reports whether a table reaches the added columns, by itself or over the layout's bridge.
func (n notes) widens(t excelTable) bool {
	return t.mayWiden && n.holdsRows(t.area) && t.right+len(n.Bridge) == n.Width && len(n.added()) > 0
}

// widensFilter is false where the filter would come to lie over a table, which Excel takes for damage.
func (n notes) widensFilter(filter xmlscan.Tag, tables []excelTable) bool {
	a, ok := parseArea(n.widen(filter).Get("ref"))
	return ok && n.holdsRows(a) && !slices.ContainsFunc(tables, func(t excelTable) bool { return t.overlaps(a) })
}

// widen stretches t's range over the added columns.
func (n notes) widen(t xmlscan.Tag) xmlscan.Tag {
	a, ok := parseArea(t.Get("ref"))
	if !ok || len(n.added()) == 0 {
		return t
	}
	a.right = max(a.right, n.StatusColumn, n.ResultColumn)
	return t.With("ref", a.String())
}

func (e *editor) table() {
	for root := range e.each {
		e.replace(e.widen(root))
		for t := range e.each {
			switch {
			case t.Is("autoFilter"):
				e.replace(e.widen(t))
			case t.Is("tableColumns"):
				e.tableColumns(t)
			default:
				e.keep()
			}
		}
		e.keep()
	}
}

func (e *editor) tableColumns(list xmlscan.Tag) {
	names := slices.Concat(e.Bridge, e.added())
	e.write(list.With("count", strconv.Itoa(list.Int("count", 0)+len(names))).Open())
	last := 0
	for t := range e.each {
		id, _ := strconv.Atoi(t.Get("id"))
		last = max(last, id)
		e.keep()
	}
	for i, name := range names {
		e.write(list.Sibling("tableColumn").With("id", strconv.Itoa(last+1+i), "name", strings.ReplaceAll(name, "\n", "_x000a_")).Empty())
	}
	e.write(list.Close())
}
