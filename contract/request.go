package contract

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/text"
)

const restateRules = `Write the same review again, in exactly the form below. Do not judge afresh, soften the verdict or drop
a finding. Put each finding under Blocking, Non-blocking or Questions, in the words that it had. Keep every
file:line: one that only shows that the code is right goes in the verdict's sentence. Attach no "but" to a
status: if it matters, the status is open. Where a section has no finding, write the bare word: none
`

const (
	straysLead = `The program takes each of these for a finding, so keep each as a numbered item of its own.
One that names no fault and asks nothing goes under Non-blocking.`
	unsureLead = `The program cannot tell whether these are findings. Keep each that names a fault or asks a question, as a
numbered item of its own, without its label. Leave out the others, such as praise, a title or a summary,
and list each of their labels in one extra line above the review, like this: Left out: R1, R2`
	placesLead = "Cite each of these again, in a finding or in the verdict's sentence."

	// maxNamed is how many entries each list of a request has.
	maxNamed = 12
)

var (
	leftOutLine = text.Pattern(`(?im)^[#*_ ]*left out[*_]*[:：][*_ ]*(?:R\d.*|none\W?)$`)
	unsureLabel = text.Pattern(`\bR\d+\b`)
)

// Restate returns the message that asks for the unclear answer first again, in the exact
// form. Doubt says what could not be read. The message names the doubtful parts that
// [ParseRestated] will insist on, as the model cannot know how they were read.
func (s Shape) Restate(first, doubt string) string {
	c := claimsOf(split(first))
	var unsure []string
	for i, said := range c.unsure {
		unsure = append(unsure, labelOf(i)+": "+quote(said))
	}
	return "A program reads your answer, and could not be sure of it: " + callerText(doubt) + ".\n" + restateRules +
		listed(straysLead, quoteEach(c.strays)) + listed(unsureLead, unsure) + listed(placesLead, quoteEach(c.places)) + s.Closing()
}

func labelOf(i int) string { return fmt.Sprintf("R%d", i+1) }

// quoteEach quotes the start of some texts, each once.
func quoteEach(texts []string) []string {
	var entries []string
	for _, said := range texts {
		if len(entries) < maxNamed && !slices.Contains(entries, quote(said)) {
			entries = append(entries, quote(said))
		}
	}
	return entries
}

// listed returns some entries below a lead, or "" if there are none.
func listed(lead string, entries []string) string {
	if len(entries) == 0 {
		return ""
	}
	return "\n" + lead + "\n- " + strings.Join(entries, "\n- ") + "\n"
}

// settleUnsure reads which unsure items a restatement calls no findings. Those become
// prose, and the others strays. It returns the restatement without the line that says so.
func (c *claims) settleUnsure(second string) string {
	said := leftOutLine().FindString(second)
	labels := unsureLabel().FindAllString(said, -1)
	for i, unsure := range c.unsure {
		if slices.Contains(labels, labelOf(i)) {
			c.prose = append(c.prose, unsure)
		} else {
			c.strays = append(c.strays, unsure)
		}
	}
	return strings.Replace(second, said, "", 1)
}
