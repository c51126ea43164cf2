package engine

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

// Attachment is a file that comes with a request.
type Attachment struct {
	Name string
	Size int64
	Open func() (io.Reader, error)
	// Embedded marks a picture shown in a mail's text, which may be no more than a logo.
	Embedded bool
}

// Request asks for a job, by mail or by `submit`.
type Request struct {
	ID, From, Subject, Text string
	// Thread has the Message-IDs under which notices go, the request's own last.
	Thread  []string
	Process *settings.Process
	Files   []Attachment
	Checked
}

// Checked is a request's parameters and sheet, read by its process's rules.
type Checked struct {
	value.Result
	batch *Batch
}

// Reason lists every problem, one on each line.
func (c Checked) Reason(language string) string { return catalog.Join(c.Problems).In(language) }

// Check reads a new request's parameters and sheet. An error is a failure to read a file, not a problem in it.
func Check(s *settings.Settings, p *settings.Process, given []value.Pair, files []Attachment) (Checked, error) {
	return Checked{Result: value.Resolve(p.Params, nil, given, p.Locale)}.withSheet(s, p, files)
}

func (c Checked) withSheet(s *settings.Settings, p *settings.Process, files []Attachment) (Checked, error) {
	if len(p.Columns) == 0 {
		return c, nil
	}
	rows, err := readSheet(s, p, files)
	if problem, wrong := errors.AsType[catalog.Text](err); wrong {
		c.Problems = append(c.Problems, problem)
		return c, nil
	}
	if err == nil {
		c.batch = newBatch(rows)
	}
	return c, err
}

// recheck reads new values over the job's own. One that was refused before stays a problem until it is replaced.
func (j *Job) recheck(given []value.Pair) Checked {
	var unanswered []value.Field
	for _, field := range j.fields() {
		typed, wrong := j.Progress.Wrong[field.Name]
		if !wrong || slices.ContainsFunc(given, func(pair value.Pair) bool { return pair.Name == field.Name }) {
			continue
		}
		if given = append(slices.Clip(given), value.Pair{Name: field.Name, Value: typed}); typed == "" {
			unanswered = append(unanswered, field)
		}
	}
	result := value.Resolve(j.fields(), j.Params, given, j.Spec.Locale)
	for _, field := range unanswered {
		delete(result.Values, field.Name)
		if result.Wrong[field.Name] = ""; !field.Required || field.Default != "" { // else Resolve has asked for it
			result.Problems = append(result.Problems, field.Problem(catalog.New("please give one value.", "値を 1 つご記入ください。")))
		}
	}
	return Checked{Result: result}
}

func readSheet(s *settings.Settings, p *settings.Process, files []Attachment) (*sheet.Sheet, error) {
	var candidates []sheet.File
	for _, file := range files {
		if !sheet.Candidate(file.Name) {
			continue
		}
		data := make([]byte, file.Size)
		content, err := file.Open()
		if err == nil {
			_, err = io.ReadFull(content, data)
		}
		if err != nil {
			return nil, err
		}
		candidates = append(candidates, sheet.File{Name: file.Name, Data: data})
	}
	return sheet.Read(context.Background(), candidates, sheet.Spec{
		Columns: p.Columns, Locale: p.Locale, Charset: p.Encoding, CharsetName: p.Charset, MaxRows: int(s.Limits.Rows),
	})
}

// stored presents a job's files as attachments.
func (f Flow) stored(ctx context.Context, files []queue.File) []Attachment {
	attachments := make([]Attachment, len(files))
	for i, file := range files {
		attachments[i] = Attachment{Name: file.Name, Size: file.Size, Open: func() (io.Reader, error) {
			content := bytes.NewBuffer(make([]byte, 0, file.Size))
			return content, f.Queue.Load(ctx, file, content)
		}}
	}
	return attachments
}

// Upload stores attachments in Redis, for a job or notice to keep.
func (f Flow) Upload(ctx context.Context, attachments []Attachment) ([]queue.File, error) {
	files := make([]queue.File, len(attachments))
	for i, attachment := range attachments {
		content, err := attachment.Open()
		if err == nil {
			files[i], err = f.Queue.Store(ctx, attachment.Name, attachment.Size, content)
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Entry uploads a request's files and returns its job, queued or rejected, with each answer it may get.
func (f Flow) Entry(ctx context.Context, r Request) (queue.Entry, error) {
	files, err := f.Upload(ctx, r.Files)
	if err != nil {
		return queue.Entry{}, err
	}
	j := &Job{Spec: r.Process, s: f.Settings, Job: &queue.Job{ID: r.ID, Process: r.Process.Name, From: r.From, Subject: r.Subject, Text: r.Text, Files: files}}
	j.Progress.Thread = r.Thread
	j.start(r.Checked, "")
	entry := queue.Entry{Job: j.Job, Notices: j.Change("").Notices}
	if j.Key != "" {
		entry.TakenReason = taken(j.Spec, j.Params).In(j.s.Language)
		entry.Taken = j.rejection(notice.Content{Kind: notice.Invalid, Reason: entry.TakenReason}).To(notice.Rejected, j.ID, j.From)
	}
	if len(j.Twins) > 0 {
		entry.Twin = Answer(notice.Rejected, j.From, notice.Content{Kind: notice.Twin, Subject: j.Subject, Thread: r.Thread, Process: j.Process})
	}
	return entry, nil
}

// start puts a new or corrected request at its first step, or rejects it with its problems.
func (j *Job) start(checked Checked, kind string) {
	p := &j.Progress
	p.Done, p.Again, p.Next, p.Wrong, p.Batch = nil, nil, j.Spec.Steps[0].Name, checked.Wrong, checked.batch
	if j.Rows != nil { // the rows of the sheet that this one replaces
		p.Batch = &Batch{}
		if checked.batch != nil {
			*p.Batch = *checked.batch
		}
		p.Batch.Discard, j.Rows = true, nil
	}
	j.Params, j.Key, j.Twins = checked.Values, "", nil
	j.Revision++
	j.startAfresh()
	j.advance()
	j.addTwin()
	if len(checked.Problems) > 0 {
		j.State, j.Reason = queue.Rejected, checked.Reason(j.s.Language)
		j.tell(notice.Rejected, j.rejection(notice.Content{Kind: notice.Invalid, Reason: j.Reason}))
		return
	}
	j.State, j.Key = queue.Queued, keyOf(j.Spec, j.Params)
	content := j.summary()
	content.Kind = kind
	j.tell(notice.Received, content)
}

// addTwin notes the fingerprint by which the same request would be known again, if it has files, or values
// other than the defaults.
func (j *Job) addTwin() {
	defaults := value.Resolve(j.fields(), nil, nil, j.Spec.Locale).Values
	if len(j.Files) == 0 && maps.Equal(j.Params, defaults) || j.IsRow() {
		return
	}
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode([]any{j.From, j.Process, j.Params, contents(j.Files)}) // plain data
	if twin := hex.EncodeToString(sum.Sum(nil)[:12]); !slices.Contains(j.Twins, twin) {
		j.Twins = append(j.Twins, twin)
	}
}

// contents identifies files whatever their names and order.
func contents(files []queue.File) []string {
	sums := make([]string, len(files))
	for i, file := range files {
		sums[i] = file.SHA256
	}
	slices.Sort(sums)
	return sums
}
