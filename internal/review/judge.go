package review

import (
	"fmt"
	"slices"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/result"
)

// judge turns one batch's answer into a result, with its citations checked.
func judge(s subject, batch plan.Batch, answer contract.Review) result.Result {
	res := result.New(result.Reviewed)
	res.Range = s.label
	res.Reason = answer.Reason
	res.Questions = append(res.Questions, answer.Questions...)
	res.Files = s.files
	if batch.Of > 1 {
		own := batch.Paths()
		res.Files = slices.DeleteFunc(slices.Clone(s.files), func(f result.File) bool { return !slices.Contains(own, f.Path) })
	}

	var standing result.Round
	if len(s.shown) > 0 {
		standing = result.Fresh
	}
	decisions := history.Decisions(batch.Brief().Decided)
	for i, e := range s.shownTo(batch) {
		f := e.Finding.Finding
		outcome := e.Outcome(answer.Earlier[i], decisions)
		f.Round = result.Round(outcome.Status)
		f.Update = outcome.Why
		switch {
		case outcome.Status != contract.Open:
			res.Resolved = append(res.Resolved, f)
		case e.Unread:
			res.Findings = append(res.Findings, f)
		default:
			res.Findings = append(res.Findings, s.cites.Locate(f))
		}
	}
	add := func(severity result.Severity, words string) {
		f := s.cites.Locate(result.Finding{Severity: severity, Text: words, Round: standing})
		f.ID = ledger.FindingID(f)
		// One that is listed again in the same words is still the one finding, and stands.
		same := func(other result.Finding) bool { return other.ID == f.ID && other.Severity == f.Severity }
		res.Resolved = slices.DeleteFunc(res.Resolved, same)
		if !slices.ContainsFunc(res.Findings, same) {
			res.Findings = append(res.Findings, f)
		}
	}
	for _, words := range answer.Blocking {
		add(result.Blocking, words)
	}
	for _, words := range answer.NonBlocking {
		add(result.NonBlocking, words)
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
