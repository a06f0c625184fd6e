package contract

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// Needs returns the look-ups that an answer asks for, in order and as they were
// written. It reports false unless the answer has requests in a Need section, and
// no verdict.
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
	return requests, len(requests) > 0
}

// requests returns the bare lines of a Need section.
func (s section) requests() []string {
	var all []string
	for _, l := range s.lines {
		request := item{text: text.Unticked(l.body)}
		if !l.isFence() && !request.isNone() && !echoLine().MatchString(l.body) {
			all = append(all, request.text)
		}
	}
	return all
}
