package contract

import (
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

var (
	// plainNone is the words of a "none". Other ways to say it cost a restatement.
	plainNone = text.Pattern(`^(?:p\d )?(?:there are )?(?:(?:none|n a|nothing|no (?:blocking )?(?:` + faults + `|bugs|blockers|questions))` +
		`(?: blocking| (?:were )?found| in the (?:diff|changes)| that affect correctness)*)?` +
		`(?: ?(?:it|the change) (?:is|looks) (?:small|correct))?$`)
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

// mayBeNone reports whether an item may be a "none" in other words, or with more
// words. That takes more of an item with a number or a title.
func (it item) mayBeNone() bool {
	switch {
	case opensWithPlace(it.text):
		return false
	case it.form >= numbered:
		return it.firstSentence().isNone() || it.opensTersely() && isShort(it.text, 1)
	}
	opening, _, _ := strings.Cut(it.text, " ")
	return it.firstSentence().isNone() || it.opensTersely() || negative().MatchString(opening)
}

// isFault reports whether an item surely describes a fault. One that opens with no
// place needs a number or a title, and English in which a denial would show.
func (it item) isFault() bool {
	switch {
	case !it.isMarked():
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
