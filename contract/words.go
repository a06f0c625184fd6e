package contract

import (
	"strings"
	"unicode"

	"github.com/agy-review/agy-review/internal/text"
)

// separators stand between a verdict or a status and its reason.
const separators = " .,;:!|–—―-。，、；：！－"

// marks may stand around some words and say nothing. They are not `\W*`, which would
// take in a whole sentence of Chinese or Russian.
const marks = `[^\pL\pN?]*`

var (
	edgeUnderscores = text.Pattern(`\b_+|_+\b`)
	codeSpan        = text.Pattern("`[^`]*`")

	reservation = text.Pattern(`(?i)\b(?:but|except|however|(?:al)?though|unless|(?:apart|aside) from)\b`)
	// pythonExcept is the keyword, which models often leave unquoted.
	pythonExcept = text.Pattern(`(?i)\b(?:the|bare|try)\Wexcept\b`)
)

// plain strips emphasis and emoji from a line, and evens out its spacing.
func plain(s string) string {
	s = strings.Map(func(r rune) rune {
		switch {
		case r == '*' || r == '\uFE0F' || r == '\u200D':
			return -1
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.So, unicode.Sk):
			return ' '
		}
		return r
	}, s)
	if strings.Contains(s, "_") {
		s = edgeUnderscores().ReplaceAllString(s, "")
	}
	return oneLine(s)
}

// oneLine returns s with one space in place of each run of white space.
func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// withoutCode hides what s quotes as code, which is not the model's own words.
func withoutCode(s string) string { return codeSpan().ReplaceAllString(s, "code") }

// reservationIn returns s from its first word of reservation on, or "" if it has none.
func reservationIn(s string) string {
	s = pythonExcept().ReplaceAllString(s, "code")
	at := reservation().FindStringIndex(s)
	if at == nil {
		return ""
	}
	return s[at[0]:]
}

// words returns the words and numbers of s, in lower case.
func words(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number)
	})
}

// bare returns the words of s, with one space between each two.
func bare(s string) string { return strings.Join(words(s), " ") }

// isShort reports whether s has at most n words. The limit on bytes is for
// languages that put no spaces between them.
func isShort(s string, n int) bool { return len(s) <= 15*n && len(words(s)) <= n }

// quote returns the start of some of the model's words, for a message.
func quote(s string) string {
	return `"` + text.Visible(text.Clip(oneLine(s), 60)) + `"`
}
