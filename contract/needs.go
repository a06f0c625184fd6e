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
		sections = split(withoutFences(answer)) // reasoning, and then the section in a code block
	}
	for _, s := range sections {
		if slices.ContainsFunc(s.verdictLines(), namesVerdict) {
			return nil, false
		}
		if s.kind == need {
			requests = append(requests, s.requests()...)
		}
	}
	return requests, len(requests) > 0
}

func namesVerdict(l line) bool {
	const verdicts wordSet = " ship rework "
	return verdicts.occursIn(l.body)
}

func withoutFences(answer string) string {
	var b strings.Builder
	for s := range strings.Lines(answer) {
		if !newLine(s).isFence() {
			b.WriteString(s)
		}
	}
	return b.String()
}

// requests returns the bare lines of a Need section.
func (s section) requests() []string {
	var all []string
	for _, l := range s.lines {
		if !l.isFence() && !isNone(l.body) && !echoLine().MatchString(l.body) {
			all = append(all, text.Unticked(l.body))
		}
	}
	return all
}
