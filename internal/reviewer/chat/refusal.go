package chat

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

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

// A refusal is an error as a server gave it. It may hold the key, so it leaves
// this package only through [server.explain].
type refusal struct {
	status   int    // of the reply, or else of the error inside a 200
	message  string // for people
	body     string // all of it, for the codes that it may hold
	location string // of a redirect

	wait     time.Duration
	saidWhen bool
	final    bool // it is not to be retried, whatever its kind
	attempts int
}

func (r *refusal) Error() string { return fmt.Sprintf("HTTP status %d", r.status) }

func readRefusal(response *http.Response) *refusal {
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes)) // the status says enough without it
	r := parseRefusal(body)
	r.status = response.StatusCode
	r.location = response.Header.Get("Location")
	return r
}

// parseRefusal reads an error in any of its shapes: an object or a string, under
// "error" or bare, and perhaps inside an array. Anything else is its own message.
func parseRefusal(body []byte) *refusal {
	r := &refusal{status: http.StatusOK, message: string(body), body: string(body)}
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var wrapper struct {
		Error json.RawMessage `json:"error"`
	}
	if json.Unmarshal(body, &wrapper) == nil && present(wrapper.Error) {
		body = wrapper.Error
	}
	var detail struct {
		Message string          `json:"message"`
		Code    json.RawMessage `json:"code"`
	}
	if json.Unmarshal(body, &detail) != nil {
		_ = json.Unmarshal(body, &detail.Message) // what is no string either is quoted whole
	}
	r.message = cmp.Or(detail.Message, r.message)
	if status, err := strconv.Atoi(strings.Trim(string(detail.Code), `"`)); err == nil && http.StatusText(status) != "" {
		r.status = status
	}
	return r
}

// present reports whether a JSON field has a value that is not empty.
func present(field json.RawMessage) bool {
	return !slices.Contains([]string{"", "null", "[]", "{}", `""`}, string(field))
}

// A kind is a class of refusals that share their next step.
type kind int

const (
	other kind = iota
	redirected
	badKey
	noCredit
	unknownModel
	notFound
	overflow
	outOfMemory
	filtered
	rateLimited
	unavailable
	rejected
)

var (
	overflowSigns = text.Pattern(`(?i)exceed_context_size|context_length_exceeded|maximum (?:context|prompt|model) length|context length of only|` +
		`(?:exceeds?|(?:greater|longer) than) (?:the )?(?:available |model's )?context|(?:input|prompt) token count.*exceeds|(?:input|prompt) is too long`)
	// One request is more than a whole minute's tokens, so no wait would help.
	overRateSigns = text.Pattern(`(?i)request too large.*\blimit:? [\d,]{3,}, requested`)
	filterSigns   = text.Pattern(`(?i)"code"\s*:\s*"content_(?:filter|policy_violation)"|content management policy|(?:input|prompt) was flagged`)
	memorySigns   = text.Pattern(`(?i)requires more system memory`)
	// An error inside a 200 may have only a name for its status.
	rateSigns   = text.Pattern(`(?i)rate.limit`)
	busySigns   = text.Pattern(`(?i)overloaded`)
	creditSigns = text.Pattern(`(?i)insufficient_quota|credit balance`)
	keySigns    = text.Pattern(`(?i)\b(?:invalid|valid|incorrect) api.key|api.key.(?:is.)?(?:invalid|not valid|expired)`)
	modelSigns  = text.Pattern(`(?i)model_not_found|\bmodels?\b.*(?:not found|not exist)|(?:unknown|invalid|valid) model\b|\bmodel: `)
)

