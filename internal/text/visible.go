package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Hidden reports whether r changes how text is shown without being seen: a
// control character other than tab, CR and LF, or a bidirectional override.
func Hidden(r rune) bool {
	switch {
	case r < 0x20:
		return r != '\t' && r != '\r' && r != '\n'
	case r < 0x202A:
		return 0x7F <= r && r <= 0x9F
	default:
		return r <= 0x202E || 0x2066 <= r && r <= 0x2069
	}
}

// Visible returns s as valid UTF-8, with each [Hidden] character written as
// <U+001B> and each invalid byte as <0xFF>. Clean text is returned uncopied.
func Visible(s string) string {
	var out strings.Builder
	done := 0
	for i := 0; i < len(s); {
		if s[i]-' ' < 0x7F-' ' || s[i] == '\n' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, "%s<0x%02X>", s[done:i], s[i])
			done = i + size
		case Hidden(r):
			fmt.Fprintf(&out, "%s<U+%04X>", s[done:i], r)
			done = i + size
		}
		i += size
	}
	if done == 0 {
		return s
	}
	return out.String() + s[done:]
}

// Path returns a file name as one unambiguous line: as it is where that will
// do, and quoted otherwise.
func Path(name string) string {
	if Visible(name) != name || strings.ContainsAny(name, "\t\r\n") || strings.HasPrefix(name, `"`) {
		return strconv.Quote(name)
	}
	return name
}

// Unquote undoes [Path].
func Unquote(written string) string {
	if name, err := strconv.Unquote(written); err == nil && strings.HasPrefix(written, `"`) {
		return name
	}
	return written
}

var workflowCommand = Pattern(`(?m)^[\s\p{Z}]*::|##\pL*\[`)

// Inert returns s as it may be written to a terminal or a CI log: [Visible],
// with no carriage return, and with whatever a CI runner would take for a
// command ("::error", "##[group]", "##teamcity[message]") broken by a space.
func Inert(s string) string {
	s = strings.ReplaceAll(strings.ReplaceAll(Visible(s), "\r\n", "\n"), "\r", "<U+000D>")
	if !strings.Contains(s, "::") && !strings.Contains(s, "##") {
		return s
	}
	return workflowCommand().ReplaceAllStringFunc(s, func(m string) string {
		return m[:len(m)-1] + " " + m[len(m)-1:]
	})
}
