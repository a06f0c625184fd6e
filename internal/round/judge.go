package round

import (
	"fmt"
	"slices"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/result"
)

// isDisputed reports whether some decision is new since the finding was given.
func (e Earlier) isDisputed(decisions []string) bool {
	return slices.ContainsFunc(history.DecisionDigests(decisions), func(digest string) bool { return !slices.Contains(e.heard, digest) })
}

// Outcome returns what becomes of the finding, given the model's word on it. It is
// fixed only if the change differs since, and answered only with a decision. For a
// blocker that must be a new one, so asking again closes nothing.
//
// Where the model names the one of those two that cannot be, and the other can, it
// has still found that the fault does not stand.
func (e Earlier) Outcome(said contract.Outcome, decisions []string) contract.Outcome {
	answerable := e.isDisputed(decisions) || e.Severity != result.Blocking && len(decisions) > 0
	switch {
	case said.Status == contract.Open, said.Status == contract.Fixed && e.Fixable, said.Status == contract.Answered && answerable:
		return said
	case said.Status == contract.Fixed && answerable:
		return contract.Outcome{Status: contract.Answered, Why: said.Why}
	case said.Status == contract.Fixed:
		return contract.Outcome{Status: contract.Open, Why: "the model called it fixed, but the change is the same"}
	case len(decisions) == 0:
		return contract.Outcome{Status: contract.Open, Why: "the model called it answered, but no decision was given"}
	case e.Fixable:
		return contract.Outcome{Status: contract.Fixed, Why: said.Why}
	}
	return contract.Outcome{Status: contract.Open, Why: "the model called it answered, but no decision is new"}
}

// Terms says, for a reuse key, all that the finding's outcome depends on besides the prompt.
func (e Earlier) Terms(decisions []string) string {
	terms := fmt.Sprintf("%s fixable %t disputed %t held %t", e.ID, e.Fixable, e.isDisputed(decisions), e.Vetoes != nil)
	for _, edit := range e.fix {
		terms += fmt.Sprintf(" since %q %s %s", edit.File.Path, edit.File.New.Mode, edit.File.New.Blob)
	}
	return terms
}
