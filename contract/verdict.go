package contract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

const clauseStart = `(?:^|[.,;(–—] ?|\b(?:but|merge|ship) )`

var (
	// verdictWord is a verdict, and then nothing, punctuation or a new sentence.
	verdictWord = text.Pattern("^[`\"'\\[「]*((?i:ship[ _,(-]+with[ _-]nits|ship|rework))[`\"'\\])」]*" +
		`($| ?[.,;:!(–—―。，、；：！（－].*| -.*|-+ .*| because .*| [A-Z][a-z]*,? \S+ \S.*)`)
	anyVerdict = text.Pattern(`\b(?:SHIP WITH NITS|SHIP|REWORK)\b`)
	stopSign   = text.Pattern(`[❌🚫⛔👎]`)

	givenRework = text.Pattern(`\bREWORK\b|\bRework *(?:$|\pP)`)
	// otherRework is one that is denied, or that only says which fault is meant, as in
	// "the leak behind the earlier REWORK".
	otherRework = text.Pattern(`(?i)\b(?:not?(?:(?: \w+){0,2} for| need to| \w+)?(?: a)?|(?:behind|from|of) \w+ (?:earlier|previous)|led to) rework`)

	// menu is a reason that only goes on with the list of verdicts, or of statuses.
	menu = text.Pattern(`(?i)^(?:or )?(?:ship(?: with nits)?|rework|open|answered)(?:$| ?[.,/|]| or\b)`)

	// condition is a sign that a reason takes back a passing verdict. The same words
	// describe code ("retries only if it is safe"), so most count only where a clause
	// starts. A false sign costs a restatement.
	condition = text.Pattern(`(?i)` + strings.Join([]string{
		clauseStart + `(?:only )?(?:if|once|unless|until|assuming|provided|conditional(?:ly)?(?: on|\W*$)|as long as|on (?:the )?condition|subject to|pending an?)(?:\b|$)`,
		clauseStart + `(?:only (?:after|when)|(?:after|when) [^.;]*\b(?:resolved|merged?|land)|fix [^.;]*\b(?:first|before))\b`,
		`\b(?:after|when|once) (?:you|fixing|[^.,;]*\b(?:fixed|addressed))\b`,
		`^(?:no|not yet|never|maybe|with (?:\w+ )?(?:fix|change)e?s|(?:after|pending)(?: \w+){1,3})\W*$`,
		refusal,
	}, "|"))
)

const refusal = `(?:not|n't) (?:be |(?:\w+ ){1,2}to )?(?:ship|merge)`

func namesVerdict(s string) bool { return anyVerdict().MatchString(strings.ToUpper(s)) }

// statedVerdict returns the verdict that a line opens with, if any, and the rest of it.
func statedVerdict(l line) (Verdict, string) {
	m := verdictWord().FindStringSubmatch(plain(l.body))
	switch {
	case m == nil || l.form == quoted:
		return "", ""
	case len(m[1]) > len(Rework):
		return ShipWithNits, m[2]
	}
	return Verdict(strings.ToUpper(m[1])), m[2]
}

// givesRework reports whether l gives the verdict REWORK, after words in any language.
func (l line) givesRework() bool {
	return givenRework().MatchString(otherRework().ReplaceAllString(plain(l.body), ""))
}

// hasSecondThought reports whether some prose of s gives the verdict REWORK. A finding,
// or the reason for a pass or a status, may only speak of it.
func (s section) hasSecondThought() bool {
	return slices.ContainsFunc(s.lines, func(l line) bool {
		if !l.standsFree() {
			return false
		}
		stated, _ := statedVerdict(l)
		isReason := stated.Passes() || earlierLabel().MatchString(l.body) || echoLine().MatchString(l.body) || opensWithPlace(l.body)
		l.body = withoutCode(l.body)
		return !isReason && l.givesRework()
	})
}

// findVerdict returns the one verdict of an answer, and each reason that it is given.
func findVerdict(sections []section) (found Verdict, reason string, err error) {
	var reasons []string
	for _, s := range sections {
		if s.kind != verdict || len(s.lines) == 0 {
			continue
		}
		v, why, err := readVerdict(s.lines)
		switch {
		case err != nil:
			return "", "", err
		case found == "":
			found = v
		case v != found:
			return "", "", twoVerdicts(found, v)
		case cites(why):
			return "", "", leftOver(why)
		}
		if why != "" {
			reasons = append(reasons, why)
		}
	}
	if found == "" {
		return "", "", errors.New("the answer has no verdict")
	}
	return found, strings.TrimSpace(strings.Join(slices.Compact(reasons), " ")), nil
}

// readVerdict reads a verdict and its reason.
func readVerdict(lines []line) (Verdict, string, error) {
	v, reason := statedVerdict(lines[0])
	hasReason := len(words(reason)) > 0
	parts := []string{reason}
	for _, l := range lines[1:] {
		mayRaise := cites(l.body) || reservationIn(l.body) != ""
		if l.endsReason(hasReason, l.isListed(), mayRaise) {
			return "", "", leftOver(l.body)
		}
		hasReason = true
		parts = append(parts, plain(l.body))
	}
	reason = strings.TrimLeft(strings.Join(parts, " "), separators)
	if v == "" || menu().MatchString(reason) {
		return "", "", fmt.Errorf("the verdict %s is not plainly SHIP, SHIP WITH NITS or REWORK", quote(plain(lines[0].body)))
	}
	if v == Rework { // "REWORK: it cannot SHIP like this" is clear
		return v, reason, nil
	}
	said := withoutCode(reason)
	for _, other := range anyVerdict().FindAllString(said, -1) {
		if Verdict(other) != v {
			return "", "", twoVerdicts(v, Verdict(other))
		}
	}
	if sign := cmp.Or(condition().FindString(said), stopSign().FindString(lines[0].body)); sign != "" {
		return "", "", fmt.Errorf("the verdict %s may be conditional or negated by %s", v, quote(strings.Trim(sign, separators)))
	}
	return v, reason, nil
}

func twoVerdicts(a, b Verdict) error {
	return fmt.Errorf("the answer gives two verdicts, %s and %s", a, b)
}

// checkPass doubts a passing verdict that a second thought takes back, or whose "but"
// cites a place that no finding does.
func (r Review) checkPass(sections []section) error {
	if !r.Stated.Passes() {
		return nil
	}
	if slices.ContainsFunc(sections, section.hasSecondThought) {
		return twoVerdicts(r.Stated, Rework)
	}
	found := placesIn(r.allFindings()...)
	for _, p := range places(reservationIn(r.Reason)) {
		if !found[p] {
			return fmt.Errorf("the verdict has a reservation about %s, which no finding cites", quote(p))
		}
	}
	return nil
}
