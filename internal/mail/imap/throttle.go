package imap

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/emersion/go-imap/v2"

	"github.com/mailrun/mailrun/internal/text/lazy"
)

// usualPause is for a server that throttles without saying for how long.
const usualPause = time.Minute

var suggestedPause = lazy.Regexp(`(?i)backoff time: *(\d{1,9}) *milliseconds`)

// throttled returns how long a server's NO or BAD asks to be left alone, or 0. Exchange gives no code for it, only
// the words "Request is throttled. Suggested Backoff Time: 299961 milliseconds".
func throttled(err error) time.Duration {
	no, ok := errors.AsType[*imap.Error](err)
	if !ok || no.Code != "THROTTLED" && !strings.Contains(strings.ToLower(no.Text), "is throttled") {
		return 0
	}
	found := suggestedPause().FindStringSubmatch(no.Text)
	if found == nil {
		return usualPause
	}
	milliseconds, _ := strconv.Atoi(found[1]) // The pattern admits only digits.
	return max(time.Duration(milliseconds)*time.Millisecond, time.Second)
}
