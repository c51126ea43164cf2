package job

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/request/reply"
	"github.com/mailrun/mailrun/internal/request/sheet"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/text/clip"
)

// correction is what a requester's reply would change.
type correction struct {
	values []value.Pair
	// questions are about values that the reply names and that could not be read.
	questions []catalog.Text
	// sent are the reply's files that matter, and files all that would then be in force.
	sent, files []queue.File
	// unsettled are the files of which it cannot be told whether they add to the earlier ones or replace them.
	unsettled []queue.File
}

func (c correction) isSomething() bool { return len(c.values)+len(c.questions)+len(c.sent) > 0 }

// isCorrectable reports whether a reply can start the job again. An error is the people file's.
func (j *Job) isCorrectable() (bool, error) {
	if j.State != queue.Rejected || j.Spec == nil || j.Progress.Final || !j.damage.IsZero() {
		return false, nil
	}
	if j.From == "" {
		return true, nil
	}
	return j.settings.Takes(j.Spec, j.From)
}

// FilesAfter returns the files that the job would have after a reply, if that may restart it with a sheet.
func (j *Job) FilesAfter(r Replied) (files []queue.File, needsSheet bool) {
	if correctable, _ := j.isCorrectable(); !correctable || len(j.Spec.Columns) == 0 {
		return nil, false
	}
	word := reply.Read(r.words(), j.known(r)).Word
	if word == reply.RunAnyway {
		return j.Files, true
	}
	c := j.correctionIn(r, word)
	return c.files, c.isSomething() && len(c.unsettled) == 0
}

func (j *Job) correctionIn(r Replied, word reply.Word) correction {
	var c correction
	c.values, c.questions = r.values(j.fields(), j.Spec.Locale)
	attached, pictures := j.sortFiles(r)
	if offered := j.Progress.Offered; offered != nil && (word == reply.Add || word == reply.Replace) {
		attached = withNamesakes(offered.Files, attached)
		c.values = slices.Concat(unanswered(offered.Values, c.values), c.values)
	}
	saysMore := len(c.values)+len(attached) > 0
	switch {
	case word == reply.Thanks && !saysMore:
		c.files = j.Files // the pictures are logos
	case word == reply.Thanks && len(c.values) == 0 && !slices.ContainsFunc(attached, isNoPicture):
		c.sent = attached
		c.unsettled = attached
	case saysMore: // pictures in the text are kept, and displace nothing
		c.sent = slices.Concat(attached, pictures)
		c.files, c.unsettled = settle(j.withoutRefusedZip(attached), attached, word)
		c.files = Distinct(slices.Concat(c.files, pictures))
	case word == reply.Add || word == reply.Replace:
		c.sent = pictures
		c.files, _ = settle(j.Files, pictures, word)
	case len(j.Files) == 0 && strings.TrimSpace(r.Text) == "":
		c.sent = pictures
		c.files = pictures
	default:
		c.sent = pictures
		c.unsettled = pictures
	}
	return c
}

// sortFiles returns a reply's attachments, and the pictures in its text that the job does not have already.
func (j *Job) sortFiles(r Replied) (attached, pictures []queue.File) {
	for i, file := range r.Stored {
		switch {
		case isCard(file) && !slices.ContainsFunc(j.Files, isCard):
		case !r.Files[i].Embedded:
			attached = append(attached, file)
		case !slices.Contains(contents(j.Files), file.SHA256):
			pictures = append(pictures, file)
		}
	}
	return attached, pictures
}

// unanswered returns those of the earlier values that no later one replaces.
func unanswered(earlier, later []value.Pair) []value.Pair {
	return slices.DeleteFunc(slices.Clone(earlier), func(pair value.Pair) bool { return isGiven(later, pair.Name) })
}

func isGiven(given []value.Pair, name string) bool {
	return slices.ContainsFunc(given, func(pair value.Pair) bool { return pair.Name == name })
}

// settle returns the files in force once sent ones have joined earlier ones, and those of them that it cannot place.
func settle(earlier, sent []queue.File, word reply.Word) (files, unsettled []queue.File) {
	switch {
	case len(sent) == 0:
		return slices.Clone(earlier), nil
	case word == reply.Replace:
		return slices.Clone(sent), nil
	case word == reply.Add || len(earlier) == 0:
		return withNamesakes(earlier, sent), nil
	}
	files = slices.Clone(earlier)
	for _, file := range sent {
		at := namesake(earlier, file)
		if at < 0 && slices.Contains(contents(earlier), file.SHA256) {
			continue // it has come again under another name
		}
		if at < 0 && loneOfType(sent, file) >= 0 {
			at = loneOfType(earlier, file)
		}
		if at < 0 {
			unsettled = append(unsettled, file)
		} else {
			files[at] = file
		}
	}
	return files, unsettled
}

