package contract

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// The signs of a condition are function words. They describe code too ("retries
// only if it is safe"), so they count at the start of a clause, or beside a word
// for what the author is still to do. A false sign costs only a restatement.
var (
	clauseBreak = text.Pattern(`[.,;:!](?:\s|$)|[()–—。，；（）]|\s-\s`)
	// conjunction opens a condition, in the lower-case words of a clause.
	conjunction = text.Pattern(`(?:^|\b(?:but|merge|ship) )(?:and |please )?(?:(?:but |only )+(?:after|when)|(?:but |only )*` +
		`(?:if|once|unless|until|assuming|provided|providing (?:that|you)|[as][so] long as|on (?:the )?condition|contingent|subject to|` +
		`conditional(?:ly)?(?:$| on)|pending (?:an?|the|your|one)|maybe|do not|don t))\b`)
)

const (
	timeWords wordSet = " if once after when until unless pending "
	denials   wordSet = " not never cannot t " // the "t" of "can't"
	merging   wordSet = " merge merged merging ship shipped shipping land "
	orders    wordSet = " fix address resolve "
	// work is for the author to do if it comes straight after a time word.
	work wordSet = " you fix fixes fixing addressing "
	// mended is for the author to do if it comes anywhere after one.
	mended wordSet = " fixed addressed corrected revisions "
)

// conditionIn returns the clause of a reason that may be a condition or a denial, or "".
func conditionIn(reason string) string {
	clauses := clauseBreak().Split(reason, -1)
	clauses = slices.DeleteFunc(clauses, func(clause string) bool { return len(words(clause)) == 0 })
	var previous []string
	for i, clause := range clauses {
		all := words(clause)
		switch {
		case conjunction().MatchString(strings.Join(all, " ")), ordersWork(all), awaitsWork(all), deniesMerge(all),
			postponesMerge(previous, all), i == 0 && isFragment(all, len(clauses) == 1):
			return strings.TrimSpace(clause)
		}
		previous = all
	}
	return ""
}

// ordersWork reports whether a clause is like "but fix the race first".
func ordersWork(clause []string) bool {
	at := slices.IndexFunc(clause, orders.has)
	if at < 0 || at > 0 && !(merging+"but and please ").has(clause[at-1]) {
		return false
	}
	return slices.Contains(clause[at:], "first") || slices.Contains(clause[at:], "before")
}

// awaitsWork reports whether a clause is like "good to go once the race is fixed".
func awaitsWork(clause []string) bool {
	at := slices.IndexFunc(clause, timeWords.has)
	if at < 0 || at == len(clause)-1 {
		return false
	}
	opens := at == 0 || (merging + "but ").has(clause[at-1])
	return work.has(clause[at+1]) || slices.ContainsFunc(clause[at:], mended.has) || opens && slices.Contains(clause, "resolved")
}

// deniesMerge reports whether a clause is like "this should not be merged".
func deniesMerge(clause []string) bool {
	for i, word := range clause {
		if denials.has(word) && slices.ContainsFunc(clause[i:min(i+5, len(clause))], merging.has) {
			return true
		}
	}
	return false
}

// postponesMerge reports whether two clauses are like "when CI passes, it can land".
func postponesMerge(previous, clause []string) bool {
	const subjects wordSet = " this it we you "
	return slices.ContainsFunc(previous, timeWords.has) && subjects.has(clause[0]) && slices.ContainsFunc(clause, (merging+"go ").has)
}

// isFragment reports whether a reason's first clause only qualifies the verdict,
// as in "SHIP: not yet", "SHIP, with fixes" and "SHIP, after a rebase".
func isFragment(clause []string, alone bool) bool {
	const harmless wordSet = " no nits this "
	switch {
	case (denials + "no yet ").covers(strings.Join(clause, " ")):
		return true
	case clause[0] == "with":
		return len(clause) == 1 || !harmless.has(clause[1])
	}
	return alone && len(clause) <= 5 && (timeWords + "probably ").has(clause[0])
}
