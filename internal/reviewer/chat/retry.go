package chat

import (
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/agy-review/agy-review/internal/text"
)

const (
	firstWait = 500 * time.Millisecond
	// Waits that double from firstWait outlast a limit per minute in this many attempts.
	maxAttempts = 8
	// A server's own fault is given fewer, unless it says when to come back.
	maxBlindAttempts = 4
)

// retryIn says whether a refused request is worth making again, and when.
func (r *refusal) retryIn(attempt int) (wait time.Duration, again bool) {
	kind := r.kind()
	switch {
	case r.final, attempt >= maxAttempts, kind != rateLimited && kind != unavailable:
		return 0, false
	case r.saidWhen:
		return r.wait, true
	}
	return firstWait << (attempt - 1), kind == rateLimited || attempt < maxBlindAttempts
}

// finalIfBegun keeps a refusal from being retried once the model has begun to
// answer, as that turn has been paid for.
func finalIfBegun(err error, got reply) error {
	var refused *refusal
	if errors.As(err, &refused) {
		refused.final = got.begun()
	}
	return err
}

var retryDelay = text.Pattern(`"retryDelay"\s*:\s*"([\d.]+)s"`)

// askedWait returns how long a server asks to be left alone, if it says.
func askedWait(header http.Header, body string) (wait time.Duration, said bool) {
	if wait, ok := duration(header.Get("Retry-After-Ms"), time.Millisecond); ok {
		return wait, true
	}
	if wait, ok := duration(header.Get("Retry-After"), time.Second); ok {
		return wait, true
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(date), 0), true
	}
	if match := retryDelay().FindStringSubmatch(body); match != nil {
		return duration(match[1], time.Second)
	}
	return 0, false
}

func duration(number string, unit time.Duration) (time.Duration, bool) {
	const most = 1e9 // units, which keeps the product within a Duration
	count, err := strconv.ParseFloat(number, 64)
	valid := err == nil && count >= 0
	if !valid {
		return 0, false
	}
	return time.Duration(min(count, most) * float64(unit)), true
}
