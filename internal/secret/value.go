package secret

import (
	"strings"
)

// valueAt returns the value that starts at s[start], and whether it is all of a
// string literal. What could be code gives an empty span.
func valueAt(s string, start int) (value span, quoted bool) {
	if s[start] == '$' {
		return span{}, false
	}
	if quote := s[start-1]; oneOf("\"'`", quote) && opensString(s, start-1) {
		end := runEnd(s, start, quotedSymbols)
		if end < len(s) && (s[end] == quote || s[end] == '\\') {
			return span{start, end}, true
		}
		if m := djangoKey().FindString(s[start:]); m != "" && m[len(m)-1] == quote && !strings.Contains(m, "$(") {
			return span{start, start + len(m) - 1}, true
		}
	}
	end := runEnd(s, start, bareSymbols)
	for padding := 0; padding < 2 && end < len(s) && s[end] == '='; padding++ {
		end++
	}
	if end < len(s) && oneOf("([{", s[end]) || strings.HasPrefix(s[start:], "./") {
		return span{}, false
	}
	return span{start, start + len(strings.TrimRight(s[start:end], "."))}, false
}

// opensString reports whether the quote at s[i] has no unmatched one before it on its line.
func opensString(s string, i int) bool {
	const reach = 200
	before := s[lineStart(s, i, reach):i]
	return strings.Count(before, s[i:i+1])%2 == 0
}
