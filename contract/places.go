package contract

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

const (
	fileForm  = `([\w./-]*\.[A-Za-z]\w*|(?:[\w.-]+/)+[\w-]+|\b[A-Z]\w*file|\bPLAN)`
	placeForm = fileForm + "[`*]*(?:[:：] ?L?|#L|,? \\(?(?:at |on )?[Ll]ines? )(\\d+)"
)

var (
	place        = text.Pattern(placeForm)
	openingPlace = text.Pattern(`^[^\pL\pN]*` + placeForm)
	// vaguePlace is a file with no line, or a line with no file.
	vaguePlace = text.Pattern(`\w\.[a-z]{2,4}(?:$|[^\w(])|\w\.[ch]\b|\b[Ll]ines? \d`)
)

// cites reports whether s names a line of a file.
func cites(s string) bool {
	return strings.ContainsAny(s, "0123456789") && place().MatchString(s)
}

// opensWithPlace reports whether s starts as a finding is asked to.
func opensWithPlace(s string) bool { return openingPlace().MatchString(s) }

// places returns up to n of the places that s cites, or all if n < 0, as "path:line".
func places(s string, n int) []string {
	var all []string
	for _, m := range place().FindAllStringSubmatch(s, n) {
		all = append(all, strings.TrimLeft(m[1], "./_")+":"+m[2])
	}
	return all
}

// openingPlaces returns the places that open a line or a nested item of s.
func openingPlaces(s string) []string {
	var all []string
	for l := range strings.Lines(s) {
		if body := newLine(l).body; opensWithPlace(body) {
			all = append(all, places(body, 1)...)
		}
	}
	return all
}

// A placeSet holds places, and finds one by a longer or a shorter path too.
type placeSet struct{ whole, tails map[string]bool }

func newPlaceSet(texts []string) placeSet {
	set := placeSet{whole: make(map[string]bool), tails: make(map[string]bool)}
	for _, s := range texts {
		for _, p := range places(s, -1) {
			set.whole[p] = true
			for _, tail := range pathTails(p) {
				set.tails[tail] = true
			}
		}
	}
	return set
}

func (set placeSet) has(p string) bool {
	return set.tails[p] || slices.ContainsFunc(pathTails(p), func(tail string) bool { return set.whole[tail] })
}

// pathTails returns "a/b:1" and "b:1" for "a/b:1".
func pathTails(p string) []string {
	var tails []string
	for more := true; more; _, p, more = strings.Cut(p, "/") {
		tails = append(tails, p)
	}
	return tails
}
