package console

import (
	"sync"
	"time"

	"github.com/mailrun/mailrun/internal/notice/catalog"
)

// An outcome is where a change leads, and what is said there. It is zero if the change has answered by itself.
type outcome struct {
	next string
	news catalog.Text
	// isTrouble marks news that something was not done.
	isTrouble bool
}

// doubleClick is how long the same form from the same browser counts as the same click.
const doubleClick = 10 * time.Second

// The keys of a session's memo.
type (
	newsKey       struct{}
	lastChangeKey struct{}
)

// lastChange is a browser's latest change. Its lock keeps a second click waiting until the first is done.
type lastChange struct {
	sync.Mutex
	form    string
	at      time.Time
	outcome outcome
}

// A changer changes the office, by the request's form.
type changer func(*visit) (outcome, error)

// change makes a page of a changer. It leads on to another page, which then says what was done.
func change(do changer) func(*visit) error {
	return func(v *visit) error {
		if err := v.readForm(); err != nil {
			return err
		}
		done, err := do(v)
		if err != nil || done.next == "" {
			return err
		}
		if v.session != nil {
			v.session.Memo.Store(newsKey{}, done)
		}
		return v.redirect(done.next)
	}
}

// once gives the second click of a double click the outcome of the first, where it would otherwise be a conflict.
func once(do changer) changer {
	return func(v *visit) (outcome, error) {
		if v.session == nil {
			return do(v)
		}
		stored, _ := v.session.Memo.LoadOrStore(lastChangeKey{}, &lastChange{})
		last := stored.(*lastChange)
		last.Lock()
		defer last.Unlock()
		form := v.r.URL.Path + "?" + v.r.PostForm.Encode()
		if form == last.form && time.Since(last.at) < doubleClick {
			return last.outcome, nil
		}
		done, err := do(v)
		if err == nil && done.next != "" {
			last.form = form
			last.at = time.Now()
			last.outcome = done
		}
		return done, err
	}
}

// takeNews returns what the last change had to say, once. A page that refreshes itself leaves it for the next.
func (v *visit) takeNews() outcome {
	if v.session == nil || v.r.Header.Get("Mailrun-Refresh") != "" {
		return outcome{}
	}
	stored, _ := v.session.Memo.LoadAndDelete(newsKey{})
	news, _ := stored.(outcome)
	return news
}
