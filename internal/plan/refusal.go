package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/chunk"
	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/text"
)

// An OverBudgetError refuses a change that does not fit one conversation.
type OverBudgetError struct {
	Refusal *fault.Error // it has no hint: which flags would help is for the caller to say
	IfSplit []Batch      // what splitting would give, or nil if even that would not fit
}

func (e *OverBudgetError) Error() string { return e.Refusal.Error() }

func overBudget(b Batch) *fault.Error {
	size := text.Count(b.Delivery.Bytes, "byte")
	if b.Digest == "" { // it was never laid out, as its diff alone is too large
		size = "over " + size
	}
	e := fault.New(fault.OverBudget, "the review needs %s, and the budget for one conversation is %s", size, text.Number(b.limits.ConversationBytes))
	largest := slices.SortedStableFunc(slices.Values(b.Files), func(a, b Piece) int { return len(b.Patch) - len(a.Patch) })
	var named []string
	for _, f := range largest[:min(len(largest), 5)] {
		named = append(named, fmt.Sprintf("%s (%s)", text.Path(f.Path), text.Number(len(f.Patch))))
	}
	if named != nil {
		e.Message += "; the largest files are " + strings.Join(named, ", ")
	}
	return e
}

// overCap gives a [chunk.CapError] its code and its next step.
func overCap(mode contract.Mode, err error) error {
	var over *chunk.CapError
	if !errors.As(err, &over) {
		return err
	}
	const raise = "raise --max-prompt-bytes"
	e := fault.New(fault.OverCap, "%v", over)
	switch {
	case mode == contract.Plan:
		return e.Try("review the plan in sections, or " + raise)
	case mode == contract.Diff:
		return e.Try("apply it and run agy-review code, which feeds a large change in parts; or " + raise)
	case over.Review:
		return e.Try(raise + ", or ask for fewer echoes with a larger --seal-bytes")
	}
	return e.Try("shorten the facts and decisions, or " + raise)
}
