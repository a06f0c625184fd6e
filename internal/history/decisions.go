package history

import (
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/receipt"
)

var blankLine = text.Pattern(`\n\s*\n`)

// Decisions cuts the text of --decided into its paragraphs, each of which is one.
func Decisions(decided string) []string {
	var all []string
	for _, paragraph := range blankLine().Split(text.Unix(decided), -1) {
		if paragraph = text.Trim(paragraph); paragraph != "" {
			all = append(all, paragraph)
		}
	}
	return all
}

// DecisionDigests identifies each of some decisions by its words, whatever their
// spacing and their letter case.
func DecisionDigests(decisions []string) []string {
	var digests []string
	for _, decision := range decisions {
		digests = append(digests, receipt.Digest(strings.Join(strings.Fields(strings.ToLower(decision)), " ")))
	}
	return digests
}

// JoinDecisions returns the decisions of several lists in order, each once.
func JoinDecisions(lists ...[]string) []string {
	all := slices.Concat(lists...)
	digests := DecisionDigests(all)
	var distinct []string
	for i, decision := range all {
		if slices.Index(digests, digests[i]) == i {
			distinct = append(distinct, decision)
		}
	}
	return distinct
}
