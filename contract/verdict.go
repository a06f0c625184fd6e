package contract

import (
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

var (
	verdictWord = text.Pattern("^[`\"'\\[「]*((?i:ship[ _,(-]+with[ _-]nits|ship|rework))\\b[`\"'\\])」]*(.*)")
	// afterVerdict is what may follow the word: punctuation, or a new sentence.
	afterVerdict = text.Pattern(`^(?:$|\s*[.,;:!(–—―。，、；：！（－]|\s+-|-+\s|--|\s+(?:[A-Z][a-z]*,? \S+ \S|because\b))`)
	anyVerdict   = text.Pattern(`\b(?:SHIP WITH NITS|SHIP|REWORK)\b`)
	codeSpan     = text.Pattern("`[^`]*`")
	menu         = text.Pattern(`(?i)^(?:or )?(?:ship|ship with nits|rework)(?:$|[.,/]| or\b| /)`)
)

const separators = " .,;:!–—―-。，、；：！－"

// statedVerdict returns the verdict that a line opens with, if any, and the rest of it.
func statedVerdict(l line) (Verdict, string) {
	if l.quoted {
		return "", ""
	}
	m := verdictWord().FindStringSubmatch(plain(l.body))
	switch {
	case m == nil || !afterVerdict().MatchString(m[2]):
		return "", ""
	case len(m[1]) > len(Rework):
		return ShipWithNits, m[2]
	}
	return Verdict(strings.ToUpper(m[1])), m[2]
}

// readVerdict reads a verdict and its reason.
func (r *reading) readVerdict(lines []line) {
	var said []line
	for _, l := range lines {
		isReason := !l.quoted && plain(l.body) != ""
		if isReason {
			said = append(said, l)
		}
		// A place after the verdict's own sentence may be a finding.
		ownSentence := len(said) == 2 && len(words(said[0].body)) <= len(words(string(ShipWithNits)))
		apart := len(said) > 1 && (l.gap && !ownSentence || l.listed || opensWithPlace(l.body))
		if (apart || !isReason) && cites(l.body) {
			r.leftOver("%s stands under Verdict", item{text: l.body, marked: l.listed})
		}
	}
	if len(said) == 0 {
		return
	}
	v, rest := statedVerdict(said[0])
	if v == "" {
		r.doubt("the verdict %s is not plainly SHIP, SHIP WITH NITS or REWORK", quote(plain(said[0].body)))
		return
	}
	parts := []string{rest}
	for _, l := range said[1:] {
		other, _ := statedVerdict(l)
		r.compareVerdicts(v, other)
		parts = append(parts, plain(l.body))
	}
	reason := strings.TrimLeft(strings.Join(parts, " "), separators)
	r.checkReason(v, reason)
	if v.Passes() && strings.ContainsAny(said[0].body, "❌🚫⛔👎") {
		r.doubt("the verdict %s is marked as refused", v)
	}
	r.compareVerdicts(v, r.Stated)
	if r.Stated == "" {
		r.Stated = v
		r.Reason = reason
	}
}

func (r *reading) compareVerdicts(v, other Verdict) {
	if other != "" && other != v {
		r.doubt("the answer gives two verdicts, %s and %s", min(v, other), max(v, other))
	}
}

// checkReason doubts a verdict whose reason may take it back.
func (r *reading) checkReason(v Verdict, reason string) {
	prose := strings.TrimLeft(codeSpan().ReplaceAllString(reason, "code"), "(")
	if menu().MatchString(prose) {
		r.doubt("the answer repeats the list of verdicts and picks none")
	}
	if !v.Passes() {
		return // "REWORK: it cannot SHIP like this" is clear
	}
	for _, other := range anyVerdict().FindAllString(prose, -1) {
		r.compareVerdicts(v, Verdict(other))
	}
	if clause := conditionIn(prose); clause != "" {
		r.doubt("the verdict %s may be conditional or negated by %s", v, quote(clause))
	}
}
