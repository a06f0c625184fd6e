package contract

import "github.com/agy-review/agy-review/internal/text"

// The rules in this file tell whether a status that could not be read leaves its
// finding open. A restatement may not close such a finding.

const (
	openingLabel = `^\W*E\d+`
	notDone      = `(?:(?:remains )?open|still \w+|not (?:\w+ )?(?:\w+ed|done)|un\w+ed)`
)

var (
	// leftOpen is a status that says so in other words.
	leftOpen = text.Pattern(`(?i)\b(?:open|not|still|un\w+ed)\b`)
	// statusLabel may follow words in another script, as in "Замечание E1: open".
	statusLabel = text.Pattern(openingLabel + `\b`)
	// topic is what stands before a status: the label, and any words about the finding,
	// as in "E1 (the file is not closed): done" or "E1 - the file is not closed - fixed".
	topic = text.Pattern(openingLabel + `(?:\W*\([^)]*\)[*_]*(?::| \p{Pd}) |\W.* \p{Pd} (?i:fixed|resolved|answered)(?:$| \(.*| ?\pP(?:$| .*)))?`)
	// These are statuses that stand where a topic might: "E1 (not done): ...".
	closedAsTopic = text.Pattern(`(?i)` + openingLabel + `\W*\(\W*(?:fixed|resolved|answered)[*_]*\)`)
	openAsTopic   = text.Pattern(`(?i)` + openingLabel + `\W*(?:\([^)]*[,:;] \W*)?` + notDone + `[*_]*(?:\)| \p{Pd} )`)
)

// saysOpen reports whether the status l leaves its finding open, in other words.
func (l line) saysOpen() bool {
	status := firstSentence(topic().ReplaceAllString(l.body, ""))
	if closedAsTopic().MatchString(l.body) {
		return inPart().MatchString(status)
	}
	return leftOpen().MatchString(status) || openAsTopic().MatchString(l.body)
}
