package console

import (
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"
)

func TestJobShowsUsersTextAsText(t *testing.T) {
	r := started(t)
	job := r.run("pay", "経費 <script>alert(1)</script>", file(`<img>.txt`, "x"))
	page := r.get(job).is(200, "経費 &lt;script&gt;", "made &lt;b&gt;it", "the &lt;bank&gt; is closed", "dialled &lt;bank&gt;", "&lt;img&gt;.txt", "Failed at step transfer")
	page.lacks("<script>", "<bank>", "<img>", "<b>it", "ZgotmplZ")
	if !strings.HasPrefix(page.header.Get("Content-Security-Policy"), "default-src 'none'") {
		t.Errorf("headers: %v", page.header)
	}
	r.get("/jobs").is(200, "経費 &lt;script&gt;").lacks("<script>")
	r.get("/jobs/nothing").is(404, "There is no job")
}

func TestFilesDownload(t *testing.T) {
	r := started(t)
	contents := map[string]string{`請求書 "4月".html`: "<script>1</script>", "empty": "", "large": strings.Repeat("0123456789", 500_000), "out.svg": "<svg/>"}
	job := r.run("pay", "files", file(`請求書 "4月".html`, "<script>1</script>"), file("empty", ""), file("large", contents["large"]))
	links := r.get(job).find(`href="(/jobs/\w+/files/\w+)"`)
	for _, link := range links {
		got := r.get(link).is(200)
		disposition, parameters, _ := mime.ParseMediaType(got.header.Get("Content-Disposition"))
		if want, known := contents[parameters["filename"]]; !known || got.body != want || disposition != "attachment" ||
			got.header.Get("Content-Type") != "application/octet-stream" || got.header.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("%d bytes came with %v", len(got.body), got.header)
		}
	}
	if len(links) != len(contents) {
		t.Errorf("links: %v", links)
	}
	r.get(r.run("pay", "other") + "/files/" + r.job(job).Files[0].ID).is(404)
}

func TestDamagedFileNeverArrivesWhole(t *testing.T) {
	r := started(t)
	job := r.run("pay", "files", file("small", "abc"), file("large", strings.Repeat("x", 5<<20)))
	client, stored := redis.NewClient(&redis.Options{Addr: r.redis}), r.job(job).Files
	defer client.Close()
	for _, f := range stored {
		r.must(client.SetRange(t.Context(), "{mailrun}:file:"+f.ID, 0, "!").Err())
	}
	r.get(job+"/files/"+stored[0].ID).is(404, "damaged")

	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, r.url+job+"/files/"+stored[1].ID, nil)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	r.must(err)
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err == nil {
		t.Error("the download looked complete")
	}
}

func TestRowsAreFilteredAndPaged(t *testing.T) {
	r := started(t)
	sheet, want := "n\n", map[string][]string{}
	for row := 2; row < 125; row++ {
		state, cell := "rejected", "many"
		if row%20 == 0 {
			state, cell = "completed", strconv.Itoa(row*7)
		}
		sheet += cell + "\n"
		want[""], want[state] = append(want[""], strconv.Itoa(row)), append(want[state], strconv.Itoa(row))
	}
	batch := r.run("rows", "sheet", file("rows.csv", sheet))
	for state, numbers := range want {
		if diff := cmp.Diff(numbers, r.admin().walk(batch+"?state="+state, `href="/jobs/\w+-(\d+)"`)); diff != "" {
			t.Errorf("%s: %s", state, diff)
		}
	}
	r.get(batch).is(200, "6 completed", "117 rejected").lacks("ZgotmplZ")
	r.get(batch+"-20").is(200, "Row 20", "Its batch", "Posted.")
	r.get(batch+"/sheet").is(200, "mailrun_status", "140,completed")
	r.get(batch+"?search=280").is(200, "Row 40").lacks("Row 20")
}

func TestAJobsPageTellsItsStory(t *testing.T) {
	r := started(t, withRecords)
	jobs := r.busyOffice()
	r.get(jobs["completed"]).is(200, "Completed at", "何台分ですか。", "2 台分です。", "確認しました。承認します。", "approved by "+boss, "見積書.pdf", "V-1", ">sent<")
	r.get(jobs["waiting"]).is(200, "amount: a lot", "Correction", "amount: 598000")
	r.get(jobs["rejected"]).is(200, "Rejected at", "about ten")
	top, _, _ := strings.Cut(r.get(jobs["failed"]).body, "</section>")
	answer{TB: t, body: top}.is(0, "exit status 1", "the ERP is locked for maintenance", "Retry step place")
}

func TestAChildAndItsOwnerLeadToEachOther(t *testing.T) {
	r := started(t)
	owner := r.run("hire", "new colleague")
	child := "/jobs/" + r.job(owner).Child
	r.get(owner).is(200, "Waiting for its child job", child)
	r.get(child).is(200, "Started by", owner)
	r.as("hr").get(owner).is(200).lacks(child)
}

func TestAJobWhoseProcessHasGoneCanStillBeSeenAndCancelled(t *testing.T) {
	r := newRig(t, "")
	jobs := r.busyOffice()
	for _, name := range []string{`name = "order"`, `["order"] }`, `name = "rows"`, `name = "ask"`} {
		r.rewrite("mailrun.toml", name, strings.Replace(name, `"`, `"new-`, 1))
	}
	r.reload()
	r.serve(r.Settings)
	for _, job := range jobs {
		for _, action := range []string{"", "/retry", "/rewind", "/skip", "/edit", "/reassign", "/cancel"} {
			if got := r.get(job + action); got.status != 200 && got.status != 303 {
				t.Errorf("%s%s: got %d", job, action, got.status)
			}
		}
	}
	r.get("/").is(200, "has gone from the settings")
	r.get("/report").is(200)
	r.admin().act(jobs["failed"], "edit", "value.amount", "5").is(422, "is not in")
	r.admin().act(jobs["failed"], "cancel").is(303)
}
