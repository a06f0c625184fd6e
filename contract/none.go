package contract

import (
	"fmt"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

// The parts of a plain "none", as in "I found | no new issues | so far. | It is small."
// They are closed lists: any other way to say it costs a restatement.
const (
	noneSubject = `(?:there|i) \w+ `
	noneItself  = `no|none|nothing|nil|n/?a|0|not applicable|no (?:comments|errors|faults)(?: found)?` + marks + `$|none that (?:i |affect|block)[\w ]*|no (?:\w+[ -])?(?:blocking )?(?:` + points + `)s?`
	noneTail    = `(?:were |was )?(?:found|identified|noted|observed|detected)|blocking|new|here|that would [\w ]+|to (?:add|report|flag)|(?:so|at|from) (?:this )?\w+|(?:in|for|with) th\w+(?: \w+){1,2}`
	noneReason  = `(?:it |all |the (?:change|fix) )?(?:is |looks )?(?:small|straightforward|correct|good)`
)

var (
	plainNone = text.Pattern(fmt.Sprintf(`(?i)^%[1]s(?:P\d%[1]s)?(?:(?:%s)?(?:%s)(?: (?:%s))*%[1]s)?(?:%[5]s%[1]s)?$`,
		marks, noneSubject, noneItself, noneTail, noneReason))

	// These only raise a doubt. None of them passes an answer.
	reassuring = text.Pattern(`(?i)^\W*(?:i \w+(?: not|'t)|i have no|no|none|nothing|zero)\b|\bfind any\W*$|\b(?:no|nothing|any)\b.*(?:block|\bfault|(?:reason|points) to|` + faults + `)|\b(?:is|looks) (?:safe|fine|good|correct)`)
	allClear   = text.Pattern(`(?i)\b(?:no|nothing) (?:blocking )?(?:block|` + points + `)s?(?: in | found|\pP|$)`)
	english    = text.Pattern(`(?i)^a |\b(?:the|is|its?|of|to|for)\b|ing\b`)
	clauseEnd  = text.Pattern(`[,;]`)
	namesCode  = text.Pattern("\\w\\(|`| [A-Z][a-z]")
)

// isNone reports whether s plainly says that there is nothing to report.
func isNone(s string) bool {
	return isShort(s, 16) && plainNone().MatchString(plain(s)) && reservationIn(s) == ""
}

func (it item) isNone() bool { return isNone(it.text()) }

// firstSentence returns what s says first, after any place that opens it.
func firstSentence(s string) string {
	return sentenceEnd().Split(strings.TrimLeft(afterPlace(s), "`*\n"+separators), 2)[0]
}

// firstClause returns the first sentence of s, up to any comma or semicolon.
func firstClause(s string) string { return clauseEnd().Split(firstSentence(s), 2)[0] }

// isVague reports whether s may say that all is well: it reassures, or is in a language
// whose reassurances would not show.
func isVague(s string) bool {
	return reassuring().MatchString(firstSentence(s)) || !english().MatchString(s)
}

// mayBeNone reports whether an item may be a "none" in other words, or with more
// words. The more plainly it is marked as a finding, the shorter it must be for that.
func (it item) mayBeNone() bool {
	said := it.text()
	switch {
	case opensWithPlace(said) || strings.ContainsAny(said, "?？"):
		return false
	case isNone(firstClause(said)):
		return true
	case !it[0].isMarked():
		return isVague(said) && isShort(firstSentence(said), 24) && !cites(firstSentence(said))
	case it[0].form < numbered:
		return isVague(said) && isShort(said, 4) && !strings.Contains(said, "`")
	}
	return isShort(said, 1)
}

// isFault reports whether an item surely describes a fault. One that opens with no
// place needs a number or a title.
func (it item) isFault() bool {
	said := it.text()
	opening := firstSentence(said)
	switch {
	case !it[0].isMarked() || allClear().MatchString(opening) || isNone(opening):
		return false
	case opensWithPlace(said):
		return true
	}
	// "1. None: load() returns None" is about a value.
	return it[0].form >= numbered && (!isVague(said) || namesCode().MatchString(opening) && english().MatchString(said))
}
