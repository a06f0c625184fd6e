package text

import "strings"

// Unticked returns the content of s if all of s is one Markdown code span.
func Unticked(s string) string {
	ticks := s[:len(s)-len(strings.TrimLeft(s, "`"))]
	if ticks == "" || len(s) <= 2*len(ticks) || !strings.HasSuffix(s, ticks) {
		return s
	}
	return strings.TrimSpace(s[len(ticks) : len(s)-len(ticks)])
}
