package chat

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/text"
)

// The bounds on one reply. A stream spends some 250 bytes on each token, of
// reasoning too.
const (
	maxAnswerBytes = 1 << 20
	maxEventBytes  = 4 << 20
	maxStreamBytes = 64 << 20
	maxErrorBytes  = 64 << 10
)

// A protocol is one API.
type protocol interface {
	// base returns the root of the API, given a path that may go on past it.
	base(path string) string
	// complete asks for the next message of a conversation.
	complete(ctx context.Context, s *server, messages []message) (reply, error)
	// models lists those on offer.
	models(ctx context.Context, s *server) ([]string, error)
}

// A reply is what came of one request.
type reply struct {
	text       string
	finish     string // why it ended, or "" if the server never said
	calledTool bool
	refusal    string       // the model's words, if it declined
	usage      result.Usage // zero if unreported
}

// begun reports whether the model has given any of its answer.
func (r reply) begun() bool { return r.text != "" || r.refusal != "" || r.calledTool }

// promptTokens returns how much the model was given, cached or not.
func (r reply) promptTokens() int { return r.usage.Input + r.usage.CacheRead }

// A server is an address and the key for it. It is safe for concurrent use.
type server struct {
	protocol    protocol
	client      *http.Client
	address     *url.URL
	model       string
	key         string
	keyVariable string // where the key is read from, or "" if none is
	noRetry     bool
}

// exchange makes a request until it is taken, and passes the body of the reply to
// read, which may find a refusal in it too. The path is relative to the address.
// With no payload, the request is a GET.
func (s *server) exchange(ctx context.Context, path string, payload []byte, read func(body io.Reader) error) error {
	for attempt := 1; ; attempt++ {
		err := s.attempt(ctx, path, payload, read)
		var refused *refusal
		if !errors.As(err, &refused) {
			return err
		}
		wait, again := refused.retryIn(attempt)
		deadline, limited := ctx.Deadline()
		if !again || s.noRetry || (limited && wait > time.Until(deadline)) {
			refused.attempts = attempt
			return refused
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *server) attempt(ctx context.Context, path string, payload []byte, read func(body io.Reader) error) error {
	response, err := s.request(ctx, path, payload)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		err = read(response.Body)
	} else {
		err = readRefusal(response)
	}
	var refused *refusal
	if errors.As(err, &refused) {
		refused.wait, refused.saidWhen = askedWait(response.Header, refused.body)
	}
	return err
}

func (s *server) request(ctx context.Context, path string, payload []byte) (*http.Response, error) {
	method := http.MethodGet
	if payload != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, s.address.JoinPath(path).String(), bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "agy-review")
	if payload != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if s.key != "" {
		request.Header.Set("Authorization", "Bearer "+s.key)
	}
	response, err := s.client.Do(request)
	if err != nil {
		return nil, fault.New(fault.Unavailable, "cannot reach %s: %s", s.address, s.quote(errors.Unwrap(err).Error())).
			Try("check that the server is running, and the endpoint and the network")
	}
	return response, nil
}

// post sends a request as JSON. See [server.exchange].
func post[Request any](ctx context.Context, s *server, path string, request Request, read func(body io.Reader) error) error {
	var payload bytes.Buffer
	encoder := json.NewEncoder(&payload)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(request); err != nil {
		return err
	}
	return s.exchange(ctx, path, payload.Bytes(), read)
}

// get reads a reply that is one JSON value.
func get[Reply any](ctx context.Context, s *server, path string) (value Reply, err error) {
	err = s.exchange(ctx, path, nil, into(s, &value))
	return value, err
}

// into returns a reader of a reply that is one JSON value.
func into[Reply any](s *server, value *Reply) func(body io.Reader) error {
	return func(body io.Reader) error {
		if err := json.NewDecoder(io.LimitReader(body, maxStreamBytes)).Decode(value); err != nil {
			return s.errUnreadable(err.Error())
		}
		return nil
	}
}

// quote makes a server's words fit for a message.
func (s *server) quote(said string) string {
	return text.Clip(text.Visible(secret.Scrub(s.hideKey(strings.Join(strings.Fields(said), " ")))), 600)
}

// hideKey masks the key, which some servers repeat. A short one is taken for a
// placeholder, such as "none", that an answer may hold as a word.
func (s *server) hideKey(said string) string {
	const shortest = 8
	if len(s.key) < shortest {
		return said
	}
	return strings.ReplaceAll(said, s.key, "[masked key]")
}
