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
	narrative = text.Pattern(`(?i)summary|overview|good|well|strength|positive|checked|reviewed`)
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
	_, doubt := s.findings(stated)
	isClear := doubt == nil && s.holdsFindings()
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
		if it.mayBeSeveral() {
			c.addProse(said)
			c.places = append(c.places, bareLines(said)...)
		}
		// A model may join paragraphs when it restates them, but not listed items.
		standsAlone := i == 0 || it[0].isListed() || it[0].isTitle() && it.fits(items[0])
		switch {
		case it.isNone():
		case isClear && standsAlone, s.kind == blocking && i == 0 && it.isFault():
			c.addFinding(said, s.kind)
		case !s.mayReassure(it, stated) && (opensWithPlace(said) || standsAlone && s.announces(it)):
			c.strays = append(c.strays, said)
			c.places = append(c.places, places(said)...)
		default:
			c.addProse(said)
		}
	}
}

func (c *claims) addFinding(said string, kind sectionKind) {
	c.findings = append(c.findings, said)
	c.places = append(c.places, raisedPlaces(said)...)
	if kind == blocking {
		c.blockers = append(c.blockers, said)
	}
}

func (c *claims) addProse(said string) {
	c.prose = append(c.prose, said)
	c.places = append(c.places, places(said)...)
}

// announces reports whether the label of s makes a finding of an item. A marked item is
// one unless the label praises or sums up, and a paragraph only if it speaks of faults.
func (s section) announces(it item) bool {
	if s.holdsFindings() || alarming().MatchString(s.head.body) {
		return it[0].isMarked() || !it[0].isCaption()
	}
	return it[0].isMarked() && !narrative().MatchString(s.head.body)
}

// mayReassure reports whether an item of s may only say that all is well.
func (s section) mayReassure(it item, stated Verdict) bool {
	return it.mayBeNone() || s.mayVeto(stated) && reassuring().MatchString(firstSentence(it.text()))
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
