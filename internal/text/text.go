// Package text turns bytes from outside into text that is safe to send and to
// show, and holds the few wording helpers that every message uses.
package text

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// Pattern returns a regular expression that is compiled on first use, so that
// a command pays no start-up time for the patterns of another.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// Count writes a number with its noun: "1 file", "1,200 files".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch"), strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Number writes n with thousands separators.
func Number(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Paths lists the first few paths and counts the rest.
func Paths(paths []string) string {
	const most = 5
	shown := make([]string, min(len(paths), most))
	for i := range shown {
		shown[i] = Path(paths[i])
	}
	list := strings.Join(shown, ", ")
	if len(paths) > most {
		list += fmt.Sprintf(" and %d more", len(paths)-most)
	}
	return list
}

// Head returns the longest prefix of s that has at most n bytes and does not
// end inside a character.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:max(n, 0)]
}

// Clip shortens s to about n bytes, and shows that it did.
func Clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return Head(s, n) + "…"
}

var uuidForm = Pattern(`^[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// IsUUID reports whether s is a UUID in its canonical 36-character form.
func IsUUID(s string) bool { return uuidForm().MatchString(s) }

var shellSafe = Pattern(`^[\w@%+=:,./-]+$`)

// Shell quotes s as one word for a POSIX shell.
func Shell(s string) string {
	if shellSafe().MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Lines counts the lines of s. The last need not end in a newline.
func Lines(s string) int {
	if s == "" || strings.HasSuffix(s, "\n") {
		return strings.Count(s, "\n")
	}
	return strings.Count(s, "\n") + 1
}
