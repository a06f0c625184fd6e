package contract

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// claims are the parts of an unclear answer that must outlast its restatement.
type claims struct {
	rework   bool
	open     []string // the numbers of the earlier findings that are still open
	findings []string // each needs a finding of its own
	strays   []string // the same, though each stood out of place or in an unclear form
	unsure   []string // each is a stray that cites no line, unless the model calls it no finding
	overlaps []string // each may repeat a finding or hold several, and is quoted if it is left out
	blockers []string // each must stay under Blocking
	places   []string // each must be cited again, anywhere
	prose    []string // each is quoted if it is left out
	evidence []string // each is quoted if one of its places is left out
}

var refuses = text.Pattern(`(?i)^\PL*(?:\w+ )?rework\b|` + refusal)

func claimsOf(sections []section) claims {
	c := claims{rework: slices.ContainsFunc(sections, section.hasSecondThought)}
	stated, _, _ := findVerdict(sections)
	for _, s := range sections {
		switch {
		case s.kind == verdict:
			c.addVerdict(s.lines)
		case s.kind == earlierFindings:
			c.addStatuses(s)
		case s.holdsFindings():
			c.addFindings(s, stated)
		default:
			c.addUnasked(s)
		}
	}
	// A stray at the place of a finding may only repeat that one.
	known := placesIn(c.findings...)
	var strays []string
	for _, stray := range c.strays {
		if known[firstPlace(stray)] {
			c.overlaps = append(c.overlaps, stray)
		} else {
			strays = append(strays, stray)
		}
	}
	c.strays = strays
	return c
}

func (c *claims) addVerdict(lines []line) {
	if len(lines) == 0 {
		return
	}
	alone, _ := statedVerdict(newLine(lines[0].body))
	if !alone.Passes() && (lines[0].givesRework() || refuses().MatchString(lines[0].body)) {
		c.rework = true
	}
	_, _, doubt := readVerdict(lines)
	c.addReason(lines, doubt)
}

func (c *claims) addStatuses(s section) {
	for _, it := range s.statusItems() {
		_, outcome, doubt := it.readStatus()
		c.addReason(it, doubt)
		label := statusLabel().FindString(it[0].body)
		switch {
		case label == "":
			c.addProse(it)
		case outcome.Status == Open, outcome.Status == "" && it[0].saysOpen():
			c.open = append(c.open, digits().FindString(label))
		}
	}
}

// addReason adds a verdict or a status. The places in its first line are evidence,
// unless they follow a "but".
func (c *claims) addReason(it item, doubt error) {
	said := it.text()
	later := strings.TrimPrefix(said, it[0].body)
	c.places = append(c.places, places(reservationIn(said))...)
	if doubt == nil {
		c.evidence = append(c.evidence, it[0].body)
		c.prose = append(c.prose, later)
		return
	}
	c.prose = append(c.prose, said)
	c.places = append(c.places, places(later)...)
}

// addFindings adds a section that holds findings.
func (c *claims) addFindings(s section, stated Verdict) {
	found, doubt := s.findings(stated)
	if doubt != nil && s.givesReasonsForNone() {
		// A list that follows "None. I checked:" is evidence.
		said := item(s.lines).text()
		beforeList, _, _ := strings.Cut(said, ":\n")
		c.prose = append(c.prose, said)
		c.places = append(c.places, raisedPlaces(beforeList)...)
		return
	}
	items := slices.DeleteFunc(s.items(), item.isNone)
	areFields := slices.ContainsFunc(items, item.isPlaceField)
	for i, it := range items {
		isDetail := areFields && fieldName().MatchString(it[0].body) && !cites(it[0].body)
		standsAlone := !isDetail && s.needsOwnFinding(items, i)
		isRemark := it[0].form == prose && s.kind != blocking
		switch {
		case standsAlone && i < len(found) && !isRemark:
			c.addFinding(it, s.kind)
		case standsAlone && !s.mayReassure(it, stated):
			c.addStray(it, s.kind != blocking || !it[0].isMarked())
		default:
			c.addProse(it)
		}
	}
}

func (c *claims) addFinding(it item, kind sectionKind) {
	said := it.text()
	c.findings = append(c.findings, said)
	c.evidence = append(c.evidence, said)
	c.places = append(c.places, raisedPlaces(said)...)
	c.places = append(c.places, it.bareLines()...)
	if kind == blocking {
		c.blockers = append(c.blockers, said)
	}
}

// addUnasked adds what stands outside the sections of a review. A marked item is a
// finding, unless its heading praises or sums up. So is a paragraph that opens with a
// place, unless it is that summary, and so is anything under an alarming heading.
func (c *claims) addUnasked(whole section) {
	s := whole.withoutAsides()
	c.rework = c.rework || slices.ContainsFunc(s.lines, line.givesRework)
	if s.unknownHead {
		c.rework = c.rework || s.head.givesRework()
		c.addProse(item{s.head})
	}
	isNarrative := narrative().MatchString(s.head.body)
	isAlarming := alarming().MatchString(s.head.body)
	for _, it := range s.items() {
		isSummary := isNarrative && it[0] == whole.lines[0]
		standsOut := opensWithPlace(it[0].body) && !isSummary
		if it[0].isMarked() {
			standsOut = !isNarrative && !it.mayBeSection()
		}
		if !it.mayBeNone() && (standsOut || isAlarming) {
			c.addStray(it, true)
		} else {
			c.addProse(it)
		}
	}
}

// addProse adds an item that could not be read, and that need not stay a finding.
func (c *claims) addProse(it item) {
	c.places = append(c.places, it.allPlaces()...)
	c.prose = append(c.prose, it.text())
}

// addStray adds an item that could not be read, and that looks like a finding, or like
// a list of them. With mayBeUnsure, one that cites no line is left for the model to judge.
func (c *claims) addStray(it item, mayBeUnsure bool) {
	c.places = append(c.places, it.allPlaces()...)
	if it.mayBeSeveral() {
		c.overlaps = append(c.overlaps, it.text())
	}
	for _, point := range it.points() {
		if mayBeUnsure && len(point.allPlaces()) == 0 && len(c.unsure) < maxNamed {
			c.unsure = append(c.unsure, point.text())
		} else {
			c.strays = append(c.strays, point.text())
		}
	}
}
