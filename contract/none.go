package contract

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

const (
	// negatives are the words that a "none" is built on.
	negatives wordSet = " none no nothing nil na n 0 "
	// reservations take back what was said before them.
	reservations wordSet = " but except however although though unless besides apart aside "
	// english are words that hardly an English statement goes without.
	english wordSet = " a and are is it its the "

	// A plain "none" keeps to these words, which are too few to describe a fault.
	// A word that they lack costs only a restatement.
	neutral wordSet = " a and any are at be for from here i in is it me my of so that the there these this to was were with " +
		"add affect affects block blocks find flag found have identified look looks note noted observed detected raise report see " +
		"far present time change changes code correctness diff merge patch plan pr review "
	faults wordSet = " blocker blockers bug bugs comments concerns defects errors faults finding findings issue issues items nits points " +
		"problem problems question questions suggestions "
	denial = neutral + negatives + faults + "blocking non critical further major new open other p0 p1 p2 p3 "
	praise = neutral + "all clean clear correct fine good safe simple small sound straightforward "
)

// isNone reports whether s plainly says that there is nothing to report: each of
// its clauses denies that there are faults or, after the first, is mere praise.
func isNone(s string) bool {
	if len(s) > 200 || strings.Contains(s, "?") {
		return false
	}
	s = strings.ReplaceAll(strings.ToLower(plain(s)), "not applicable", "none")
	if strings.Trim(s, "-–—.`\"> ") == "" {
		return true
	}
	for i, clause := range clauseEnd().Split(s, -1) {
		denies := negatives.occursIn(clause) && denial.covers(clause)
		if !denies && (i == 0 || !praise.covers(clause)) {
			return false
		}
	}
	return true
}

var namesCode = text.Pattern("\\w\\(|`| [A-Z][a-z]")

// mayBeNone reports whether an item that is no plain "none" could still mean it:
// it is a "none" with more words after it, or a word or two in another language.
func (it item) mayBeNone() bool {
	clause := firstClause(it.text)
	if clause == "" || !isNone(clause) {
		return isTerse(it.text, it.marked)
	}
	// "1. None: load() returns None" is about a value.
	rest := strings.TrimLeft(it.text[len(clause):], "*_")
	isSubject := it.numbered && (strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, " ("))
	return !isSubject || cites(rest) && !namesCode().MatchString(rest)
}

// isTerse reports whether s is as short as "Keine", or in prose as "Keine Fragen".
func isTerse(s string, marked bool) bool {
	limit := 2
	if marked {
		limit = 1
	}
	return len(s) <= 30 && len(words(s)) <= limit && !english.occursIn(s) && !strings.ContainsAny(s, "?？`(0123456789")
}

// opensWithDenial reports whether an item starts as "Nothing worries me" and "I
// could not find any" do. "No lock is held" denies something else than faults.
func (it item) opensWithDenial() bool {
	all := words(firstClause(it.text))
	switch {
	case len(all) == 0 || all[0] == "nil":
		return false
	case all[0] == "no" && len(all) > 1:
		return denial.has(all[1]) || !it.marked
	case all[0] == "i" || all[0] == "there":
		return slices.ContainsFunc(all, (negatives + "not t ").has)
	}
	return negatives.has(all[0])
}

// isFault reports whether an item surely describes a fault, so that it may
// outweigh a passing verdict.
func (it item) isFault() bool {
	clause := firstClause(it.text)
	switch {
	case opensWithPlace(it.text):
		return it.marked || !negatives.occursIn(it.text)
	case it.mayBeNone(), praise.covers(it.text):
		return false
	case it.opensWithDenial():
		return it.marked && namesCode().MatchString(it.text) && (it.numbered || cites(clause))
	case isTerse(clause, true) && !opensWithPlace(it.text[len(clause):]) && cites(it.text):
		return false // "Keine. Der Guard in a.go:12 reicht." cites the reason for a "none"
	}
	return cites(it.text) || english.occursIn(it.text) || strings.HasPrefix(it.text, "`")
}
