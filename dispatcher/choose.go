package dispatcher

import (
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mailrun/mailrun/internal/mail/parse"
	"github.com/mailrun/mailrun/internal/notice"
	"github.com/mailrun/mailrun/internal/request/route"
	"github.com/mailrun/mailrun/internal/request/unzip"
	"github.com/mailrun/mailrun/internal/request/value"
	"github.com/mailrun/mailrun/internal/settings"
)

// choice is the process that a mail is for, if there is one.
type choice struct {
	process *settings.Process
	// byMatch is set if the process's match took the mail. Otherwise the mail asked for the process.
	byMatch bool
	// closed is set if the mail asked for a process that is not open to its sender.
	closed bool
	// fromSubject has the values that the process's pattern found.
	fromSubject []value.Pair
}

// choose looks first for a process that the mail asks for, and then tries each match in file order.
func (d decision) choose(s *settings.Settings) (choice, error) {
	asked, err := d.askedFor(s)
	if err != nil || d.answers || asked.process != nil && !asked.closed && d.automatic == "" {
		return asked, err
	}
	for _, p := range d.mailbox.Processes {
		if p.Match == nil || d.automatic != "" && !p.Automatic {
			continue
		}
		if key, err := d.misfit(s, p); key == "" || err != nil {
			return choice{process: p, byMatch: true}, err
		}
	}
	return asked, nil
}

// askedFor finds the process that the subject, or a "process:" line, names.
func (d decision) askedFor(s *settings.Settings) (choice, error) {
	named, found := d.mailbox.Router.Match(notice.Untagged(d.mail.Subject), d.mail.Text)
	if !found {
		return choice{}, nil
	}
	asked := choice{process: s.Process(named.Process)}
	for _, name := range slices.Sorted(maps.Keys(named.Params)) {
		asked.fromSubject = append(asked.fromSubject, value.Pair{Name: name, Value: named.Params[name]})
	}
	open, err := s.Takes(asked.process, d.mail.From)
	asked.closed = !open
	return asked, err
}

// The settings by which a process with a match may turn a mail down.
const (
	bySenders = "senders"
	byFrom    = "match.from"
	byTo      = "match.to"
	bySubject = "match.subject"
	byFiles   = "match.files"
)

// misfit names the first setting of a process with a match that the mail does not fit, or is "" if it fits all.
func (d decision) misfit(s *settings.Settings, p *settings.Process) (key string, err error) {
	match := p.Match
	if fits, err := anyListed(s, match.To, slices.Concat(d.mail.To, d.mail.Cc)...); !fits {
		return byTo, err
	}
	if match.Expression != nil && !route.FitsSubject(match.Expression, d.mail.Subject) {
		return bySubject, nil
	}
	if fits, err := anyListed(s, match.From, d.mail.From); !fits {
		return byFrom, err
	}
	if fits, err := anyListed(s, p.Senders, d.mail.From); !fits {
		return bySenders, err
	}
	if match.Files != nil && !slices.ContainsFunc(d.mail.Files, func(file parse.File) bool { return fitsFiles(p, file) }) {
		return byFiles, nil
	}
	return "", nil
}

// anyListed reports whether one of the addresses is on a list. A list that is not given takes everything.
func anyListed(s *settings.Settings, list settings.Addresses, addresses ...string) (bool, error) {
	for _, address := range addresses {
		if listed, err := s.Admits(list, address); listed || err != nil {
			return listed, err
		}
	}
	return list == nil, nil
}

// fitsFiles goes by a file's name and, if the process would unpack it, by the names inside.
func fitsFiles(p *settings.Process, file parse.File) bool {
	fits := func(name string) bool { return route.FitsFile(p.Match.Files, name) }
	if fits(file.Name) {
		return true
	}
	if !p.Unpack || !unzip.Is(file.Name) {
		return false
	}
	data, err := io.ReadAll(file.Open())
	return err == nil && slices.ContainsFunc(unzip.Names(data), fits)
}

// firstFit returns the first process whose match fits the mail, be the mail automatic or not, or nil.
func (d decision) firstFit(s *settings.Settings) *settings.Process {
	for _, p := range d.mailbox.Processes {
		if p.Match == nil {
			continue
		}
		if key, _ := d.misfit(s, p); key == "" {
			return p
		}
	}
	return nil
}

// wantedFiles lists the patterns of the processes that would have taken the mail, had it brought such a file.
func (d decision) wantedFiles(s *settings.Settings) string {
	var patterns []string
	for _, p := range d.mailbox.Processes {
		if p.Match == nil {
			continue
		}
		if key, _ := d.misfit(s, p); key == byFiles {
			patterns = append(patterns, p.Match.Files...)
		}
	}
	slices.Sort(patterns)
	return strings.Join(slices.Compact(patterns), ", ")
}
