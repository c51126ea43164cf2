package api

import (
	"context"
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/mailrun/mailrun/internal/console/office"
	"github.com/mailrun/mailrun/internal/job"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/unzip"
)

const idempotencyKey = "Idempotency-Key"

func startJob(c *call) error {
	if err := c.office.MaySubmit(); err != nil {
		return err
	}
	var body newJob
	// Base64 takes four bytes for three, and a little more if it is broken into lines.
	problems, err := c.read(&body, c.office.LargestFiles()*3/2+largestBody)
	if err != nil {
		return err
	}
	s := office.Submission{
		Process: body.Process, From: body.From, Subject: body.Subject, Text: body.Text, Values: body.Params,
		Once: c.r.Header.Get(idempotencyKey), Problems: problems,
	}
	if s.Once == "" && len(c.r.Header.Values(idempotencyKey)) > 0 { // A script's unset variable would otherwise guard nothing.
		s.Problems = append(s.Problems, catalog.Console("The Idempotency-Key is empty."))
	}
	for i, given := range body.Files {
		file, readable := given.decode()
		if readable {
			s.Files = append(s.Files, file)
		} else {
			s.Problems = append(s.Problems, catalog.Console("files[%d] needs a name, and its bytes in standard base64.", i))
		}
	}
	j, created, err := c.office.Submit(c.ctx, s)
	if err != nil {
		return err
	}
	c.w.Header().Set("Location", Root+"/jobs/"+j.ID)
	if created {
		return c.answer(http.StatusCreated, j.JSON())
	}
	return c.answer(http.StatusOK, j.JSON())
}

func (f newFile) decode() (file unzip.File, readable bool) {
	if f.Base64 == nil || strings.TrimSpace(f.Name) == "" {
		return unzip.File{}, false
	}
	data, err := base64.StdEncoding.DecodeString(*f.Base64)
	return unzip.File{Name: f.Name, Data: data}, err == nil
}

func listJobs(c *call) error {
	query, err := c.office.JobQuery(c.r.URL.Query())
	if err != nil {
		return err
	}
	if query.Limit, err = c.limit(); err != nil {
		return err
	}
	found, err := c.office.Jobs(c.ctx, query)
	if err != nil {
		return err
	}
	if found.Incomplete != nil { // A program would take a part of the list for the whole.
		return found.Incomplete
	}
	page := jobPage{Jobs: []job.JSON{}, paged: pagedAt(found.Next)}
	for _, j := range found.Jobs {
		page.Jobs = append(page.Jobs, j.JSON())
	}
	return c.answer(http.StatusOK, page)
}

// story reads the job that the path names. A program gives the whole id.
func (c *call) story() (office.Story, error) {
	id := c.r.PathValue("id")
	story, err := c.office.Story(c.ctx, id)
	if err == nil && story.ID != id {
		err = office.NoSuchJob(id)
	}
	return story, err
}

func getJob(c *call) error {
	story, err := c.story()
	if err != nil {
		return err
	}
	detail := jobDetail{JSON: story.JSON(), Text: story.Text, Files: filesOf(story), Log: story.Log}
	detail.History = append([]queue.Line{}, story.Record.History...)
	detail.Result, _ = story.Progress.Output()
	return c.answer(http.StatusOK, detail)
}

func listFiles(c *call) error {
	story, err := c.story()
	if err != nil {
		return err
	}
	return c.answer(http.StatusOK, fileList{filesOf(story)})
}

func filesOf(story office.Story) []file {
	files := []file{}
	add := func(kind string, some []queue.File) {
		for _, stored := range some {
			files = append(files, file{stored, kind})
		}
	}
	_, output := story.Progress.Output()
	add("input", story.Files)
	add("output", output)
	add("other", story.OtherFiles())
	return files
}

func getFile(c *call) error {
	return download(func(o *office.Office, ctx context.Context, story office.Story) (office.Download, error) {
		return o.File(ctx, story, c.r.PathValue("file"))
	})(c)
}

func download(find func(*office.Office, context.Context, office.Story) (office.Download, error)) func(*call) error {
	return func(c *call) error {
		story, err := c.story()
		if err != nil {
			return err
		}
		found, err := find(c.office, c.ctx, story)
		if err != nil {
			return err
		}
		return found.Send(c.ctx, c.w)
	}
}

// steer serves an action whose body is a Body.
func steer[Body interface{ order() office.Order }](action office.Action) func(*call) error {
	return func(c *call) error {
		var body Body
		problems, err := c.read(&body, largestBody)
		if err != nil {
			return err
		}
		if len(problems) > 0 {
			return office.Refuse(http.StatusUnprocessableEntity, problems...)
		}
		order := body.order()
		order.Action = action
		order.ID = c.r.PathValue("id")
		j, err := c.office.Steer(c.ctx, order)
		if err != nil {
			return err
		}
		return c.answer(http.StatusOK, j.JSON())
	}
}
