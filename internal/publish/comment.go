package publish

import (
	"fmt"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/report"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
)

const (
	// GitHub takes 65,536 characters in a comment, and GitLab more.
	maxCommentBytes = 60_000
	maxWordsBytes   = 8_000
	maxUpdateBytes  = 1_000
)

// A state is what we last did with a finding's thread.
type state string

const (
	open     state = "open"
	closed   state = "closed" // its finding is, but the token could not resolve it
	resolved state = "resolved"
)

// A findingComment is the comment that starts a finding's thread:
//
//	<!-- agy-review finding ID SEVERITY STATE -->
//	HEADING
//
//	> WORDS
//
//	FOOTER
//
// Only its state and its footer are ever edited, so a decision that quotes the rest
// stays the same.
type findingComment struct {
	id       string
	severity result.Severity
	state    state
	heading  string
	words    string // as a quotation
	footer   string
}

const howToAnswer = "A model wrote this. If it is wrong, someone with write access can reply `decided:` and the reason, for the next review to weigh."

func newFindingComment(f result.Finding) findingComment {
	heading := "**Blocking**"
	if f.Severity != result.Blocking {
		heading = "**Non-blocking**"
		f.Severity = result.NonBlocking
	}
	return findingComment{
		id:       f.ID,
		severity: f.Severity,
		state:    open,
		heading:  heading + ", at " + report.Code(report.Place(f)),
		words:    report.Quote(f.Text, maxWordsBytes),
		footer:   howToAnswer,
	}
}

func (c findingComment) String() string {
	return tidy(fmt.Sprintf("<!-- agy-review finding %s %s %s -->\n%s\n\n%s\n\n%s", c.id, c.severity, c.state, c.heading, c.words, c.footer))
}

// plainID matches an id that can stand in a marker. Anyone may have written a receipt.
var plainID = text.Pattern(`^\w{1,64}$`)

var findingForm = text.Pattern(`^<!-- agy-review finding (\w+) (blocking|non-blocking) (open|closed|resolved) -->\n(.*)\n*((?:>.*\n?)*)((?s).*)`)

func parseFindingComment(body string) (findingComment, bool) {
	m := findingForm().FindStringSubmatch(tidy(body))
	if m == nil {
		return findingComment{}, false
	}
	return findingComment{
		id:       m[1],
		severity: result.Severity(m[2]),
		state:    state(m[3]),
		heading:  m[4],
		words:    strings.TrimSuffix(m[5], "\n"),
		footer:   tidy(m[6]),
	}, true
}

// closed returns the comment as it stands once a review has closed its finding.
func (c findingComment) closed(closing result.Finding) findingComment {
	c.state = resolved
	switch contract.Status(closing.Round) {
	case contract.Fixed:
		c.footer = "**Fixed**, says a later review."
	case contract.Answered:
		c.footer = "**Answered**, says a later review."
	default:
		c.footer = "**Closed**: it does not stand against the change as it is now."
	}
	if closing.Update != "" {
		c.footer = tidy(c.footer + "\n\n" + report.Quote(closing.Update, maxUpdateBytes))
	}
	return c
}

func (c findingComment) reopened() findingComment {
	c.state = open
	c.footer = howToAnswer
	return c
}

// tidy undoes what a forge may do to a comment's white space.
func tidy(body string) string { return strings.TrimSpace(strings.ReplaceAll(body, "\r\n", "\n")) }
