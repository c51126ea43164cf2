package database

import (
	"context"
	"strings"
)

// A source is a way through the jobs in the order of their ordinals. It returns what follows FROM, and the column that
// has that order.
type source func(*conditions) (from, ordinal string)

func table(from string) []source {
	return []source{func(*conditions) (string, string) { return from, "ordinal" }}
}

// sources chooses what to go through. Together they have every job that fits. PostgreSQL keeps statistics and chooses
// well by itself. SQLite is told the index that leaves the fewest jobs to look at.
func (db *DB) sources(ctx context.Context, filter Filter) ([]source, error) {
	if !db.sqlite {
		return table("jobs"), nil
	}
	byState := table("jobs INDEXED BY jobs_by_state")
	if len(filter.Processes) == 1 {
		byState = table("jobs INDEXED BY jobs_by_process_and_state")
	}
	if rare, err := db.hasRareState(ctx, filter); rare || err != nil {
		return byState, err
	}
	if filter.Requester != "" {
		return table("jobs INDEXED BY jobs_by_requester"), nil
	}
	if byApprover, chosen, err := db.byApprover(ctx, filter); chosen || err != nil {
		return byApprover, err
	}
	match := matchFor(filter.Texts, filter.Processes)
	switch {
	case filter.Caller != "" && len(filter.Texts) == 0:
		return table("jobs INDEXED BY jobs_by_caller"), nil
	case match != "":
		return []source{func(w *conditions) (string, string) { return jobIndex.join(w, match) }}, nil
	case filter.State != "":
		return byState, nil
	case len(filter.Processes) == 1:
		return table("jobs INDEXED BY jobs_by_process"), nil
	}
	return table("jobs NOT INDEXED"), nil
}

// hasRareState reports whether so few jobs are in the filter's state that all of them can be looked at.
func (db *DB) hasRareState(ctx context.Context, filter Filter) (bool, error) {
	const few = 10_000
	if filter.State == "" {
		return false, nil
	}
	beyond, err := collect(ctx, db.pool, scanOne[int], `SELECT 1 FROM jobs WHERE state = $1 LIMIT 1 OFFSET $2`, string(filter.State), few)
	return len(beyond) == 0, err
}

// byApprover goes through the decisions of each approver who fits. Where many do, their jobs are soon met in any order.
func (db *DB) byApprover(ctx context.Context, filter Filter) (sources []source, chosen bool, err error) {
	const many = 20
	if filter.Approver == "" && filter.ApproverPart == "" {
		return nil, false, nil
	}
	for _, column := range []string{"approver", "on_behalf_of"} {
		addresses := []string{filter.Approver}
		if filter.Approver == "" {
			if addresses, err = db.approversWith(ctx, column, filter.ApproverPart); err != nil {
				return nil, false, err
			}
		}
		for _, address := range addresses {
			sources = append(sources, func(w *conditions) (string, string) {
				w.add("decided." + column + " <> '' AND decided." + column + " = " + w.arg(address))
				return "approvals AS decided CROSS JOIN jobs ON ordinal = decided.job", "decided.job"
			})
		}
	}
	return sources, len(sources) == 0 || len(sources) <= many && len(filter.Texts) == 0, nil
}

// approversWith returns the addresses in a column of approvals that hold a text. It steps through the column's index,
// which DISTINCT would read whole.
func (db *DB) approversWith(ctx context.Context, column, part string) ([]string, error) {
	const steps = `WITH RECURSIVE known(address) AS (SELECT '' UNION ALL
		SELECT (SELECT min(COLUMN) FROM approvals WHERE COLUMN <> '' AND COLUMN > address) FROM known WHERE address IS NOT NULL)
		SELECT address FROM known`
	var w conditions
	w.add(w.contains("address", part))
	return collect(ctx, db.pool, scanOne[string], strings.ReplaceAll(steps, "COLUMN", column)+w.String(), w.args...)
}
