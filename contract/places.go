package contract

import (
	"path"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

var (
	place       = text.Pattern(`([\w./-]*[./][A-Za-z][\w-]*|\b[A-Z]\w*file|\bPLAN)` + "[`*]*" + `(?:[:：] ?L?|#L|,? \(?(?:[a-z]+ )?[Ll]ines? )(\d+)`)
	bareLine    = text.Pattern(`^\W*L(?:ines? )?(\d+)`)
	anyLine     = text.Pattern(`\b[Ll]ines? (\d+)`)
	openingTag  = text.Pattern(`^` + tag)
	sentenceEnd = text.Pattern(`[.!][*_]*\s|\s\p{Pd}\s|[\n。]`)
)

// cites reports whether s names a line of a file.
func cites(s string) bool { return place().MatchString(s) }

// opensWithPlace reports whether s starts as a finding is asked to, after any tag.
func opensWithPlace(s string) bool { return len(afterPlace(s)) < len(s) }

// afterPlace returns s without the place that opens it, if one does.
func afterPlace(s string) string {
	at := place().FindStringIndex(s)
	if at == nil || len(words(openingTag().ReplaceAllString(s[:at[0]], ""))) > 0 {
		return s
	}
	return s[at[1]:]
}

// places returns the places that s cites, as "name:line". Directories are left out,
// as a model may give them one time and not the next.
func places(s string) []string {
	var all []string
	for _, m := range place().FindAllStringSubmatch(s, -1) {
		all = append(all, strings.TrimLeft(path.Base(m[1]), "._")+":"+m[2])
	}
	return all
}

// bareLines returns the places that open an item's lines, as in "Line 3: it leaks".
// Their file is named above them.
func (it item) bareLines() []string {
	var all []string
	for _, l := range it {
		if m := bareLine().FindStringSubmatch(l.body); m != nil {
			all = append(all, "line "+m[1])
		}
	}
	return all
}

// allPlaces returns every place in an item, and every line that it names with no file,
// as in "and line 9 is slow".
func (it item) allPlaces() []string {
	all := it.bareLines()
	for _, l := range it {
		all = append(all, places(l.body)...)
		for _, m := range anyLine().FindAllStringSubmatch(l.body, -1) {
			all = append(all, "line "+m[1])
		}
	}
	return all
}

// placesIn returns the places that some texts cite.
func placesIn(texts ...string) map[string]bool {
	set := make(map[string]bool)
	for _, p := range places(strings.Join(texts, "\n")) {
		set[p] = true
	}
	return set
}

// firstPlace returns the first place that s cites, or "".
func firstPlace(s string) string { return strings.Join(places(place().FindString(s)), "") }

// raisedPlaces returns the places that open a later sentence of s, or follow a
// reservation. A place in the middle of a sentence is only evidence.
func raisedPlaces(s string) []string {
	all := places(reservationIn(s))
	for _, sentence := range sentenceEnd().Split(s, -1)[1:] {
		if opensWithPlace(sentence) {
			all = append(all, firstPlace(sentence))
		}
	}
	return all
}
