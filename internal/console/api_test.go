package console

import (
	"archive/zip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/mailrun/mailrun/internal/console/api"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/queue"
)

// openAPI is the part of the description that says what answers look like.
type openAPI struct {
	Paths map[string]map[string]struct {
		Responses map[string]struct {
			Content map[string]struct{ Schema jsonschema.Schema }
		}
	}
	Components struct{ Schemas map[string]*jsonschema.Schema }
}

var readDescription = sync.OnceValues(func() (described openAPI, err error) {
	recorder := httptest.NewRecorder()
	api.Handler(api.Options{}).ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, api.Root+"/openapi.json", nil))
	text := strings.ReplaceAll(recorder.Body.String(), "#/components/schemas/", "#/$defs/") // where a lone schema has them
	err = json.Unmarshal([]byte(text), &described)
	return described, err
})

func description(t testing.TB) openAPI {
	described, err := readDescription()
	if err != nil {
		t.Fatal(err)
	}
	return described
}

// checkAgainstDescription holds every answer of the API, in every test, to what the description says of it.
func (r *rig) checkAgainstDescription(request *http.Request, got answer) {
	r.Helper()
	asked, isAPI := strings.CutPrefix(request.URL.Path, api.Root)
	if !isAPI || request.Header.Get("Origin")+request.Header.Get("Sec-Fetch-Site") != "" { // Another site's call never reaches the API.
		return
	}
	for pattern, methods := range description(r.TB).Paths {
		operation, known := methods[strings.ToLower(request.Method)]
		if fits, _ := path.Match(strings.ReplaceAll(shapeOf(pattern), "{}", "*"), asked); !fits || !known {
			continue
		}
		status := strconv.Itoa(got.status)
		if got.status >= 400 {
			status = "default"
		}
		response, described := operation.Responses[status]
		content, hasType := response.Content[got.header.Get("Content-Type")]
		if !described || !hasType && got.body != "" {
			r.Fatalf("%s: %d with %q is not described", asked, got.status, got.header.Get("Content-Type"))
		}
		if content.Schema.Ref != "" {
			r.checkSchema(&jsonschema.Schema{Ref: content.Schema.Ref, Defs: description(r.TB).Components.Schemas}, got.body)
		}
	}
}

func (r *rig) checkSchema(schema *jsonschema.Schema, body string) {
	r.Helper()
	resolved, err := schema.Resolve(nil)
	r.must(err)
	var decoded any
	r.must(json.Unmarshal([]byte(body), &decoded))
	if err := resolved.Validate(decoded); err != nil {
		r.Fatalf("%v:\n%s", err, body)
	}
}

// call posts JSON to the API.
func (c client) call(path, body string) answer {
	c.r.Helper()
	return c.send(http.MethodPost, api.Root+path, "application/json", body)
}

// start starts a job, and returns its page's path.
func (c client) start(body string) string {
	c.r.Helper()
	return "/jobs/" + decode[job.JSON](c.call("/jobs", body).is(201)).ID
}

func decode[T any](a answer) (decoded T) {
	a.Helper()
	if err := json.Unmarshal([]byte(a.body), &decoded); err != nil {
		a.Fatal(err)
	}
	return decoded
}

func TestAProgramStartsAJobAndFollowsIt(t *testing.T) {
	r := started(t)
	erp := r.as("erp")
	path := erp.start(`{"process": "order", "from": "Aiko@example.com", "subject": "トナー\r\nBcc: x", "text": "rate: 9",
		"params": {"amount": "1,200", "rate": 1.2340}, "files": [{"name": "../見積.txt", "base64": "YmlsbA=="}]}`)
	r.work()
	r.reply(path, boss, "approve\ncomment: fine")
	r.work()

	got := decode[struct {
		job.JSON
		Result string
		Files  []struct{ ID, Name, Kind string }
	}](erp.get(api.Root+path).is(200, `"by":"erp for aiko@example.com"`, `"log":""`))
	if diff := cmp.Diff(map[string]string{"amount": "1200", "rate": "1.234", "voucher": "V-1"}, got.Params); diff != "" {
		t.Error(diff)
	}
	if got.State != queue.Completed || got.From != aiko || got.Subject != "トナー Bcc: x" || got.Result != "Ordered." || got.Approvals[0].Comment != "fine" {
		t.Errorf("got %+v", got)
	}
	if len(got.Files) != 2 || strings.Contains(got.Files[0].Name, "/") || got.Files[1].Kind != "output" {
		t.Fatalf("got %+v", got.Files)
	}
	erp.get(api.Root+path+"/files/"+got.Files[0].ID).is(200, "bill")
	erp.get(api.Root + path[:len(path)-1]).is(404)
}

