package office

import (
	"context"
	"errors"
	"net/http"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/people"
	"github.com/mailrun/mailrun/internal/queue"
)

// Refusal says why a request was not carried out.
type Refusal struct {
	// Status is the HTTP status that goes with it.
	Status   int
	Problems []catalog.Text
	// Job is the id of the rejected job that a request was kept as, if any.
	Job string
}

// Refuse returns a refusal with those problems.
func Refuse(status int, problems ...catalog.Text) *Refusal {
	return &Refusal{Status: status, Problems: problems}
}

// Text has each problem on a line of its own.
func (r *Refusal) Text() catalog.Text { return catalog.Join(r.Problems) }

func (r *Refusal) Error() string { return r.Text().EN }

// Explain words any error for the caller. It is a refusal already unless the trouble is the console's own.
func Explain(err error) *Refusal {
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		return refusal
	}
	cause := catalog.Plain(err.Error())
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Refuse(http.StatusServiceUnavailable, catalog.Console("The answer took too long. If this was a search, narrow it by process or date."), cause)
	case errors.Is(err, queue.ErrOutage):
		return Refuse(http.StatusServiceUnavailable, catalog.Console("Redis is not available"), cause)
	case errors.Is(err, queue.ErrFull), errors.Is(err, people.ErrBroken):
		return Refuse(http.StatusServiceUnavailable, catalog.Console("This cannot be done just now"), cause)
	}
	return Refuse(http.StatusServiceUnavailable, catalog.Console("The console could not read or store the data"), cause)
}

// HasStatus reports whether an error is a refusal with that status.
func HasStatus(err error, status int) bool {
	refusal, refused := errors.AsType[*Refusal](err)
	return refused && refusal.Status == status
}

func forbidden(why catalog.Text) error { return Refuse(http.StatusForbidden, why) }

func notFound(what catalog.Text) error { return Refuse(http.StatusNotFound, what) }

func wrong(problems ...catalog.Text) *Refusal {
	return Refuse(http.StatusUnprocessableEntity, problems...)
}

func errRole() error { return forbidden(catalog.Console("Your role does not allow this.")) }
