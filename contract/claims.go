package contract

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// claims are the parts of an unclear answer that must outlast its restatement.
type claims struct {
	rework   bool
	open     []int    // the earlier findings that are still open, by number
	findings []string // each needs a finding of its own
	strays   []string // the same, unless one only repeats a finding
	blockers []string // each must stay under Blocking
	places   []string // each must be cited again, anywhere
	prose    []string // each is quoted if it is left out
}

var (
	refuses = text.Pattern(`(?i)\brework\b|` + refusal)
	// alarming announces findings, and narrative announces none.
	alarming  = text.Pattern(`(?i)\b(?:security|critical|` + faults + `)`)
	narrative = text.Pattern(`(?i)summary|overview|good|well|strength|positive`)
	// terseOpening is a word or two that stand alone, in any language: "Keine, ...".
	terseOpening = text.Pattern(`^\PL*(?:(?:\pL+ )?\pL{1,12}[*_]*(?:[.,;]\s|[。，、]|$)|None:)`)
)

func claimsOf(sections []section) claims {
	var c claims
	stated, _, doubt := findVerdict(sections)
	if slices.ContainsFunc(sections, section.saysRework) {
		c.rework = true
		stated = Rework
	}
	for _, s := range sections {
		switch {
		case s.kind == verdict && len(s.lines) > 0:
			c.addReason(s.lines, doubt == nil)
		case s.kind != earlierFindings:
			c.addItems(s, stated)
		}
	}
	for _, it := range statusItems(sections) {
		number, outcome, doubt := it.readStatus()
		if outcome.Status == Open {
			c.open = append(c.open, number)
		}
		c.addReason(it, doubt == nil)
		if !earlierLabel().MatchString(it[0].body) {
			c.places = append(c.places, places(it[0].body)...)
		}
	}
	return c
}

// saysRework reports whether a section gives REWORK, after a label in any language.
func (s section) saysRework() bool {
	if s.holdsFindings() {
		return false
	}
	for i, l := range append([]line{s.head}, s.lines...) {
		_, afterLabel, _ := strings.Cut(strings.Replace(l.body, "：", ":", 1), ":")
		labelled, _ := statedVerdict(newLine(afterLabel))
		alone, _ := statedVerdict(newLine(l.body))
		inOtherWords := s.kind == verdict && i == 1 && alone == "" && refuses().MatchString(l.body)
		if labelled == Rework || alone == Rework || inOtherWords {
			return true
		}
	}
	return false
}

// addReason adds a verdict or a status. The places in its first line are evidence,
// unless they follow a "but".
func (c *claims) addReason(it item, isClear bool) {
	c.places = append(c.places, placesAfterBut(it.text())...)
	if !isClear {
		c.prose = append(c.prose, it.text())
		c.places = append(c.places, places(strings.TrimPrefix(it.text(), it[0].body))...)
	}
}

// addItems adds a section that holds findings, or may.
func (c *claims) addItems(s section, stated Verdict) {
	found, _ := s.findings(stated)
	isClear := found != nil
	isAnnounced := alarming().MatchString(s.head.body)
	if s.kind == unknown && !s.head.isAside() {
		c.addProse(s.head.body)
	}
	if !isClear && s.givesReasonsForNone() {
		// A list that follows "None. I checked:" is evidence.
		said := item(s.lines).text()
		beforeList, _, _ := strings.Cut(said, ":\n")
		c.prose = append(c.prose, said)
		c.places = append(c.places, raisedPlaces(beforeList)...)
		return
	}
	items := s.items()
	for i, it := range items {
		said := it.text()
		isUnsure := it.mayBeNone() || s.mayVeto(stated) && reassuring().MatchString(firstSentence(said))
		isSetApart := it[0].isListed() || it[0].isTitle() && it.fits(items[0])
		isNarrative := !isAnnounced && (narrative().MatchString(s.head.body) || it[0].isTitle() && narrative().MatchString(it[0].body))
		if it.mayBeSeveral() {
			c.addProse(said)
		}
		switch {
		case isNone(said):
		case isClear && (i == 0 || isSetApart), s.kind == blocking && i == 0 && it.isFault():
			c.findings = append(c.findings, said)
			c.places = append(c.places, raisedPlaces(said)...)
			if s.kind == blocking {
				c.blockers = append(c.blockers, said)
			}
		case !isUnsure && (opensWithPlace(said) || isSetApart && !isNarrative || i == 0 && isAnnounced && !it[0].isCaption()),
			s.mayVeto(stated) && len(items) == 1 && !isVague(said):
			c.strays = append(c.strays, said)
			c.places = append(c.places, places(said)...)
		default:
			c.addProse(said)
		}
	}
}

func (c *claims) addProse(said string) {
	c.prose = append(c.prose, said)
	c.places = append(c.places, places(said)...)
}

// givesReasonsForNone reports whether a section opens with a "none" in a few words,
// and then only says why. Outside Blocking, what follows a bare "none" may as well
// stand after the whole review.
func (s section) givesReasonsForNone() bool {
	if !s.holdsFindings() || len(s.lines) == 0 || s.kind != blocking && isNone(s.lines[0].body) {
		return false
	}
	said := item(s.lines).text()
	terse := terseOpening().FindString(said)
	first := firstSentence(said)
	_, why, _ := strings.Cut(said, first)
	saysNone := terse != "" && isVague(terse) || allClear().MatchString(first) || isNone(first)
	return saysNone && !reservation().MatchString(said) && !alarming().MatchString(why)
}
