package contract

import (
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

var place = text.Pattern(`([\w./-]*[./][A-Za-z][\w-]*|\b[A-Z]\w*file|\bPLAN)` + "[`*]*" + `(?:[:：] ?L?|#L|,? \(?(?:at )?[Ll]ines? )(\d+)`)

// cites reports whether s names a line of a file.
func cites(s string) bool { return place().MatchString(s) }

// opensWithPlace reports whether s starts as a finding is asked to, after any tag.
func opensWithPlace(s string) bool { return len(afterPlace(s)) < len(s) }

// afterPlace returns s without the place that opens it, if one does.
func afterPlace(s string) string {
	at := place().FindStringIndex(s)
	if at == nil || len(words(tag().ReplaceAllString(s[:at[0]], ""))) > 0 {
		return s
	}
	return s[at[1]:]
}

// places returns up to n of the places that s cites, or all if n < 0, as "path:line".
func places(s string, n int) []string {
	var all []string
	for _, m := range place().FindAllStringSubmatch(s, n) {
		all = append(all, strings.TrimLeft(m[1], "./_")+":"+m[2])
	}
	return all
}

// openingPlaces returns the places that open a line or a sentence of s. A place
// in the middle of a sentence is only evidence.
func openingPlaces(s string) []string {
	var all []string
	for _, sentence := range sentenceEnd().Split(s, -1) {
		if opensWithPlace(sentence) {
			all = append(all, places(sentence, 1)...)
		}
	}
	return all
}
