// Package records keeps what happened, for years, and finds it again.
//
// Redis holds the work under way. With [records] in the settings, `send` copies every change to a database and every
// ended job's files to a store; see [Beside]. A [Reader] answers from both, and from Redis alone where there are no
// records, so its callers need not know which:
//
//	r := records.NewReader(s, q) // reaches nothing yet, and is safe for concurrent use
//	defer r.Close()
//	mine := r.Within(records.Scope{Processes: []string{"invoice"}}) // for a caller with limited access
//
//	page, err := mine.Jobs(ctx, records.Query{Search: "出張", Newest: true, Limit: 50}) // page.Next is the next Cursor
//	mails, err := mine.Mails(ctx, records.MailQuery{Action: "ignore", Newest: true, Limit: 50})
//	record, err := mine.Record(ctx, "3fa9")         // one job, purged or not, by its id or a unique start
//	err = q.Load(ctx, record.AllFiles[0], w)         // a file, from Redis or the store
//	err = mine.WriteZip(ctx, w, record)             // the evidence folder
//	err = mine.WriteCSV(ctx, w, records.Query{})    // for Excel
//	month, err := records.ParsePeriod("2026-12", s.Zone)
//	lines, err := mine.Report(ctx, month)
//
// # When something fails
//
// A change reaches the records at least once, and is stored once. Redis purges no job and frees no file until the
// database has committed its record and the store has given the file back. Records that cannot be written raise one
// alert and stop nothing. Records that cannot be read leave a list with what Redis has, and with Incomplete set; a
// report or an export fails instead, since it would be believed.
package records