func TestAnIdempotencyKeyStartsOneJob(t *testing.T) {
	r := started(t)
	const request = `{"process": "order", "params": {"amount": 5}}`
	erp := r.as("erp").with("Idempotency-Key", "k")
	answers := make([]answer, 8)
	var calls sync.WaitGroup
	for i := range answers {
		calls.Go(func() { answers[i] = erp.call("/jobs", request) })
	}
	calls.Wait()
	statuses := map[int]int{}
	for _, got := range answers {
		statuses[got.status]++
		got.is(got.status, decode[job.JSON](answers[0]).ID)
	}
	if diff := cmp.Diff(map[int]int{201: 1, 200: 7}, statuses); diff != "" {
		t.Error(diff)
	}
	erp.call("/jobs", `{"process": "order", "params": {"amount": 6}}`).is(422, "used for another request")
	r.as("shop").with("Idempotency-Key", "k").call("/jobs", request).is(201)
	r.as("shop").with("Idempotency-Key", "").call("/jobs", request).is(422, "is empty")
}

func TestAWrongRequestGetsEveryProblem(t *testing.T) {
	r := started(t, "limits.mail_mb = 1")
	large := base64.StdEncoding.EncodeToString(make([]byte, 1<<20+1))
	for _, c := range []struct {
		body     string
		status   int
		problems []string
	}{
		{`{"process": "order", "from": "x@other.example", "subject": 1, "colour": 1, "params": {"amount": "many", "rate": [1]}, "files": [{"name": "a", "base64": "*"}]}`,
			422, []string{"colour", "subject cannot be a JSON number", "files[0]", "not an allowed sender", "rate: give text", "many"}},
		{`{"process": "order"}`, 422, []string{"mount"}},
		{`{"process": "order", "params": {"amount": 1.5}}`, 422, []string{"amount"}},
		{`{"process": "order", "params": {"amount": 1e3}}`, 422, []string{"amount"}},
		{`{"process": "order", "params": {"amount": 1, "amount": 2}}`, 422, []string{"amount is given more than once"}},
		{`{"process": "order", "params": {"amount": 1, "amuont": 2}}`, 422, []string{"amuont"}},
		{`{"process": "order", "params": {"amount": 1, "voucher": "V-9"}}`, 422, []string{"voucher"}},
		{`{"process": "pay", "Process": "ask"}`, 422, []string{"process is given more than once"}},
		{`{"process": "hire", "from": "aiko@example.com"}`, 422, []string{"not an allowed sender of hire"}},
		{`{"process": "pay", "from": "robot@example.com"}`, 422, []string{"not an allowed sender"}},
		{`{"process": "pay", "from": "Aiko <aiko@example.com>"}`, 422, []string{"bare mail address"}},
		{`{"process": "pay", "text": "` + strings.Repeat("x", 65<<10) + `"}`, 422, []string{"text is too long"}},
		{`{"process": "rows"}`, 422, []string{"sheet"}},
		{``, 422, []string{"no process"}},
		{`[]`, 400, []string{"one JSON object"}},
		{`{"process": "pay"} {}`, 400, []string{"one JSON object"}},
		{"{\"process\": \"pay\", \"text\": \"\x8c\x6f\"}", 400, []string{"UTF-8"}},
		{strings.Repeat("[", 100_000), 400, []string{"one JSON object"}},
		{`{"process": "pay", "files": [{"name": "a", "base64": "` + large + `"}]}`, 413, []string{"1 MB"}},
	} {
		r.as("erp").call("/jobs", c.body).is(c.status, c.problems...)
	}
	r.as("erp").with("Accept-Language", "ja").call("/jobs", `{"process": "none"}`).is(422, "はありません")
	r.get(api.Root+"/jobs").is(200, `"jobs":[]`)
}

