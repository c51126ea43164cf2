package database

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"

	"github.com/mailrun/mailrun/internal/queue"
)

// conditions gathers a WHERE clause. Users' text goes only into its arguments.
type conditions struct {
	terms []string
	args  []any
}

// arg returns the placeholder of a new argument.
func (c *conditions) arg(value any) string {
	c.args = append(c.args, value)
	return "$" + strconv.Itoa(len(c.args))
}

func (c *conditions) add(term string) { c.terms = append(c.terms, term) }

// contains returns the condition that a column has text in it.
func (c *conditions) contains(column, text string) string {
	// SQLite refuses a long pattern. The caller checks each result against the whole text.
	runes := []rune(text)
	escaped := strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(string(runes[:min(len(runes), 500)]))
	return column + ` LIKE ` + c.arg("%"+escaped+"%") + ` ESCAPE '\'`
}

func (c *conditions) String() string { return " WHERE " + strings.Join(c.terms, " AND ") }

// list returns the right side of an IN. An empty list holds nothing.
func list[T any](c *conditions, values []T) string {
	if len(values) == 0 {
		return "(NULL)"
	}
	placeholders := make([]string, len(values))
	for i, value := range values {
		placeholders[i] = c.arg(value)
	}
	return "(" + strings.Join(placeholders, ", ") + ")"
}

func direction(newest bool) string {
	if newest {
		return " DESC"
	}
	return ""
}

// Filter chooses requests. Every field that is set must fit.
type Filter struct {
	// After and Before bound the ordinals, and are themselves left out.
	After, Before int64
	// Processes is nil for all.
	Processes []string
	State     queue.State
	// Requester, Caller and Approver must be equal, and ApproverPart a part of the approver's address.
	Requester, Caller, Approver, ApproverPart string
	// Texts are folded, and must each be in the job's SearchText.
	Texts  []string
	Newest bool
	Limit  int
}

// Hit is a request that a filter chose.
type Hit struct {
	Ordinal int64
	ID      string
}

func scanHit(rows *sql.Rows, hit *Hit) error { return rows.Scan(&hit.Ordinal, &hit.ID) }

// Find returns one page of requests, in the order of their ordinals.
func (db *DB) Find(ctx context.Context, filter Filter) ([]Hit, error) {
	sources, err := db.sources(ctx, filter)
	if err != nil {
		return nil, db.explain(err)
	}
	var hits []Hit
	for _, from := range sources {
		more, err := db.findIn(ctx, from, filter)
		if err != nil {
			return nil, db.explain(err)
		}
		hits = append(hits, more...)
	}
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Compare(a.Ordinal, b.Ordinal) })
	hits = slices.Compact(hits)
	if filter.Newest {
		slices.Reverse(hits)
	}
	return hits[:min(len(hits), filter.Limit)], nil
}

func (db *DB) findIn(ctx context.Context, source source, filter Filter) ([]Hit, error) {
	var w conditions
	from, ordinal := source(&w)
	w.add(ordinal + " > " + w.arg(filter.After))
	w.add(ordinal + " < " + w.arg(filter.Before))
	if filter.Processes != nil {
		w.add("process IN " + list(&w, filter.Processes))
	}
	if filter.State != "" {
		w.add("state = " + w.arg(string(filter.State)))
	}
	if filter.Requester != "" {
		w.add("requester = " + w.arg(filter.Requester))
	}
	if filter.Caller != "" {
		w.add("caller <> '' AND caller = " + w.arg(filter.Caller))
	}
	for _, text := range filter.Texts {
		w.add(w.contains("search", text))
	}
	if decided := decidedBy(&w, filter); decided != "" {
		w.add("EXISTS (SELECT 1 FROM approvals WHERE job = ordinal AND (" + decided + "))")
	}
	query := "SELECT DISTINCT ordinal, id FROM " + from + w.String() + " ORDER BY " + ordinal + direction(filter.Newest) + " LIMIT " + w.arg(filter.Limit)
	return collect(ctx, db.pool, scanHit, query, w.args...)
}

func decidedBy(w *conditions, filter Filter) string {
	switch {
	case filter.Approver != "":
		return w.arg(filter.Approver) + " IN (approver, on_behalf_of)"
	case filter.ApproverPart != "":
		return w.contains("approver", filter.ApproverPart) + " OR " + w.contains("on_behalf_of", filter.ApproverPart)
	}
	return ""
}

// matchFor returns the query for the search index, or "" if that would not help.
func matchFor(texts, processes []string) string {
	var terms []string
	for _, text := range texts {
		for _, gram := range gramsOf(text) {
			terms = append(terms, `"`+gram+`"`)
		}
	}
	if len(processes) > 1 || len(processes) == 1 && len(terms) > 0 {
		either := make([]string, len(processes))
		for i, process := range processes {
			either[i] = `"` + processGram(process) + `"`
		}
		terms = append(terms, "("+strings.Join(either, " OR ")+")")
	}
	return strings.Join(terms, " AND ")
}

// IDsStarting returns up to limit ids that start so, among the processes given or, with nil, among all.
// With a caller, they are of that caller's jobs or of the processes in whole.
func (db *DB) IDsStarting(ctx context.Context, start string, processes []string, caller string, whole []string, limit int) ([]string, error) {
	var w conditions
	w.add("id >= " + w.arg(start))
	w.add("id <= " + w.arg(start+"zzzz"))
	w.add("substr(id, 1, " + strconv.Itoa(len(start)) + ") = " + w.arg(start))
	if processes != nil {
		w.add("process || '' IN " + list(&w, processes)) // Joining '' keeps SQLite to the index of ids.
	}
	if caller != "" && len(whole) > 0 {
		w.add("(caller = " + w.arg(caller) + " OR process || '' IN " + list(&w, whole) + ")")
	} else if caller != "" {
		w.add("caller = " + w.arg(caller))
	}
	ids, err := collect(ctx, db.pool, scanOne[string], "SELECT DISTINCT id FROM jobs"+w.String()+" LIMIT "+w.arg(limit), w.args...)
	return ids, db.explain(err)
}
