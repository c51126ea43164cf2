package records

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// The sample was written through the three stages, and is never changed. A later version of the tables adds its own.
func TestSampleOfVersion1Opens(t *testing.T) {
	t.Parallel()
	const payment, batch = "64affde89599af2f2bf9", "94ac7c9072e3be57bdd3"
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/version1")))
	r := newRig(t, pair{table: fmt.Sprintf("[records]\ndatabase = %q\nfiles = %q\n", "sqlite:"+filepath.Join(dir, "records.db"), filepath.Join(dir, "records"))})
	r.record()

	equal(t, r.find(Query{Search: "出張", Approver: boss}), payment)
	equal(t, r.find(Query{Parent: batch}), batch+"-2 "+batch+"-3")
	equal(t, r.mails(MailQuery{Action: "reject"}), "<Osaka>")
	equal(t, r.mails(MailQuery{Search: "saka"}), "<Osaka>")
	files, err := r.evidence(payment)
	must(t, err)
	equal(t, files["input/bill.txt"], "the bill")
	contains(t, files[pageName], "within budget", "request@example.com")
	files, err = r.evidence(batch)
	must(t, err)
	contains(t, files["o.csv"], "A2,completed,booked")
	equal(t, files["output/row 3 - slip.txt"], "x\n")
	r.reconcile()
	holder, err := r.q.KeyHolder(t.Context(), "rows", "a1")
	must(t, err)
	equal(t, holder, batch+"-2")
}
