package database

import "database/sql"

// A searchIndex is SQLite's index of a table's column `search`. PostgreSQL has none, and reads the column through.
type searchIndex struct{ name, table string }

var (
	jobIndex  = searchIndex{"job_search", "jobs"}
	mailIndex = searchIndex{"mail_search", "mails"}
)

// join returns the table as the index goes through it, and the column that has its order.
func (i searchIndex) join(w *conditions, match string) (from, ordinal string) {
	w.add(i.name + " MATCH " + w.arg(match))
	return i.name + " CROSS JOIN " + i.table + " ON ordinal = " + i.name + ".rowid", i.name + ".rowid"
}

func (t *tx) index(i searchIndex, ordinal int64, process, search string) error {
	if !t.sqlite {
		return nil
	}
	return t.exec(`INSERT INTO `+i.name+` (rowid, grams) VALUES ($1, $2)`, ordinal, indexed(process, search))
}

// unindex gives the index the words that it was given, since it keeps no copy of them.
func (t *tx) unindex(i searchIndex, ordinal int64) error {
	if !t.sqlite {
		return nil
	}
	scan := func(rows *sql.Rows, words *string) error {
		var process, search string
		err := rows.Scan(&process, &search)
		*words = indexed(process, search)
		return err
	}
	given, err := collect(t.ctx, t, scan, `SELECT process, search FROM `+i.table+` WHERE ordinal = $1`, ordinal)
	if err != nil || len(given) == 0 {
		return err
	}
	return t.exec(`INSERT INTO `+i.name+` (`+i.name+`, rowid, grams) VALUES ('delete', $1, $2)`, ordinal, given[0])
}
