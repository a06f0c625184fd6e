package contract

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

var (
	// plainNone is the words of a "none". Other ways to say it cost a restatement.
	plainNone = text.Pattern(`^(?:p\d )?(?:there are )?(?:(?:none|n a|nothing|no (?:blocking |further )?(?:` + faults + `|bugs|blockers|concerns|questions))` +
		`(?: blocking| (?:were )?(?:found|identified|noted|observed)| to report| at this time| in the (?:diff|changes)| that affect correctness)*)?` +
		`(?: ?(?:it|the change) (?:is|looks) (?:small|correct))?$`)
	// allClear lets a restatement leave an item out. It passes no answer by itself.
	allClear = text.Pattern(`(?i)\b(?:no|nothing|zero) (?:blocking )?(?:block(?:s|ers?)|issues?|findings?|problems?)(?: in |\pP|$)|` +
		`^\W*(?:it|everything|the change) (?:is|looks) (?:safe|correct|fine|good)\b`)
	negative     = text.Pattern(`(?i)\b(?:no|none|nothing|not)\b|n't`)
	reservation  = text.Pattern(`(?i)\b(?:but|except|however|(?:al)?though|unless|apart from)\b`)
	english      = text.Pattern(`(?i)\b(?:the|is|its?)\b`)
	namesCode    = text.Pattern("\\w\\(|`| [A-Z][a-z]")
	terseOpening = text.Pattern(`^\PL*(?:\pL{2,12} )?\pL{1,12}[*_]*(?:$|[.,!][*_]*(?:\s|$)|[。，、]| \p{Pd})`)
	sentenceEnd  = text.Pattern(`[.!][*_]*\s|\s\p{Pd}\s|[\n。]`)
)

// isNone reports whether an item plainly says that there is nothing to report.
func (it item) isNone() bool {
	return isShort(it.text, 16) && !strings.Contains(it.text, "?") && plainNone().MatchString(strings.Join(words(it.text), " "))
}

func (it item) firstSentence() item { return item{text: sentenceEnd().Split(it.text, 2)[0]} }

// opensTersely reports whether an item opens as "Keine" and "Keine Fragen, ..." do.
func (it item) opensTersely() bool {
	opening := terseOpening().FindString(it.text)
	return opening != "" && !english().MatchString(opening)
}

// denies reports whether an item may say that nothing is wrong.
func (it item) denies() bool {
	opening := it.firstSentence()
	return opening.isNone() || it.opensTersely() || negative().MatchString(opening.text)
}

// isAllClear reports whether the first thing that an item says, after any place, is
// that nothing is wrong.
func (it item) isAllClear() bool {
	said := item{text: strings.TrimLeft(afterPlace(it.text), "`*"+separators)}
	return allClear().MatchString(said.firstSentence().text) && !reservation().MatchString(it.text)
}

// givesReasonsForNone reports whether some lines say "none", and then announce a list
// that is not one of faults: "None. I checked:".
func givesReasonsForNone(lines []line) bool {
	list := slices.IndexFunc(lines, line.isListed)
	if list < 1 || !lines[list-1].isCaption() {
		return false
	}
	opening := newItem(lines[:list])
	sentences := sentenceEnd().Split(opening.text, -1)
	announcesFaults := leadIn().MatchString(sentences[len(sentences)-1]) || reservation().MatchString(opening.text)
	return (opening.firstSentence().isNone() || opening.opensTersely()) && !announcesFaults && !cites(opening.text)
}

// mayBeNone reports whether an item may be a "none" in other words, or with more
// words. That takes more of an item with a number or a title.
func (it item) mayBeNone() bool {
	first := it.firstSentence()
	switch {
	case opensWithPlace(it.text):
		return false
	case it.form >= numbered:
		return first.isNone() || it.opensTersely() && isShort(it.text, 1)
	}
	// "No test covers a.go:3" says too much to be a "none".
	saysMore := (cites(first.text) || it.isMarked() && !isShort(first.text, 5)) && !it.isAllClear()
	opening, _, _ := strings.Cut(it.text, " ")
	return first.isNone() || it.opensTersely() || negative().MatchString(opening) && !saysMore
}

// isFault reports whether an item surely describes a fault. One that opens with no
// place needs a number or a title, and English in which a denial would show.
func (it item) isFault() bool {
	switch {
	case !it.isMarked() || it.isAllClear():
		return false
	case opensWithPlace(it.text):
		return true
	case it.form < numbered || !english().MatchString(it.text):
		return false
	}
	// "1. None: load() returns None" is about a value.
	return !it.denies() || namesCode().MatchString(it.firstSentence().text)
}

// doubtfulClaim returns what a restatement must keep of an item that may only be a
// way to say "none". A place in the middle of a "none" is the reason for it.
func (it item) doubtfulClaim(kind sectionKind, afterNone bool) claim {
	c := claim{text: it.text, places: places(it.text, -1)}
	switch {
	case it.isAllClear():
		c.places = openingPlaces(afterPlace(it.text))
	case it.isFault() && !afterNone:
		c.isFinding = true
		c.section = kind
	case opensWithPlace(it.text), it.isFault():
		c.isFinding = true
	case !it.denies() && !afterNone:
		c.isFinding = it.form >= numbered || cites(it.text) || english().MatchString(it.text)
	case afterNone && kind != blocking: // a closing remark, which keeps its places
	case !reservation().MatchString(it.text):
		c.places = openingPlaces(it.text)
	}
	return c
}
