package records

import (
	"slices"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/queue"
	"github.com/mailrun/mailrun/internal/records/database"
	"github.com/mailrun/mailrun/internal/text/fold"
)

// Query chooses jobs. Every field that is set must fit. Its zero value is the oldest 500 requests.
type Query struct {
	State   queue.State
	Process string
	// From and Approver each take an address, also pasted with its name; a pattern such as *@example.com; or any
	// part of an address. From also takes a part of the sender's name. An approver is anyone who approved or
	// refused, or on whose behalf another did.
	From, Approver string
	// Asked, in the same forms, is someone whose approval or task the job waits for now.
	Asked string
	// Search has words that must each be a part of the subject, the sender, the sender's name or a value. Case and
	// width make no difference, and no character has a special meaning.
	Search string
	// Period bounds the time of creation.
	Period
	// Parent lists that batch's rows instead of requests.
	Parent string

	// Newest puts the newest first, and Cursor is the Next of the page before.
	Newest bool
	Cursor int64
	Limit  int
}

const defaultLimit = 500

// A matcher is a query made ready for testing many jobs.
type matcher struct {
	Query
	scope          Scope
	from, approver person
	words          []string
}

func newMatcher(query Query, scope Scope) matcher {
	return matcher{Query: query, scope: scope, from: personOf(query.From), approver: personOf(query.Approver), words: wordsOf(query.Search)}
}

// fits leaves the approver out, since the records may know of decisions that the job no longer has.
func (m matcher) fits(job *queue.Job) bool {
	switch {
	case m.State != "" && job.State != m.State, m.Process != "" && job.Process != m.Process:
		return false
	case !m.has(job.Created), !m.from.is(job.From, job.Name):
		return false
	case job.Parent == "" && !m.scope.has(job), m.Asked != "" && !m.waitsForAsked(job):
		return false
	}
	return len(m.words) == 0 || hasAll(database.SearchText(job), m.words)
}

func (m matcher) waitsForAsked(job *queue.Job) bool {
	ask := progressOf(job).Ask
	asked := personOf(m.Asked)
	return ask != nil && slices.ContainsFunc(ask.Pending(), func(address string) bool { return asked.is(address, "") })
}

func (m matcher) hasApprover(decisions []Decision) bool {
	return slices.ContainsFunc(decisions, func(d Decision) bool { return m.approver.is(d.By, "") || m.approver.is(d.For, "") })
}

// fitsWhole is fits with the decisions that the job itself has.
func (m matcher) fitsWhole(job *queue.Job) bool {
	return m.fits(job) && (m.approver.isAnyone() || m.hasApprover(decisionsOf(job)))
}

// filter returns what the database can tell of the query. It may choose more than fits.
func (m matcher) filter() database.Filter {
	filter := database.Filter{
		After: database.FirstOrdinal(m.Since) - 1, Before: endless, Newest: m.Newest,
		Processes: m.scope.narrowed(m.Process), State: m.State, Caller: m.scope.Caller,
		Requester: m.from.address, Approver: m.approver.address, ApproverPart: m.approver.longestPart(),
		Texts: slices.Concat(m.words, m.from.parts()),
	}
	if len(m.scope.Whole) > 0 {
		filter.Caller = ""
	}
	if !m.Until.IsZero() {
		filter.Before = database.FirstOrdinal(m.Until.Add(time.Second))
	}
	if m.Cursor != 0 && m.Newest {
		filter.Before = min(filter.Before, m.Cursor)
	} else if m.Cursor != 0 {
		filter.After = max(filter.After, m.Cursor)
	}
	return filter
}

// wordsOf folds search text. An address may be pasted with its angle brackets.
func wordsOf(search string) []string {
	words := strings.Fields(strings.ReplaceAll(fold.String(search), "\x00", "\uFFFD"))
	for i, word := range words {
		if strings.Contains(word, "@") && strings.HasPrefix(word, "<") && strings.HasSuffix(word, ">") {
			words[i] = word[1 : len(word)-1]
		}
	}
	return words
}

// HasWords reports whether a search finds a text, as it would in the records.
func HasWords(text, search string) bool { return hasAll(fold.String(text), wordsOf(search)) }

func hasAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// A person is what somebody typed to choose a sender or an approver. At most one field is set.
type person struct {
	address string
	// pattern has the pieces between the stars.
	pattern []string
	part    string
}

func personOf(typed string) person {
	if at := strings.LastIndex(typed, "<"); at >= 0 && strings.Contains(typed[at:], "@") {
		address, _, _ := strings.Cut(typed[at+1:], ">")
		return person{address: strings.ToLower(strings.TrimSpace(address))}
	}
	text := fold.String(typed)
	local, domain, _ := strings.Cut(text, "@")
	switch {
	case strings.Contains(text, "*"):
		return person{pattern: strings.Split(text, "*")}
	case local != "" && strings.Contains(strings.Trim(domain, "."), "."):
		return person{address: text}
	}
	return person{part: text}
}

func (p person) isAnyone() bool { return p.address == "" && p.part == "" && p.pattern == nil }

func (p person) is(address, name string) bool {
	switch {
	case p.isAnyone():
		return true
	case address == "":
		return false
	case p.address != "":
		return strings.EqualFold(address, p.address)
	case p.pattern != nil:
		return fitsPattern(fold.String(address), p.pattern)
	}
	return strings.Contains(fold.String(address), p.part) || strings.Contains(fold.String(name), p.part)
}

func fitsPattern(text string, pieces []string) bool {
	text, found := strings.CutPrefix(text, pieces[0])
	for _, piece := range pieces[1 : len(pieces)-1] {
		if found {
			_, text, found = strings.Cut(text, piece)
		}
	}
	return found && strings.HasSuffix(text, pieces[len(pieces)-1])
}

// parts lists texts that the address or the name must have in it.
func (p person) parts() []string {
	return slices.DeleteFunc(append(slices.Clone(p.pattern), p.part), func(part string) bool { return part == "" })
}

func (p person) longestPart() (longest string) {
	for _, part := range p.parts() {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}
