package review

import (
	"fmt"
	"slices"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/result"
)

// judge turns one batch's answer into a result, with its citations checked.
func judge(s subject, earlier *history.Review, batch plan.Batch, answer contract.Review) result.Result {
	res := result.New(result.Reviewed)
	res.Range = s.label
	res.Reason = answer.Reason
	res.Questions = append(res.Questions, answer.Questions...)
	res.Files = s.files
	if batch.Of > 1 {
		own := batch.Paths()
		res.Files = slices.DeleteFunc(slices.Clone(s.files), func(f result.File) bool { return !slices.Contains(own, f.Path) })
	}

	var round result.Round
	if earlier != nil {
		round = result.Fresh
		for i, f := range earlier.Result.Findings {
			o := answer.Earlier[i]
			if o.Status == contract.Answered && batch.Brief().Decided == "" {
				o = contract.Outcome{Status: contract.Open, Why: "the model called it answered, but no decision was given"}
			}
			f.Round = result.Round(o.Status)
			f.Update = o.Why
			if o.Status == contract.Open {
				res.Findings = append(res.Findings, s.cites.Locate(f))
			} else {
				res.Resolved = append(res.Resolved, f)
			}
		}
	}
	for _, words := range answer.Blocking {
		res.Findings = append(res.Findings, s.cites.Locate(result.Finding{Severity: result.Blocking, Text: words, Round: round}))
	}
	for _, words := range answer.NonBlocking {
		res.Findings = append(res.Findings, s.cites.Locate(result.Finding{Severity: result.NonBlocking, Text: words, Round: round}))
	}

	blockers := 0
	for _, f := range res.Findings {
		if f.Severity == result.Blocking {
			blockers++
		}
	}
	res.Verdict = answer.Stated.Beside(blockers)
	if res.Verdict != answer.Stated {
		because := "it listed a blocking finding"
		if len(answer.Blocking) == 0 {
			because = "an earlier blocking finding is still open"
		}
		res.Overruled = fmt.Sprintf("recorded as REWORK: the model wrote %s, but %s", answer.Stated, because)
	}
	return res
}