// kind goes by the status, and by the server's words where servers differ on it.
func (r *refusal) kind() kind {
	switch {
	case r.status/100 == 3:
		return redirected
	case r.status == http.StatusUnauthorized:
		return badKey
	case filterSigns().MatchString(r.body): // before other words, as it may quote the prompt
		return filtered
	case r.status == http.StatusPaymentRequired, creditSigns().MatchString(r.body):
		return noCredit
	case overRateSigns().MatchString(r.body):
		return overflow
	case r.status == http.StatusTooManyRequests, r.status == http.StatusOK && rateSigns().MatchString(r.body):
		return rateLimited
	case r.status == http.StatusRequestEntityTooLarge, overflowSigns().MatchString(r.body):
		return overflow
	case memorySigns().MatchString(r.body):
		return outOfMemory
	case r.status/100 == 5, r.status == http.StatusOK && busySigns().MatchString(r.body):
		return unavailable
	case modelSigns().MatchString(r.body):
		return unknownModel
	case r.status == http.StatusForbidden, keySigns().MatchString(r.body):
		return badKey
	case r.status == http.StatusNotFound, r.status == http.StatusMethodNotAllowed:
		return notFound
	case r.status/100 == 4:
		return rejected
	}
	return other
}

// explain gives a refusal its code and its next step. Sent is the size of the
// conversation in bytes. Any other error passes as it is.
func (s *server) explain(err error, sent int) error {
	var r *refusal
	if !errors.As(err, &r) {
		return err
	}
	said := s.quote(cmp.Or(strings.TrimSpace(r.message), http.StatusText(r.status)))
	said = fmt.Sprintf("%s (HTTP %d)", said, r.status)
	if r.attempts > 1 {
		said += ", after " + text.Count(r.attempts, "attempt")
	}
	host := s.address.Host
	switch r.kind() {
	case redirected:
		return fault.New(fault.Rejected, "%s redirects to %s, and no redirect is followed", host, s.quote(r.location)).
			Try("if you trust that address, give its base as --endpoint")
	case badKey:
		return fault.New(fault.SignedOut, "%s refused access: %s", host, said).Try("%s", s.keyHint())
	case noCredit:
		return fault.New(fault.Quota, "the account at %s has no credit left: %s", host, said).Try("add credit, or choose another --reviewer")
	case unknownModel:
		return fault.New(fault.BadModel, "%s does not offer the model %s: %s", host, s.model, said).Try("give --model one of those that agy-review doctor lists")
	case notFound:
		return fault.New(fault.Rejected, "%s has no such API: %s", s.address, said).Try("check --endpoint, which for chat completions most often ends in /v1, and --model")
	case overflow:
		return errOverflow(said, sent, sizesIn(r.message))
	case outOfMemory:
		return fault.New(fault.Unavailable, "%s lacks the memory for this model and context: %s", host, said).
			Try("pass --max-total-bytes %d, with --split for a code review; or choose a smaller --model", sizes{}.budget(sent))
	case filtered:
		return fault.New(fault.AnswerFiltered, "the content filter of %s refused the request: %s", host, said).Try(filterHint)
	case rateLimited:
		return fault.New(fault.RateLimited, "%s limits the rate of requests: %s", host, said).Try("%s, or lower --jobs", r.waitHint())
	case unavailable:
		return fault.New(fault.Unavailable, "%s is unavailable: %s", host, said).Try("%s", r.waitHint())
	case rejected:
		return fault.New(fault.Rejected, "%s rejected the request: %s", host, said).Try("check --model and --endpoint with agy-review doctor --live")
	}
	return fault.New(fault.AgyFailed, "%s reported an error: %s", host, said).Try("run the review again; if it recurs, run agy-review doctor --live")
}

const filterHint = "leave out what may have set it off with --exclude, or choose another --model"

func (s *server) keyHint() string {
	switch {
	case s.keyVariable == "":
		return "name the server with --endpoint, and put its key in " + KeyVariable
	case s.key == "":
		return "put its key in " + s.keyVariable
	}
	return "check the key in " + s.keyVariable
}

func (r *refusal) waitHint() string {
	if r.wait < time.Second {
		return "run the review again in a few minutes"
	}
	return fmt.Sprintf("it asks for a wait of %v: run the review again then, or raise --timeout", r.wait.Round(time.Second))
}

func (s *server) errUnreadable(what string) error {
	return fault.New(fault.BadOutput, "the reply of %s cannot be read: %s", s.address.Host, s.quote(what)).
		Try("check that --endpoint is the base of the API that --reviewer speaks")
}

func (s *server) errFlood() error {
	return fault.New(fault.BadOutput, "%s sent far more than any answer needs", s.address.Host).Try("run the review again, or choose another --model")
}
