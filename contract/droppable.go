package contract

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// The rules in this file tell which parts of an unclear answer may be no findings.
// A restatement may drop those, and they are then quoted beside the verdict.

var (
	// alarming announces findings, and narrative announces none.
	alarming  = text.Pattern(`(?i)\b(?:security|critical|` + faults + `)`)
	narrative = text.Pattern(`(?i)\b(?:summary|overview|changed|good|well|strength|positive|checked|reviewed)`)
	// seeElsewhere sends the reader to another part of the answer.
	seeElsewhere    = text.Pattern(`(?i)\bsee\b.*\b(?:above|below)`)
	anyEarlierLabel = text.Pattern(`\bE\d\d?\b`)
	earlierIsOpen   = text.Pattern(`\bE\d\d?(?:, which)? (?:is|remains)(?: still)? open`)
	// fieldName opens one field of a finding, as in "**Fix:** close it".
	fieldName = text.Pattern(`^\PL*[\pL ]{1,24}[*_]*[:：]`)
	// terseOpening is a word or two that stand alone, in any language: "Keine, ...".
	terseOpening = text.Pattern(`^\PL*(?:(?:\pL+ )?\pL{1,12}[*_]*(?:[.,;]\s| \(|[。，、（]|$)|None:)`)
)

// needsOwnFinding reports whether a restatement must keep items[i] apart. It may
// drop a pointer, a withdrawn item, or what only leads up to some findings, and it may
// join paragraphs. A paragraph that is not in English may cite a place only to say
// that all is well there.
func (s section) needsOwnFinding(items []item, i int) bool {
	it := items[i]
	switch {
	case it.isPointer() || it[0].isWithdrawn():
		return false
	case it[0].isTitle():
		return it.fits(items[0])
	case it[0].isListed() || opensWithPlace(it[0].body):
		return true
	case i > 0 || it[0] != s.lines[0] || it[0].isCaption() || s.leadsUpToList(it):
		return false
	}
	return it[0].form != placed || !isVague(it.text())
}

// leadsUpToList reports whether the first item of s cites no place, and is followed
// by a finding with a number and a place.
func (s section) leadsUpToList(first item) bool {
	return !cites(first.text()) && slices.ContainsFunc(s.lines, line.isAsAsked)
}

// isWithdrawn reports whether more of l is struck through than the place that opens it.
func (l line) isWithdrawn() bool {
	return l.isStruck() && !strings.HasPrefix(strings.TrimLeft(afterPlace(l.body), "`-0123456789"), "~~")
}

// isPointer reports whether an item only refers to a finding that is given elsewhere.
func (it item) isPointer() bool {
	said := it.text()
	onlyRecalls := isShort(said, 4) || earlierIsOpen().MatchString(said)
	namesEarlier := earlierLabel().MatchString(said) || onlyRecalls && anyEarlierLabel().MatchString(said)
	refers := namesEarlier || seeElsewhere().MatchString(it[0].body)
	return refers && isShort(said, 12) && !cites(said)
}

// mayBeSection reports whether an item may be a section under another name, with no
// finding in it. It gives the verdict, or it is like "**Summary** ..." or "**Fragen** Keine."
func (it item) mayBeSection() bool {
	switch {
	case cites(it.text()) || slices.ContainsFunc(it[1:], line.isListed):
		return false
	case anyVerdict().MatchString(it[0].body):
		return true
	case !it[0].isTitle():
		return false
	}
	return narrative().MatchString(it[0].body) || len(it) > 1 && isVague(it[1:].text())
}

// mayReassure reports whether an item of s may only say that all is well.
func (s section) mayReassure(it item, stated Verdict) bool {
	return it.mayBeNone() || s.mayVeto(stated) && reassuring().MatchString(firstSentence(it.text()))
}

// givesReasonsForNone reports whether a section opens with a "none" in a few words,
// and then only says why. Outside Blocking, what follows a bare "none" may as well
// stand after the whole review.
func (s section) givesReasonsForNone() bool {
	if s.kind != blocking && isNone(s.lines[0].body) {
		return false
	}
	said := item(s.lines).text()
	terse := terseOpening().FindString(said)
	first := firstSentence(said)
	_, why, _ := strings.Cut(said, first)
	saysNone := terse != "" && isVague(terse) || allClear().MatchString(first) || isNone(first)
	return saysNone && reservationIn(said) == "" && !alarming().MatchString(why)
}
