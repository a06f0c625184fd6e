package secret

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// A word diff has the old and the new words in one line, so its marks stand between
// a name and its value, or inside the value. Each side is searched by itself.

// sides is a set of the sides of a diff.
type sides uint8

const (
	oldSide sides = 1 << iota
	newSide

	bothSides = oldSide | newSide
)

var (
	// wordMark matches the marks of git's --word-diff and --color-words.
	wordMark = text.Pattern(`\[-|-\]|\{\+|\+\}|\x1b\[[\d;]*m|\n`)
	// porcelainMark matches those of --word-diff=porcelain, where "~" ends a line.
	porcelainMark = text.Pattern(`\n[-+ ~]`)
)

// A run is some text between two marks.
type run struct {
	span
	sides sides
}

// withWordDiffs adds the secrets on each side of a word diff to those found in s as it stands.
func withWordDiffs(s string, found []find) []find {
	runs := wordRuns(s)
	if runs == nil {
		return found
	}
	for _, f := range found {
		for i, at := range f.spans {
			f.spans[i] = insideMarks(s, at)
		}
	}
	return merged(slices.Concat(searchSide(s, runs, oldSide), searchSide(s, runs, newSide), found))
}

// insideMarks gives back the signs of any marks that were read as a part of a value.
func insideMarks(s string, at span) span {
	if opening := s[:at.from+1]; strings.HasSuffix(opening, "[-") || strings.HasSuffix(opening, "{+") {
		at.from++
	}
	if closing := s[at.to-1:]; strings.HasPrefix(closing, "-]") || strings.HasPrefix(closing, "+}") {
		at.to--
	}
	return at
}

// wordRuns parts s at its marks. It returns nil if s can be no word diff.
func wordRuns(s string) []run {
	marks := wordMark()
	switch {
	case !strings.Contains(s, "@@ -"):
		return nil
	case strings.Contains(s, "\n~\n"):
		marks = porcelainMark()
	case !strings.Contains(s, "-]") && !strings.Contains(s, "+}") && !strings.Contains(s, "\x1b["):
		return nil
	}
	var runs []run
	current := run{sides: bothSides}
	for _, at := range marks.FindAllStringIndex(s, -1) {
		mark := s[at[0]:at[1]]
		current.to = at[0]
		runs = append(runs, current)
		current = run{span: span{from: at[1]}, sides: sidesAfter(mark)}
		if mark == "\n" || mark == "\n~" {
			runs = append(runs, run{span: span{at[0], at[0] + 1}, sides: bothSides})
		}
	}
	current.to = len(s)
	return append(runs, current)
}

// sidesAfter returns the sides that the text after a mark is on.
func sidesAfter(mark string) sides {
	switch {
	case mark == "[-", mark == "\n-", strings.HasSuffix(mark, "31m"), strings.HasSuffix(mark, "91m"): // red
		return oldSide
	case mark == "{+", mark == "\n+", strings.HasSuffix(mark, "32m"), strings.HasSuffix(mark, "92m"): // green
		return newSide
	}
	return bothSides
}

// searchSide returns the secrets on one side, at their places in s.
func searchSide(s string, all []run, side sides) []find {
	var view strings.Builder
	var runs []run
	var starts []int // of each run, in the view
	for _, r := range all {
		if r.sides&side != 0 && r.to > r.from {
			runs = append(runs, r)
			starts = append(starts, view.Len())
			view.WriteString(s[r.from:r.to])
		}
	}
	var found []find
	for _, f := range search(view.String(), anyRule) {
		placed := find{kind: f.kind}
		for _, at := range f.spans {
			var pieces []span
			for i := sort.SearchInts(starts, at.from+1) - 1; i < len(runs) && starts[i] < at.to; i++ {
				shift := runs[i].from - starts[i]
				pieces = append(pieces, span{max(at.from+shift, runs[i].from), min(at.to+shift, runs[i].to)})
			}
			if isOneValue(s, span{pieces[0].from, pieces[len(pieces)-1].to}) {
				placed.spans = append(placed.spans, pieces...)
			}
		}
		found = append(found, placed)
	}
	return found
}

// isOneValue reports whether a stretch of s is a string or a single word as it stands.
// Source code can have the marks too, and must not hide a statement among them.
func isOneValue(s string, at span) bool {
	stretch := s[at.from:at.to]
	if at.from > 0 && at.to < len(s) && oneOf("\"'", s[at.to]) && s[at.from-1] == s[at.to] {
		if opensString(s, at.from-1) && !strings.ContainsAny(stretch, "\"' ") {
			return true
		}
	}
	word := wordMark().ReplaceAllString(stretch, "")
	return runEnd(word, 0, bareSymbols+"=*^?") == len(word) || isNoise(word, false) && !couldRun(word) && runEnd(word, 0, moreBareSymbols) == len(word)
}

// merged puts finds that may overlap in order. Of two that start together, the earlier stands.
func merged(finds []find) []find {
	type piece struct {
		span
		owner int
	}
	var pieces []piece
	for i, f := range finds {
		for _, at := range f.spans {
			pieces = append(pieces, piece{at, i})
		}
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.from, b.from) })
	var all []find
	last := piece{owner: -1}
	for _, p := range pieces {
		p.from = max(p.from, last.to)
		if p.from >= p.to {
			continue
		}
		if p.owner != last.owner {
			all = append(all, find{kind: finds[p.owner].kind})
		}
		all[len(all)-1].spans = append(all[len(all)-1].spans, p.span)
		last = p
	}
	return all
}
