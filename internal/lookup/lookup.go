// Package lookup answers the model's requests to see more code, from the captured
// trees alone. The same requests give the same bytes.
//
//	def NAME [in PATH]     each definition, with its comment and whole body
//	uses TEXT [in PATH]    each line that holds a literal text
//	file PATH[:FROM-TO]    lines after the change, or the names in a directory
//	old PATH[:FROM-TO]     lines before the change
//	diff PATH[:FROM]       the diff of a changed file that was not sent
//
// The PATH of a search may be a glob. A request that cannot be served gets one
// line that says why. Every line of a reply that comes from outside is indented or
// numbered, so none can pass for a banner or a seal.
package lookup

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

// maxRequests is how many requests one round serves.
const maxRequests = 10

// A Server serves one conversation.
type Server struct {
	Trees   *capture.Browser
	Changed capture.Files // the whole change, with its patches
	Sent    capture.Files // the patches that this conversation holds
}

// Serve returns the reply to one round of requests, in at most room bytes, and
// what it gave for each. It fails only if ctx ends.
func (s Server) Serve(ctx context.Context, requests []string, room int) (reply string, served []result.Lookup, err error) {
	var distinct []string
	for _, request := range requests {
		if len(distinct) <= maxRequests && !slices.Contains(distinct, request) {
			distinct = append(distinct, request)
		}
	}
	closing := ""
	if len(distinct) == 0 {
		closing = "No request was found under the heading.\n"
	}
	if len(distinct) > maxRequests {
		distinct = distinct[:maxRequests]
		closing = "A round takes ten requests, so the rest were not served.\n"
	}

	sections := make([]section, len(distinct))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, request := range distinct {
		group.Go(func() error {
			sections[i] = s.answer(ctx, request, room)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return "", nil, err
	}

	var b strings.Builder
	for i, share := range shares(sections, room-len(closing)) {
		given, paths := sections[i].within(share)
		b.WriteString(given)
		served = append(served, result.Lookup{Request: sections[i].request, Paths: paths, Bytes: len(given)})
	}
	return b.String() + closing, served, nil
}

// answer returns all that one request is to be told, up to about room bytes.
func (s Server) answer(ctx context.Context, request string, room int) section {
	out := newSection(request, room)
	verb, rest := splitVerb(request)
	var err error
	switch {
	case len(request) > maxRequestBytes || strings.ContainsFunc(request, text.Hidden):
		err = errors.New("the request is too long, or holds a control character")
	case rest == "":
		err = errUnknown
	case verb == "def":
		err = s.def(ctx, out, rest)
	case verb == "uses":
		err = s.uses(ctx, out, rest)
	case verb == "file":
		err = s.file(ctx, out, capture.New, rest)
	case verb == "old":
		err = s.file(ctx, out, capture.Old, rest)
	case verb == "diff":
		err = s.diff(ctx, out, rest)
	default:
		err = errUnknown
	}
	if err != nil {
		out = newSection(request, room)
		out.say("Not served: %s.", strings.Join(strings.Fields(err.Error()), " "))
	}
	return *out
}

var errUnknown = errors.New("a request is def NAME, uses TEXT, file PATH, old PATH or diff PATH")

// about words an error of the browser's as a sentence about a path.
func about(path string, err error) error {
	for _, known := range []error{capture.ErrAbsent, capture.ErrWithheld, capture.ErrNotText, capture.ErrTooLarge} {
		if errors.Is(err, known) {
			return fmt.Errorf("%s %w", text.Path(path), known)
		}
	}
	// Git's own words may name this machine's directories.
	return fmt.Errorf("%s could not be read", text.Path(path))
}
