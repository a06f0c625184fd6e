package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// A reading is all that could be made of an answer. It goes on past a doubt, so
// that a restatement can be held to what was clear.
type reading struct {
	Review
	sections []section
	unclear  error   // the first doubt
	claims   []claim // what is, or may be, a finding
}

// maxPreamble is the most bytes of reasoning that may come before the review.
const maxPreamble = 2000

var echoLine = text.Pattern(`(?i)^[\W_]*(?:seal \d+|part \d+,? line \d+)`)

func read(answer string, shape Shape) *reading {
	r := &reading{sections: split(answer)}
	if shape.Earlier > 0 {
		r.Earlier = make([]Outcome, shape.Earlier)
	}
	// The verdict comes first, as it decides how prose under Blocking is read.
	for _, s := range r.sections {
		if lines := s.verdictLines(); lines != nil {
			r.readVerdict(lines)
		}
	}
	if r.Stated == "" {
		r.doubt("the answer has no verdict")
	}
	for i := range r.sections {
		r.readSection(i)
	}
	if !r.hasBlockingSection() {
		r.doubt("the answer has no Blocking section, so it may have been cut off")
	}
	for i, outcome := range r.Earlier {
		if outcome.Status == "" {
			r.doubt("the answer does not say whether earlier finding E%d is fixed, open or answered", i+1)
		}
	}
	r.Verdict = r.Stated.Beside(len(r.Blocking))
	return r
}

// verdictLines returns the lines of s if they give a verdict: under that label, or
// as the bare word that opens the answer.
func (s section) verdictLines() []line {
	if s.kind == verdict {
		return s.lines
	}
	first := slices.IndexFunc(s.lines, func(l line) bool { return !l.quoted })
	if s.kind == unlabelled && first >= 0 {
		if v, _ := statedVerdict(s.lines[first]); v != "" {
			return withoutEchoes(s.lines)
		}
	}
	if v, _ := statedVerdict(s.head); v != "" && s.kind == unknown {
		return append([]line{s.head}, s.lines...)
	}
	return nil
}

func withoutEchoes(lines []line) []line {
	return slices.DeleteFunc(slices.Clone(lines), func(l line) bool {
		return l.isFence() || l.header || echoLine().MatchString(l.body)
	})
}

func (r *reading) doubt(format string, args ...any) {
	if r.unclear == nil {
		r.unclear = fmt.Errorf(format, args...)
	}
}

// leftOver doubts an item that has no place in the review. The format quotes it.
func (r *reading) leftOver(format string, it item) {
	r.doubt(format, quote(it.text))
	r.claims = append(r.claims, claim{places: places(it.text, -1), isFinding: it.marked, stray: true})
}

func (r *reading) hasBlockingSection() bool {
	for i, s := range r.sections {
		// An empty section at the very end is one that was cut off.
		if s.kind == blocking && (len(s.lines) > 0 || i < len(r.sections)-1) {
			return true
		}
	}
	return false
}

func (r *reading) readSection(i int) {
	s := r.sections[i]
	if s.verdictLines() != nil {
		return
	}
	switch s.kind {
	case unlabelled, deliveryProof:
		r.readPreamble(withoutEchoes(s.lines))
	case unknown:
		r.readUnknown(i)
	case blocking:
		r.Blocking = append(r.Blocking, r.readFindings(s)...)
	case nonBlocking:
		r.NonBlocking = append(r.NonBlocking, r.readFindings(s)...)
	case questions:
		r.Questions = append(r.Questions, r.readFindings(s)...)
	case earlierFindings:
		r.readStatuses(s.lines)
	case need:
		if len(s.requests()) > 0 {
			r.doubt("the answer asks for look-ups beside its review")
		}
	case verdict:
	}
}

// readPreamble lets a little reasoning pass, if nothing in it has the form of a
// finding or a verdict.
func (r *reading) readPreamble(lines []line) {
	size := 0
	for _, l := range lines {
		size += len(l.text)
		if !l.quoted {
			v, _ := statedVerdict(l)
			r.compareVerdicts(r.Stated, v)
			r.compareVerdicts(r.Stated, Verdict(anyVerdict().FindString(codeSpan().ReplaceAllString(l.body, ""))))
		}
	}
	if opensWithLeadIn(lines) {
		r.doubt("%s stands outside every section", quote(lines[0].body))
	}
	for _, it := range items(lines) {
		if !isNone(it.text) && (it.marked || size > maxPreamble || cites(it.text) || vaguePlace().MatchString(it.text)) {
			r.leftOver("%s stands outside every section", it)
		}
	}
}

// readUnknown doubts a section with a heading that was not asked for, unless it
// holds nothing.
func (r *reading) readUnknown(i int) {
	s := r.sections[i]
	lines := withoutEchoes(s.lines)
	if i == 1 && isNarrative(s.head.body) && slices.Contains(words(s.head.body), "review") {
		r.readPreamble(lines) // under the title of the whole answer
		return
	}
	found := slices.DeleteFunc(items(lines), func(it item) bool { return isNone(it.text) })
	if len(s.lines) == 0 {
		// With nothing below it, a heading is the answer's title, or groups the
		// sections after it, or is itself a finding.
		groups := i+1 < len(r.sections) && r.sections[i+1].head.heading > s.head.heading
		if cites(s.head.body) || i > 1 && !groups && !isNarrative(s.head.body) {
			found = []item{{text: s.head.body}}
		}
	}
	for n, it := range found {
		r.doubt("the section %s was not asked for", quote(s.head.body))
		c := claim{places: places(it.text, -1), stray: true}
		if n == 0 {
			c.places = append(places(s.head.body, -1), c.places...)
		}
		c.isFinding = (it.marked || n == 0) && !it.mayBeNone() && !isNarrative(s.head.body)
		r.claims = append(r.claims, c)
	}
}

// readFindings returns the findings, or the questions, of a section.
func (r *reading) readFindings(s section) []string {
	all := items(s.lines)
	found := slices.DeleteFunc(slices.Clone(all), func(it item) bool { return isNone(it.text) })
	if len(found) == 0 {
		return nil
	}
	// Beside a passing verdict, a blocker is a veto, so it has to be sure.
	mustBeSure := s.kind == blocking && r.Stated != Rework
	isBlocker := func(it item) bool { return (it.marked || opensWithPlace(it.text)) && it.isFault() }
	afterNone := isNone(all[0].text)
	switch {
	case afterNone && praise.covers(strings.Join(texts(found), " ")):
		return nil
	case afterNone && (mustBeSure || !found[0].marked || s.kind != blocking && !found[0].isFault()):
		r.doubt("%s follows a \"none\"", quote(found[0].text))
	case mustBeSure && (found[0].mayBeNone() && len(found) == 1 || !slices.ContainsFunc(found, isBlocker)):
		r.doubt("the verdict is %s, but %s may be a blocking finding", r.Stated, quote(found[0].text))
	case found[0].mayBeNone() && (len(found) == 1 || !found[0].marked):
		r.doubt("%s may be a finding, or may mean \"none\"", quote(found[0].text))
	default:
		for i, it := range found {
			r.claims = append(r.claims, claim{
				places:    it.ownPlaces(),
				isFinding: it.marked || i == 0 || opensWithPlace(it.text),
				blocks:    s.kind == blocking && (it.marked || i == 0),
			})
		}
		return texts(found)
	}
	for _, it := range found {
		r.claims = append(r.claims, it.doubtfulClaim(s.kind, afterNone))
	}
	return nil
}
