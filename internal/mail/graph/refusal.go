package graph

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mailrun/mailrun/internal/mail"
	"github.com/mailrun/mailrun/internal/text/clip"
	"github.com/mailrun/mailrun/internal/text/lazy"
)

const (
	// usualPause is for throttling that goes on without naming a time.
	usualPause = time.Minute
	// statusBandwidth is Graph's own status for too many bytes in too short a time.
	statusBandwidth = 509
)

// A refusal is an answer that is no success. It unwraps to the [mail.Refusal] that it amounts to.
type refusal struct {
	status        int
	code, message string
	retryAfter    time.Duration
	// needs is the permission that the call needed.
	needs string
}

var uploadToken = lazy.Regexp(`(?i)authtoken=\S+`)

func readRefusal(response *http.Response, needs string) *refusal {
	var answer struct {
		Error struct{ Code, Message string }
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&answer) // A gateway's page has only its status.
	return &refusal{
		status: response.StatusCode, code: answer.Error.Code, message: uploadToken().ReplaceAllString(answer.Error.Message, "[secret]"),
		retryAfter: retryAfter(response.Header.Get("Retry-After")), needs: needs,
	}
}

// retryAfter reads seconds, which Graph may give with a fraction, or a date (RFC 9110 10.2.3).
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, mail.LongestPause.Seconds()) * float64(time.Second))
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

func (r *refusal) Error() string {
	said := fmt.Sprint(r.status, " ", cmp.Or(r.code, http.StatusText(r.status)), " ", r.message)
	text := clip.Line(said, 400)
	if fix := r.fix(); fix != "" {
		return strings.TrimSuffix(text, ".") + "; " + fix
	}
	return text
}

func (r *refusal) fix() string {
	switch {
	case r.is("ErrorSendAsDenied"):
		return "make address the mailbox's own, or let graph.user send as it"
	case r.is("ErrorInvalidUser", "ResourceNotFound", "Request_ResourceNotFound", "ErrorNonExistentMailbox"):
		return "check graph.user: the tenant has no such mailbox"
	case r.is("MailboxNotEnabledForRESTAPI"):
		return "graph.user needs a mailbox in Exchange Online, which is either licensed or shared"
	case r.status == http.StatusInsufficientStorage || r.is("ErrorQuotaExceeded"):
		return "the mailbox is full, so make room in it"
	case r.needs == "" || r.is("ErrorExceededMessageLimit", "ErrorMessageSubmissionBlocked"):
		return ""
	case r.status == http.StatusUnauthorized:
		return "check that the oauth table names the mailbox's tenant, that any scopes are Graph's, and that the application has " + r.needs
	case r.status == http.StatusForbidden:
		return "give the application the permission " + r.needs + " for this mailbox; a new grant can take two hours to work"
	}
	return ""
}

// Unwrap gives nothing for a server's own failure, which is no "no" and may have done the work.
func (r *refusal) Unwrap() error {
	refused := &mail.Refusal{Kind: r.kind(), Text: r.Error(), Pause: r.retryAfter}
	if r.throttled() {
		refused.Pause = cmp.Or(r.retryAfter, usualPause)
	}
	if r.status >= 500 && r.status != http.StatusInsufficientStorage && refused.Pause == 0 && refused.Kind == mail.Unavailable {
		return nil
	}
	return refused
}

func (r *refusal) kind() mail.Kind {
	switch {
	case r.status == http.StatusRequestEntityTooLarge || r.is("ErrorMessageSizeExceeded", "ErrorAttachmentSizeLimitExceeded", tooSmallForUpload):
		return mail.TooLarge
	case r.is("ErrorInvalidRecipients"):
		return mail.Refused
	case r.is("ErrorVirusDetected", "ErrorVirusMessageDeleted", "ErrorMimeContentInvalid", "ErrorMimeContentConversionFailed"):
		return mail.Content
	case r.status == http.StatusBadRequest && r.fix() == "" && !r.is("ErrorExceededMessageLimit", "ErrorMessageSubmissionBlocked"):
		return mail.Later // It is something about this mail, so the others go on.
	}
	return mail.Unavailable
}

const tooSmallForUpload = "ErrorAttachmentSizeShouldNotBeLessThanMinimumSize"

// throttled is true of a call that Graph has not acted on.
func (r *refusal) throttled() bool {
	return r.status == http.StatusTooManyRequests || r.status == statusBandwidth
}

// passing is true of a failure that the next try may not meet.
func (r *refusal) passing() bool {
	return slices.Contains([]int{http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}, r.status)
}

func (r *refusal) is(codes ...string) bool { return slices.Contains(codes, r.code) }

// hasStatus reports whether an error is Graph's answer, with one of the statuses.
func hasStatus(err error, statuses ...int) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains(statuses, refused.status)
}

// isMissing reports whether an error says that a mail or folder is not there, though its mailbox is.
func isMissing(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == http.StatusNotFound && refused.fix() == ""
}
