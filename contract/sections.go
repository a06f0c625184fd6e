package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// A section is a line that names it, and the lines below that one.
type section struct {
	kind        sectionKind
	head        line
	lines       []line
	unknownHead bool // its head is no label, and may hide a finding
	last        bool // it ends the answer
}

func (s section) holdsFindings() bool { return blocking <= s.kind && s.kind <= questions }

// split cuts an answer into sections.
func split(answer string) []section {
	sections := []section{{kind: unknown}}
	for _, l := range readLines(answer) {
		current := sections[len(sections)-1]
		if kind, rest, ends := current.endsAt(l); ends {
			isTitle := current.kind <= deliveryProof && reviewTitle().MatchString(l.body) && !strings.Contains(l.body, string(Rework))
			sections = append(sections, section{kind: kind, head: l, unknownHead: kind == unknown && !isTitle && !l.isAside()})
			l = newLine(rest)
		}
		sections[len(sections)-1].add(l)
	}
	sections[len(sections)-1].last = true
	return sections
}

func (s *section) add(l line) {
	if l.text == "" {
		return
	}
	if s.kind == unknown && s.head.isHeading() && len(s.lines) == 0 && earlierLabel().MatchString(l.body) {
		s.kind = earlierFindings // whatever it is called
	}
	s.lines = append(s.lines, l)
}

// withoutAsides returns s, less the lines that can hide no finding.
func (s section) withoutAsides() section {
	s.lines = slices.DeleteFunc(slices.Clone(s.lines), line.isAside)
	return s
}

// endsAt reports whether l opens another section. If so, it returns that one's kind,
// and the part of l that belongs to its content.
func (s section) endsAt(l line) (kind sectionKind, rest string, ends bool) {
	kind, rest = readLabel(l)
	alone, _ := statedVerdict(l)
	switch {
	case alone != "" && (!s.holdsFindings() || s.isFollowedBy(alone, l)):
		return verdict, l.body, true
	case kind != unknown:
		// "1. Question: why?" is an item, unless the labels are written as a list.
		isItem := s.holdsFindings() && l.isListed() && !s.head.isListed()
		return kind, rest, !isItem || anyVerdict().MatchString(rest)
	case s.isAbove(l):
		return unknown, "", false
	}
	kind = otherKind(l)
	return kind, "", kind != unknown || l.isHeading() && !s.takesTitle(l)
}

// isFollowedBy reports whether l, which opens with the verdict v, stands after the
// findings of s and is none of them. "SHIP, but ..." under Blocking may well be one.
func (s section) isFollowedBy(v Verdict, l line) bool {
	inCapitals := anyVerdict().MatchString(l.body)
	return len(s.lines) > 0 && l.form == prose && inCapitals && (v == Rework || s.kind != blocking)
}

// isAbove reports whether s holds findings, and l is of a lower form than its label.
func (s section) isAbove(l line) bool {
	rank := s.head.form
	if l.isHeading() && !s.head.isHeading() {
		rank = sectionHeading
	}
	return s.holdsFindings() && l.form < rank
}

// takesTitle reports whether the heading l, which [section.isAbove] did not claim, is
// the title of a finding in s. Outside Blocking it may as well head something graver.
func (s section) takesTitle(l line) bool {
	if s.kind == unknown {
		return s.unknownHead && l.form < s.head.form && s.head.form < topHeading
	}
	isTitle := s.kind == blocking || titleNumber().MatchString(l.body)
	if len(s.lines) > 1 {
		return isTitle && slices.ContainsFunc(s.lines[:2], line.isHeading)
	}
	return isTitle && withoutLeadIn(append(s.lines, l))[0].isHeading()
}

// beforeReview is all that a greeting may open with, as in "Sure! | Here is | my full | code |
// review". Other words may raise a finding: "The login needs a review".
const beforeReview = `(?:[A-Z][a-z]+[,!] )?(?i:(?:here|below|this)(?:['’]s| is) |i(?:['’]ve| have)? (?:now |\w+ly |completed |finished )?)?` +
	`(?i:(?:my|your|the|a) (?:\w+ )?)?` + anyReview

// anyReview stands before "review", and says nothing about what was found.
const anyReview = `(?i:code |plan |final |pr |pull request |re-)?`

var (
	echoLine = text.Pattern(`(?i)^` + marks + `(?:seal|part \d+,? line) \d`)
	// greeting is a sentence, and reviewTitle a heading, that only announces the review.
	// "Code review: ..." goes on to name the change, but "Security review: ..." may name a fault.
	greeting    = text.Pattern(`^` + marks + beforeReview + `(?i:review)(?:(?:ed| of)(?: [a-z]+){1,3})?` + marks + `$|^Findings$`)
	reviewTitle = text.Pattern(`(?i)^` + marks + `(?:` + anyReview + `review\b|(?:\w+[ -]){1,2}review\b[^:\p{Pd}]*$)`)
	// quotedVerdict is all that a quotation may hold outside the findings.
	quotedVerdict = text.Pattern(`(?i)^\PL*(?:verdict)?\PL*(?:ship|rework)?$`)
)

// isAside reports whether l, outside the findings, can hide none.
func (l line) isAside() bool {
	return isNone(l.body) || echoLine().MatchString(l.body) || fenceLine().MatchString(l.body) || greeting().MatchString(l.body)
}

// onlyAnnounces reports whether l says no more than "Sure! Here it is:".
func (l line) onlyAnnounces() bool {
	sentences := sentenceEnd().Split(l.body, -1)
	return l.isCaption() && !cites(l.body) && !slices.ContainsFunc(sentences[:len(sentences)-1], isTelling)
}

// checkUnasked doubts whatever stands outside the sections of a review.
func (s section) checkUnasked() error {
	// With nothing below it, a heading may itself be a finding.
	if s.unknownHead && len(s.lines) == 0 || cites(s.head.body) {
		return leftOver(s.head.body)
	}
	lines := s.withoutAsides().lines
	for i, l := range lines {
		switch {
		case l.form == quoted && quotedVerdict().MatchString(l.body):
		case i == len(lines)-1 && !s.unknownHead && !s.last && l.onlyAnnounces():
		case s.unknownHead:
			return leftOver(s.head.body)
		default:
			return leftOver(l.body)
		}
	}
	return nil
}

func leftOver(said string) error {
	return fmt.Errorf("%s has no clear place in the review", quote(said))
}
