package contract

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// Needs returns the look-ups that an answer asks for, in order and as they were
// written. It reports false unless the answer has no verdict, and has a Need
// section or nothing but requests.
func Needs(answer string) (requests []string, ok bool) {
	sections := split(answer)
	if !slices.ContainsFunc(sections, func(s section) bool { return s.kind == need || s.kind == verdict }) {
		sections = split(strings.ReplaceAll(answer, "```", "")) // the section may be in a code block
	}
	for _, s := range sections {
		if s.kind == verdict && len(s.lines) > 0 && namesVerdict(s.lines[0].body) {
			return nil, false
		}
		if s.kind == need {
			requests = append(requests, s.requests()...)
		}
	}
	if requests == nil {
		requests = bareRequests(sections)
	}
	return requests, len(requests) > 0
}

var requestLine = text.Pattern(`^(?:def|uses|file|old|diff) \S`)

// bareRequests returns the lines of an answer that holds only requests, under any
// heading or none.
func bareRequests(sections []section) []string {
	var all []string
	for _, s := range sections {
		all = append(all, s.requests()...)
	}
	if slices.ContainsFunc(all, func(s string) bool { return !requestLine().MatchString(s) }) {
		return nil
	}
	return all
}

// requests returns the bare lines of a Need section.
func (s section) requests() []string {
	var all []string
	for _, l := range s.withoutAsides().lines {
		all = append(all, text.Unticked(l.body))
	}
	return all
}
