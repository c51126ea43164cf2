package console

import (
	"fmt"
	"html"
	"io"
	"mime"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"

	"github.com/mailrun/mailrun/internal/queue"
)

func TestJobShowsUsersTextAsText(t *testing.T) {
	r := started(t)
	job := r.run("pay", "経費 <script>alert(1)</script>", file(`<img>.txt`, "x"))
	page := r.get(job).is(200, "経費 &lt;script&gt;", "made &lt;b&gt;it", "the &lt;bank&gt; is closed", "dialled &lt;bank&gt;", "&lt;img&gt;.txt", "Failed at step transfer")
	page.lacks("<script", "<bank>", "<img>", "<b>it", "ZgotmplZ")
	if !strings.HasPrefix(page.header.Get("Content-Security-Policy"), "default-src 'none'") {
		t.Errorf("headers: %v", page.header)
	}
	r.get("/jobs").is(200, "経費 &lt;script&gt;").lacks("<script")
	r.get("/jobs/nothing").is(404, "There is no job")
}

func TestApprovalIsShownButNotItsToken(t *testing.T) {
	r := started(t)
	job := r.run("ask", "leave")
	j := r.job(job)
	r.get(job).is(200, "waiting for boss@example.com", "/cancel").lacks(j.Progress.Ask.Token, "/skip", "/retry")
	r.get("/outbox").is(200, "boss@example.com").lacks(j.Progress.Ask.Token)
	r.post(job+"/skip", j.Version).is(422, "an approval cannot be skipped")
}

func TestActionsCarryTheVersion(t *testing.T) {
	r := started(t)
	for action, want := range map[string]queue.State{"retry": queue.Failed, "skip": queue.Completed, "cancel": queue.Cancelled} {
		job := r.run("pay", action)
		seen := r.job(job).Version
		r.get(job).is(200, fmt.Sprintf(`name="version" value="%d"`, seen), job+"/"+action)
		r.post(job+"/"+action, 0).is(400, "Nothing was done")
		r.post(job+"/"+action, seen).is(303)
		r.post(job+"/"+action, seen).is(409, "has changed since you saw it", "last change was by console")
		if now := r.job(job).Version; now != seen+1 {
			t.Errorf("%s: version %d became %d", action, seen, now)
		}
		if r.work(); r.job(job).State != want {
			t.Errorf("%s: the job is %s", action, r.job(job).State)
		}
	}
}

func TestUnknownOutcomeWarnsBeforeARetry(t *testing.T) {
	r := started(t)
	job := r.run("pay", "salary")
	j := r.job(job)
	j.Failure = queue.Unknown
	_, err := r.Queue.Update(t.Context(), j.Job, queue.Change{By: "test", What: "crashed"})
	r.must(err)
	r.get(job).is(200, "The outcome is unknown", "it will be done twice")
}

func TestFilesDownload(t *testing.T) {
	r := started(t)
	contents := map[string]string{`請求書 "4月".html`: "<script>1</script>", "empty": "", "large": strings.Repeat("0123456789", 500_000), "out.svg": "<svg/>"}
	job := r.run("pay", "files", file(`請求書 "4月".html`, "<script>1</script>"), file("empty", ""), file("large", contents["large"]))
	links := find(r.get(job), `href="(/jobs/\w+/files/\w+)"`)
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

func find(page answer, pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(page.body, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

// walk follows a list to its last page, and returns what pattern matched on the way.
func (r *rig) walk(path, pattern string) (found []string) {
	r.Helper()
	for next := []string{path}; len(next) > 0; {
		page := r.get(next[0]).is(200)
		items := find(page, pattern)
		if len(items) > pageSize {
			r.Errorf("%s has %d lines", next[0], len(items))
		}
		found, next = append(found, items...), find(page, `rel="next" href="([^"]+)"`)
	}
	return found
}

func TestJobsAreFilteredAndPaged(t *testing.T) {
	r := started(t)
	want := map[string][]string{"state=failed": nil, "process=gone": nil}
	for i := range 130 {
		process, from := []string{"pay", "ask"}[i%2], []string{aiko, "b+c@example.com"}[i%10/9]
		entry := r.entry(process, from, "job")
		r.add(entry)
		for query, matches := range map[string]bool{
			"": true, "state=queued&process=pay": process == "pay", "from=+B%2BC@example.com": from != aiko, "process=ask&from=" + aiko: process == "ask" && from == aiko,
		} {
			if matches {
				want[query] = slices.Insert(want[query], 0, entry.Job.ID)
			}
		}
	}
	for query, ids := range want {
		if diff := cmp.Diff(ids, r.walk("/jobs?"+query, `href="/jobs/(\w+)"`)); diff != "" {
			t.Errorf("%s: %s", query, diff)
		}
	}
	r.get("/jobs?state=broken").is(400, "There is no state")
	r.get("/jobs?cursor=-1").is(400)
	if id := want[""][0]; r.get("/jobs?id=Re:+pay+[%23"+id+"]").header.Get("Location") != "/jobs/"+id {
		t.Error("a notice's subject does not lead to its job")
	}
}

func TestRowsAreFilteredAndPaged(t *testing.T) {
	r := started(t)
	sheet, want := "n\n", map[string][]string{}
	for row := 2; row < 125; row++ {
		state, cell := "rejected", "many"
		if row%20 == 0 {
			state, cell = "completed", "1"
		}
		sheet += cell + "\n"
		want[""], want[state] = append(want[""], strconv.Itoa(row)), append(want[state], strconv.Itoa(row))
	}
	batch := r.run("rows", "sheet", file("rows.csv", sheet))
	for state, numbers := range want {
		if diff := cmp.Diff(numbers, r.walk(batch+"?state="+state, `href="/jobs/\w+-(\d+)"`)); diff != "" {
			t.Errorf("%s: %s", state, diff)
		}
	}
	r.get(batch).is(200, "6 completed", "117 rejected").lacks("ZgotmplZ")
	r.get(batch+"-20").is(200, "Row 20", "in batch", "made &lt;b&gt;it")
	r.get(batch+"/sheet").is(200, "mailrun_status", "1,completed")
}