func TestAHeldKeyNamesTheRejectedJob(t *testing.T) {
	r := started(t)
	const request = `{"process": "order", "params": {"amount": 5, "number": "PO-1"}}`
	r.as("erp").start(request)
	refusal := decode[struct{ Job string }](r.as("erp").call("/jobs", request).is(422, "PO-1"))
	r.wantState(refusal.Job, queue.Rejected)
}

func TestSomeoneSignedInAsksInTheirOwnName(t *testing.T) {
	r := started(t)
	browser := r.signedIn(olga)
	browser.call("/jobs", `{"process": "pay", "from": "aiko@example.com"}`).is(422, "their own name")
	if from := r.job(browser.start(`{"process": "pay"}`)).From; from != olga {
		t.Errorf("it is from %q", from)
	}
}

func TestTheAPIPagesItsLists(t *testing.T) {
	withAndWithoutRecords(t, func(r *rig) {
		var want, got []string
		for i := range 7 {
			want = append([]string{r.as("erp").start(`{"process": "ask"}`)}, want...)
			r.as("shop").start(`{"process": "order", "params": {"amount": 5}}`)
			if i == 3 {
				r.deliver() // so that the records have some, and only Redis the rest
			}
		}
		for query := "?limit=3"; !strings.HasSuffix(query, "="); {
			page := decode[struct {
				Jobs []job.JSON
				Next string
			}](r.as("erp").get(api.Root + "/jobs" + query).is(200))
			for _, j := range page.Jobs {
				got = append(got, "/jobs/"+j.ID)
			}
			query = "?limit=3&cursor=" + page.Next
		}
		if diff := cmp.Diff(want, got); diff != "" {
			r.Error(diff)
		}
		for _, query := range []string{"limit=0", "limit=501", "cursor=x", "staet=failed", "state=lost", "state=failed&state=queued", "state=failed;x", "since=yesterday"} {
			r.get(api.Root+"/jobs?"+query).is(400, "problems")
		}
		r.get(api.Root+"/nothing").is(404, "openapi.json")
	})
}

func TestAProgramDoesWhatAnOperatorDoes(t *testing.T) {
	r := started(t)
	operator := r.as("operator")
	r.erpIsDown.Store(true)
	path := r.run("order", "toner\namount: 5000")
	operator.call(path+"/reassign", `{"people": ["deputy@example.com"]}`).is(200, `"asked":["deputy@example.com"]`)
	operator.call(path+"/edit", `{"params": {"amount": "lots"}}`).is(422, "lots")
	operator.call(path+"/edit", `{"params": {"amount": 5}}`).is(200, `"amount":"5"`)
	r.work()
	operator.call(path+"/retry", `{"from_step": "check"}`).is(200, `"state":"queued"`)
	r.work()
	operator.call(path+"/skip", ``).is(422, "oucher")
	operator.call(path[:len(path)-1]+"/cancel", ``).is(404)
	operator.call(path+"/skip", fmt.Sprintf(`{"version": %d, "params": {"voucher": "V-7"}}`, r.job(path).Version)).is(200, `"voucher":"V-7"`)
	r.work()
	operator.call(path+"/cancel", `{}`).is(422, "already completed")

	evidence := operator.get(api.Root + path + "/evidence").is(200).body
	files, err := zip.NewReader(strings.NewReader(evidence), int64(len(evidence)))
	r.must(err)
	var names []string
	for _, f := range files.File {
		names = append(names, f.Name)
	}
	answer{TB: t, body: strings.Join(names, " ")}.is(0, "record.json", "record.html", "SHA256SUMS", "out.svg")
}
