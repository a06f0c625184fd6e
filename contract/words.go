package contract

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agy-review/agy-review/internal/text"
)

// plain strips emphasis and emoji from a line, and evens out its spacing.
func plain(s string) string {
	fields := strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case r == '*' || r == '\uFE0F' || r == '\u200D':
			return -1
		case r > unicode.MaxLatin1 && unicode.In(r, unicode.So, unicode.Sk):
			return ' '
		}
		return r
	}, s))
	s = strings.Join(fields, " ")
	if strings.Contains(s, "_") {
		s = edgeUnderscores().ReplaceAllString(s, "")
	}
	return s
}

var edgeUnderscores = text.Pattern(`\b_+|_+\b`)

// words returns the words and numbers of s, in lower case.
func words(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number)
	})
}

// A wordSet is a few lower-case words, with a space before and after each.
type wordSet string

func (set wordSet) has(word string) bool { return strings.Contains(string(set), " "+word+" ") }

func (set wordSet) opens(s string) bool {
	all := words(text.Head(s, 80))
	return len(all) > 0 && set.has(all[0])
}

func (set wordSet) occursIn(s string) bool { return slices.ContainsFunc(words(s), set.has) }

func (set wordSet) covers(s string) bool {
	return !slices.ContainsFunc(words(s), func(word string) bool { return !set.has(word) })
}

var clauseEnd = text.Pattern(`[.!;,:][*_]*(?:\s|$)|\s[-(]|[\n–—。！；，：（]`)

func firstClause(s string) string {
	if end := clauseEnd().FindStringIndex(s); end != nil {
		return s[:end[0]]
	}
	return s
}

// endsWithColon reports whether s leads in to what follows it.
func endsWithColon(s string) bool {
	s = strings.TrimRight(s, "*_ ")
	return strings.HasSuffix(s, ":") || strings.HasSuffix(s, "：")
}

// quote returns the start of some of the model's words, for a message.
func quote(s string) string {
	first, _, _ := strings.Cut(s, "\n")
	return `"` + text.Visible(text.Clip(first, 60)) + `"`
}
