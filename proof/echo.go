package proof

import (
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

var (
	bullet   = text.Pattern(`^(?:[-*+•]|\d+[.)])\s+`)
	echoLine = text.Pattern("^[*_`]*((?i:seal \\d+|part \\d+,? line \\d+))[*_`]*:(?:[*_`]+\\s)?(.*)$")
)

// echoes returns every text that an answer gives, by address.
func echoes(answer string) map[string][]string {
	given := make(map[string][]string)
	for line := range strings.Lines(answer) {
		line = bullet().ReplaceAllString(strings.TrimSpace(line), "")
		if head, _, _ := strings.Cut(line, ":"); !strings.HasSuffix(head, "`") {
			line = unticked(line) // the span is around the line, and not the address alone
		}
		m := echoLine().FindStringSubmatch(line)
		if m == nil {
			continue
		}
		address := strings.ToLower(strings.ReplaceAll(m[1], ",", ""))
		given[address] = append(given[address], strings.TrimSpace(m[2]))
	}
	return given
}

// unticked returns the content of s if all of s is one Markdown code span.
func unticked(s string) string {
	ticks := s[:len(s)-len(strings.TrimLeft(s, "`"))]
	if ticks == "" || len(s) <= 2*len(ticks) || !strings.HasSuffix(s, ticks) {
		return s
	}
	return strings.TrimSpace(s[len(ticks) : len(s)-len(ticks)])
}

func matches(echo, want string) bool { return echo == want || unticked(echo) == want }
