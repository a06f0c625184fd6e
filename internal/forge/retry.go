package forge

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"time"
)

const (
	maxAttempts = 4
	// A limit that lasts longer than this ends the run, with the time to come back.
	longestWait = 2 * time.Minute
	faultWait   = 250 * time.Millisecond
)

// retryIn says whether a call is worth making again, and when. After a server's
// fault a comment may have been posted all the same, so that is left to the next run.
func (r reply) retryIn(c call, attempt int) (wait time.Duration, again bool) {
	switch {
	case attempt == maxAttempts:
		return 0, false
	case r.rateLimited():
		wait = r.askedWait()
		return wait, wait <= longestWait
	}
	return faultWait << attempt, c.repeatable && r.status >= http.StatusInternalServerError
}

func (r reply) rateLimited() bool {
	switch r.status {
	case http.StatusTooManyRequests:
		return true
	case http.StatusForbidden:
		return r.header.Get("Retry-After") != "" || r.spent() || bytes.Contains(r.body, []byte("rate limit"))
	case http.StatusOK: // as GitHub's GraphQL has it
		var answer struct{ Errors []graphError }
		_ = json.Unmarshal(r.body, &answer) // any other reply has no errors
		return len(answer.Errors) > 0 && (answer.Errors[0].Type == "RATE_LIMITED" || r.spent())
	}
	return false
}

// spent reports whether the token has no calls left. GitHub's headers have the prefix X-.
func (r reply) spent() bool {
	return cmp.Or(r.header.Get("X-RateLimit-Remaining"), r.header.Get("RateLimit-Remaining")) == "0"
}

// askedWait follows GitHub's guidance, which suits GitLab too: Retry-After; else the
// reset, if no calls are left; else a minute.
func (r reply) askedWait() time.Duration {
	if seconds, err := strconv.ParseUint(r.header.Get("Retry-After"), 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	reset, err := strconv.ParseInt(cmp.Or(r.header.Get("X-RateLimit-Reset"), r.header.Get("RateLimit-Reset")), 10, 64)
	if err == nil && r.spent() {
		return max(time.Until(time.Unix(reset, 0)), time.Second)
	}
	return time.Minute
}
