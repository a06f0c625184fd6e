package contract

import (
	"slices"
	"strings"
)

const restateRules = `Write the same review again, in exactly the form below. Do not judge afresh, soften the verdict or drop
a finding. Put each finding under Blocking, Non-blocking or Questions, in the words that it had. Keep every
file:line: one that only shows that the code is right goes in the verdict's sentence. Attach no "but" to a
status: if it matters, the status is open. Where a section has no finding, write the bare word: none
`

const (
	straysLead = `The program takes each of these for a finding, so keep each as a numbered item of its own.
One that names no fault and asks nothing goes under Non-blocking.`
	placesLead = "Cite each of these again, in a finding or in the verdict's sentence."

	// maxNamed is how many entries each list of a request has.
	maxNamed = 12
)

// Restate returns the message that asks for the unclear answer first again, in the exact
// form. Doubt says what could not be read. The message names the doubtful parts that
// [ParseRestated] will insist on, as the model cannot know how they were read.
func (s Shape) Restate(first, doubt string) string {
	c := claimsOf(split(first))
	request := "A program reads your answer, and could not be sure of it: " + callerText(doubt) + ".\n" + restateRules
	request += listed(straysLead, quoteEach(c.strays))
	request += listed(unsureLead, labelled(c.unsure))
	request += listed(placesLead, quoteEach(c.places))
	request += s.Closing()
	if len(c.unsure) > 0 {
		request += unsureReminder
	}
	return request
}

// quoteEach quotes the start of some texts, each once.
func quoteEach(texts []string) []string {
	var entries []string
	for _, said := range texts {
		if len(entries) == maxNamed {
			break
		}
		if entry := quote(said); !slices.Contains(entries, entry) {
			entries = append(entries, entry)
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
