package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// An Error is a provider's answer in place of a reply.
type Error struct {
	// Status is 0 for an error in the middle of a stream.
	Status  int
	Message string
	// Quota is set when money or a quota is spent, which waiting won't mend.
	Quota bool
	// Temporary is set if the same request may succeed later, and After is the
	// provider's hint of when.
	Temporary bool
	After     time.Duration
	Refusal
}

func (e *Error) Error() string {
	if e.Status == 0 {
		return "the provider broke off: " + e.Message
	}
	return fmt.Sprintf("the provider answered %d: %s", e.Status, e.Message)
}

// ReadError reads a response with a failing status, or an error event with status 0.
func ReadError(status int, header http.Header, body []byte) *Error {
	o := parse(body)
	if wrapped := elements(body); wrapped != nil { // Gemini's, at times
		o = parse(wrapped[0])
	}
	detail, text := slices.Concat(o.obj("error"), o.obj("response").obj("error"), o), string(body)
	e := &Error{Status: status, After: retryHint(header, text), Refusal: ReadRefusal(body)}
	e.Message = cmp.Or(detail.str("message"), o.str("error"), strings.ToValidUTF8(strings.TrimSpace(text[:min(len(text), 300)]), ""), http.StatusText(status))
	e.Quota = status == http.StatusPaymentRequired || regexp.MustCompile(
		`spend_limit|insufficient_quota|credit_balance|credit balance is too low|usage_limit_exceeded|specified API usage limits|`+
			`QUOTA_EXHAUSTED|limit: 0\b|"quotaId": ?"\w*(PerDay|Daily)`).MatchString(text)
	switch {
	case e.Quota || e.Refusal != Refusal{}:
	case header.Get("X-Should-Retry") != "":
		e.Temporary = header.Get("X-Should-Retry") == "true"
	case status == 0:
		e.Temporary = !strings.Contains(strings.ToLower(detail.str("type")+detail.str("code")+detail.str("status")), "invalid")
	default:
		e.Temporary = status >= http.StatusInternalServerError ||
			status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests
	}
	return e
}

func retryHint(header http.Header, body string) time.Duration {
	seconds := header.Get("Retry-After")
	if at, err := http.ParseTime(seconds); err == nil {
		return max(time.Until(at), 0)
	}
	if m := regexp.MustCompile(`(?:"retryDelay": ?"|[Pp]lease (?:retry|try again) in )([\d.]+)s`).FindStringSubmatch(body); m != nil {
		seconds = cmp.Or(seconds, m[1])
	}
	unit := time.Second
	if ms := header.Get("Retry-After-Ms"); ms != "" {
		seconds, unit = ms, time.Millisecond
	}
	n, err := strconv.ParseFloat(seconds, 64)
	if err != nil || !(n > 0) {
		return 0
	}
	return time.Duration(min(n, 1e9) * float64(unit))
}
