package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

const (
	callTimeout   = time.Minute
	maxReplyBytes = 64 << 20
	pageSize      = 100
	maxPages      = 200
)

// An api is one server, and the token that is for it.
type api struct {
	name   string // of the forge
	root   string // every URL starts with its scheme and host: none is taken from a reply
	token  string
	header http.Header
	needs  string // what the token must be granted
	client *http.Client
}

func newAPI(name, root, token, tokenHint string) (*api, error) {
	address, err := url.Parse(strings.TrimRight(strings.TrimSpace(root), "/"))
	switch {
	case err != nil || address.Hostname() == "" || address.User != nil || address.RawQuery != "":
		return nil, fault.New(fault.Usage, "the address of %s's API is not a plain URL", name).Try("%s", selfHosted)
	case address.Scheme != "https" && (address.Scheme != "http" || !isLoopback(address)):
		return nil, fault.New(fault.Usage, "the token would reach %s unencrypted", address.Host).Try("give the API's https address")
	case strings.TrimSpace(token) == "":
		return nil, fault.New(fault.NoRequest, "there is no token for %s", address.Host).Try("%s", tokenHint)
	}
	a := &api{name: name, root: address.String(), token: strings.TrimSpace(token), header: make(http.Header)}
	a.header.Set("Authorization", "Bearer "+a.token)
	a.header.Set("Content-Type", "application/json")
	a.header.Set("User-Agent", "agy-review")
	a.client = &http.Client{
		Timeout:       callTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return a, nil
}

func isLoopback(address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname()) // a name gives the zero address
	return ip.IsLoopback() || address.Hostname() == "localhost"
}

// A call is one request to an API.
type call struct {
	what        string // as in "could not read the request"
	method, url string
	body        []byte
	repeatable  bool // sending it twice does no harm
}

// A reply is a whole response.
type reply struct {
	status int
	header http.Header
	body   []byte
}

// get reads one JSON value.
func get[T any](ctx context.Context, a *api, what, path string) (T, reply, error) {
	var value T
	r, err := a.do(ctx, call{what: what, method: http.MethodGet, url: a.root + path, repeatable: true})
	if err != nil {
		return value, r, err
	}
	if err := json.Unmarshal(r.body, &value); err != nil {
		return value, r, a.unreadable(what)
	}
	return value, r, nil
}

// send writes one JSON value, and returns the reply's status.
func send[T any](ctx context.Context, a *api, what, method, path string, value T) (int, error) {
	body, err := json.Marshal(value)
	if err != nil {
		return 0, err
	}
	r, err := a.do(ctx, call{what: what, method: method, url: a.root + path, body: body, repeatable: method != http.MethodPost})
	return r.status, err
}

// do makes a call, and makes it again after a rate limit or a passing fault.
func (a *api) do(ctx context.Context, c call) (reply, error) {
	for attempt := 1; ; attempt++ {
		r, err := a.once(ctx, c)
		if err != nil {
			return r, a.failed(c.what, err.Error()).Try("check the network, and run the same command again")
		}
		wait, again := r.retryIn(c, attempt)
		if !again {
			return r, a.refusal(c.what, r)
		}
		select {
		case <-ctx.Done():
			return r, ctx.Err()
		case <-time.After(wait):
		}
	}
}

func (a *api) once(ctx context.Context, c call) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, c.method, c.url, bytes.NewReader(c.body))
	if err != nil {
		return reply{}, err
	}
	request.Header = a.header.Clone()
	response, err := a.client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	return reply{status: response.StatusCode, header: response.Header, body: body}, err
}

// refusal returns nil if a reply is a success.
func (a *api) refusal(what string, r reply) error {
	said := http.StatusText(r.status) + ": " + string(r.body)
	switch {
	case r.rateLimited():
		return a.failed(what, "its rate limit was reached").Try("run the same command again in %v", max(r.askedWait(), time.Minute).Round(time.Second))
	case r.status/100 == 2:
		return nil
	case r.status/100 == 3:
		return a.failed(what, "it redirects the call, and the token does not follow").Try("if the project has moved, correct the remote's URL")
	case slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, r.status):
		return a.denied(what, said)
	}
	return a.failed(what, said)
}

func (a *api) failed(what, why string) *fault.Error {
	why = strings.Join(strings.Fields(strings.ReplaceAll(why, a.token, "[token]")), " ")
	return fault.New(fault.ForgeFailed, "could not %s on %s: %s", what, a.name, text.Clip(why, 300)).
		Try("run the same command again; what is already posted is not posted twice")
}

func (a *api) denied(what, why string) *fault.Error {
	e := a.failed(what, why)
	e.Code = fault.ForgeDenied
	return e.Try("%s", a.needs)
}

func (a *api) unreadable(what string) error {
	return a.failed(what, "the reply is not its API's").Try("check that %s is the API's address", a.root)
}

func (a *api) tooLong() error {
	return a.failed("read the comments", "they fill more than "+text.Count(maxPages, "page")).Try("open a new request")
}

// noSuchRequest is also what a forge says of a project that the token cannot see.
func noSuchRequest(project string, number int) error {
	return fault.New(fault.NoRequest, "%s has no request %d that this token can see", text.Path(project), number).
		Try("check the number and the token; if the remote is a fork, name the other with --remote")
}

// IsDenied reports whether err says that the token may not do something.
func IsDenied(err error) bool {
	e, ok := errors.AsType[*fault.Error](err)
	return ok && e.Code == fault.ForgeDenied
}
