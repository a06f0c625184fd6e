package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer/standin"
	"github.com/agy-review/agy-review/internal/text"
)

// bestFirst ranks the verdicts.
var bestFirst = []contract.Verdict{contract.Ship, contract.ShipWithNits, contract.Rework}

// merge makes the run's result from its batches. If any failed, there is no verdict.
func merge(req Request, planned result.Result, outcomes []outcome, next string, log *journal) (result.Result, error) {
	res := planned
	var delivery result.Delivery
	var usage result.Usage
	var failed []outcome
	for _, o := range outcomes {
		delivery = plan.Total(delivery, o.delivery)
		usage = usage.Plus(o.usage, 1)
		res.Lookups = append(res.Lookups, o.served...)
		res.Answer += o.unstored
		if o.err != nil {
			failed = append(failed, o)
		}
		if o.batch.Of > 1 {
			res.Batches = append(res.Batches, o.summary())
		}
	}
	res.Delivery = &delivery
	if usage != (result.Usage{}) {
		res.Usage = &usage
	}
	switch {
	case failed != nil:
		return res, failure(req, failed, len(outcomes))
	case req.DryRun:
		return res, nil
	case req.Rehearse != "":
		return rehearsed(req.Rehearse, res, outcomes, log), nil
	}
	res = reviewed(res, outcomes)
	if res.Verdict == contract.Rework {
		res.Next = next
	}
	return res, nil
}

// reviewed gives a result every batch's findings, under the worst verdict.
func reviewed(res result.Result, outcomes []outcome) result.Result {
	res.Status = result.Reviewed
	res.Reused = true
	for _, o := range outcomes {
		got := o.review.Result
		if slices.Index(bestFirst, got.Verdict) > slices.Index(bestFirst, res.Verdict) {
			res.Verdict = got.Verdict
			res.Reason = got.Reason
			res.Overruled = got.Overruled
		}
		res.Findings = append(res.Findings, got.Findings...)
		res.Resolved = append(res.Resolved, got.Resolved...)
		res.Questions = append(res.Questions, got.Questions...)
		res.Model = got.Model
		res.Restated = res.Restated || got.Restated
		res.Reused = res.Reused && o.reused
		if o.batch.Of == 1 {
			res.ConversationID = got.ConversationID
			res.Receipt = got.Receipt
		}
	}
	slices.SortStableFunc(res.Findings, func(a, b result.Finding) int { return cmp.Compare(a.Severity, b.Severity) })
	return res
}

func (o outcome) summary() result.Batch {
	s := result.Batch{Index: o.batch.Index, Status: result.Planned, Files: o.batch.Paths(), Delivery: o.delivery, Reused: o.reused, Error: o.err}
	switch {
	case o.err != nil:
		s.Status = result.Failed
	case o.rehearsed:
		s.Status = result.Rehearsed
	case o.review != nil:
		s.Status = result.Reviewed
		s.Verdict = o.review.Result.Verdict
		s.ConversationID = o.review.Result.ConversationID
		s.Receipt = o.review.Result.Receipt
	}
	return s
}

// failure has the code of the first batch that failed, and the message of each.
func failure(req Request, failed []outcome, of int) *fault.Error {
	e := *failed[0].err
	if failed[0].batch.Of == 1 {
		return &e
	}
	lines := []string{fmt.Sprintf("%d of %s failed", len(failed), text.Count(of, "batch"))}
	for _, o := range failed {
		lines = append(lines, fmt.Sprintf("batch %d (%s): %s", o.batch.Index, text.Paths(o.batch.Paths()), o.err.Message))
	}
	e.Message = strings.Join(lines, "\n")
	if req.spends() {
		e.Hint += "; the same command run again pays only for the batches that have no receipt"
	}
	return &e
}

// rehearsed completes the result of a rehearsal in which nothing was caught.
func rehearsed(loss standin.Loss, res result.Result, outcomes []outcome, log *journal) result.Result {
	res.Status = result.Rehearsed
	if outcomes[0].batch.Of == 1 {
		res.Answer = strings.TrimSpace(outcomes[0].echoes)
	}
	switch {
	case loss == standin.None:
	case res.Delivery.Seals == 0:
		log.note("the loss " + string(loss) + " was not caught: a prompt with no seals has no proof; rehearse a larger change, or pass --seal-bytes 1024")
	default:
		log.note("the loss " + string(loss) + " was not caught: it removed no seal and no echoed line; lower --seal-bytes to see it caught")
	}
	return res
}