// loneOfType returns the position of the only one among files that has the type of another, or -1.
func loneOfType(files []queue.File, other queue.File) int {
	isOfType := func(file queue.File) bool { return typeOf(file) == typeOf(other) }
	at := slices.IndexFunc(files, isOfType)
	if at < 0 || slices.ContainsFunc(files[at+1:], isOfType) {
		return -1
	}
	return at
}

// typeOf names a file's type. Sheets are one type, since people save theirs in whichever format is at hand.
func typeOf(file queue.File) string {
	extension := strings.ToLower(path.Ext(file.Name))
	switch {
	case extension == ".jpeg":
		return ".jpg"
	case sheet.Is(file.Name):
		return "sheet"
	}
	return extension
}

func isNoPicture(file queue.File) bool {
	return !slices.Contains([]string{".png", ".jpg", ".gif", ".bmp", ".webp", ".svg", ".heic", ".emz", ".wmz"}, typeOf(file))
}

// correct starts a rejected job again with a correction, or asks what its files are meant to be.
func (j *Job) correct(r Replied, c correction) {
	p := &j.Progress
	if len(c.unsettled) > 0 {
		p.Offered = &Offered{Files: c.sent, Values: c.values}
		j.keep(c.sent)
		j.note(catalog.AskedWhichFiles.With(catalog.List(fileNames(c.unsettled))))
		j.help(r, notice.WhichFiles, func(content *notice.Content, language string) {
			content.Said = catalog.List(fileNames(c.unsettled)).In(language)
			content.Names = fileNames(j.Files)
		})
		return
	}
	checked := Checked{Result: j.rereadParams(j.requested(), c.values)}.With(r.Sheet)
	checked.Problems = slices.Concat(c.questions, checked.Problems)
	if zips := j.refusedZips(c.files); len(zips) > 0 {
		checked.Problems = append(checked.Problems, catalog.ZipStillRefused.With(catalog.List(fileNames(zips))))
	}
	sameFile := func(a, b queue.File) bool { return a.Name == b.Name && a.SHA256 == b.SHA256 }
	sameValues := maps.Equal(checked.Values, j.requested()) && maps.Equal(checked.Wrong, p.Wrong)
	if sameValues && len(c.questions) == 0 && slices.EqualFunc(c.files, j.Files, sameFile) {
		j.help(r, notice.Unchanged, func(content *notice.Content, language string) {
			content.Offers = []notice.Offer{offer(j.Spec, language)}
			content.Reason = catalog.SameAsBefore.In(language)
		})
		return
	}
	j.Files = c.files
	j.keep(c.files)
	p.Thread = r.Thread
	p.Corrections = append(p.Corrections, clip.Head(r.Text, wordsLimit))
	p.Anyway = false
	j.noteCorrector(r.From)
	j.note(catalog.CorrectedByReply)
	j.restart(r, checked, notice.Corrected)
}

// restart starts the job again for a reply, which is answered whatever the process's `notices` are.
func (j *Job) restart(r Replied, checked Checked, kind string) {
	j.start(checked)
	event := notice.Received
	words := j.received(checked, kind)
	if j.State == queue.Rejected {
		j.note(catalog.RejectedAgain)
		event = notice.Rejected
		words = j.rejected(rejection{kind: notice.Invalid, reason: j.Why()})
	}
	j.answer(r, event, words)
	for _, to := range j.listeners(event) {
		if to.address != r.From {
			j.post(j.write(event, to, words))
		}
	}
}

// noteCorrector bars someone who has changed the request from approving it.
func (j *Job) noteCorrector(who string) {
	p := &j.Progress
	p.Revised = p.Revised || len(p.Asked) > 0
	if who != j.From && strings.Contains(who, "@") {
		p.Correctors = include(p.Correctors, strings.ToLower(who))
	}
}

// reread reads given values over known ones. One that was refused before stays a problem until it is replaced.
func (j *Job) reread(fields []value.Field, known, wrong map[string]string, given []value.Pair) value.Result {
	var unreadable []value.Field // refused, with no one value to show
	for _, field := range fields {
		typed, refused := wrong[field.Name]
		if !refused || isGiven(given, field.Name) {
			continue
		}
		given = append(slices.Clip(given), value.Pair{Name: field.Name, Value: typed})
		if typed == "" {
			unreadable = append(unreadable, field)
		}
	}
	result := value.Resolve(fields, known, given, j.Spec.Locale)
	for _, field := range unreadable {
		delete(result.Values, field.Name)
		result.Wrong[field.Name] = ""
		if !field.IsNeeded() { // else Resolve has asked for it
			result.Problems = append(result.Problems, field.Problem(catalog.GiveOneValue))
		}
	}
	return result
}

// CorrectionRefused answers a correction whose business key another job holds, and leaves the job as it was.
// Values are those that the correction came to.
type CorrectionRefused struct {
	Replied
	Values map[string]string
}

func (e CorrectionRefused) apply(j *Job) error {
	j.answer(e.Replied, notice.Rejected, j.rejected(rejection{kind: notice.Invalid, reason: keyTaken(j.Spec, e.Values)}))
	return nil
}
