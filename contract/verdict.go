package contract

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

const clauseStart = `(?:^|[.,;(–—] ?|\b(?:but|merge|ship) )`

var (
	// verdictWord is a verdict, and then nothing, punctuation or a new sentence.
	verdictWord = text.Pattern("^[`\"'\\[「]*((?i:ship[ _,(-]+with[ _-]nits|ship|rework))[`\"'\\])」]*" +
		`($| ?[.,;:!(–—―。，、；：！（－].*| -.*|-+ .*| [A-Z][a-z]*,? \S+ \S.*)`)
	anyVerdict = text.Pattern(`\b(?:SHIP WITH NITS|SHIP|REWORK)\b`)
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

// readVerdict reads a verdict and its reason.
func (r *reading) readVerdict(lines []line) {
	if len(lines) == 0 {
		return
	}
	v, rest := statedVerdict(lines[0])
	if v == "" {
		rest = plain(lines[0].body)
	}
	parts := []string{rest}
	for _, l := range lines[1:] {
		other, _ := statedVerdict(l)
		r.compareVerdicts(v, other)
		// What follows the verdict's own sentence may be a finding.
		before := parts[len(parts)-1]
		afterReason := len(words(before)) > 0 && !l.isWrapped(before)
		isLocated := cites(l.body) && (afterReason || l.isListed() || opensWithPlace(l.body))
		if isLocated || v.Passes() && (l.isListed() || afterReason && reservation().MatchString(l.body)) {
			r.leftOver(item{text: l.body, form: l.form}, isLocated && l.isListed())
		}
		parts = append(parts, plain(l.body))
	}
	reason := strings.TrimLeft(strings.Join(parts, " "), separators)
	said := withoutCode(reason)
	sign := condition().FindString(said)
	switch {
	case v == "" || menu().MatchString(said):
		r.doubt("the verdict %s is not plainly SHIP, SHIP WITH NITS or REWORK", quote(plain(lines[0].body)))
		r.claims = append(r.claims, claim{text: reason})
	case v == Rework: // "REWORK: it cannot SHIP like this" is clear
	case strings.ContainsAny(lines[0].body, "❌🚫⛔👎"):
		r.doubt("the verdict %s is marked as refused", v)
	case sign != "":
		r.doubt("the verdict %s may be conditional or negated by %s", v, quote(strings.Trim(sign, separators)))
		r.claims = append(r.claims, claim{text: reason})
	default:
		for _, other := range anyVerdict().FindAllString(said, -1) {
			r.compareVerdicts(v, Verdict(other))
		}
	}
	r.compareVerdicts(v, r.Stated)
	if r.Stated == "" {
		r.Stated = v
		r.Reason = reason
	}
}

// checkReservation doubts a passing verdict whose "but" cites a place that no finding does.
func (r *reading) checkReservation() {
	at := reservation().FindStringIndex(r.Reason)
	if at == nil || !r.Stated.Passes() {
		return
	}
	but := r.Reason[at[0]:]
	found := placesIn(slices.Concat(r.Blocking, r.NonBlocking, r.Questions)...)
	for p := range placesIn(but) {
		if !found[p] {
			r.leftOver(item{text: but}, false)
			return
		}
	}
}

func (r *reading) compareVerdicts(v, other Verdict) {
	if v != "" && other != "" && other != v {
		r.doubt("the answer gives two verdicts, %s and %s", min(v, other), max(v, other))
	}
}
