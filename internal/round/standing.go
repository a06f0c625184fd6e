package round

import (
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/result"
)

// A run that sends nothing still lists what is open. To a CI service, a report with
// no findings would say that they are all fixed.

func standingPass(report coverage.Report) result.Result {
	res := result.New(result.Empty)
	for _, f := range report.Findings {
		if f.Severity != result.Blocking {
			res.Findings = append(res.Findings, f.Finding)
		}
	}
	return res
}

// standingRework returns the latest REWORK that is open, with every open finding.
func (r *Round) standingRework(past Past) result.Result {
	latest := ""
	for _, e := range r.Earlier {
		if e.Severity == result.Blocking {
			latest = max(latest, e.Receipt)
		}
	}
	res := result.New(result.Empty)
	for _, stored := range past.Receipts {
		if stored.ID == latest {
			res = history.FromReceipt(stored)
			res.Reason = "Nothing has changed since this review, and no decision is new."
			res.Reused = true
		}
	}
	for _, e := range r.Earlier {
		res.Findings = append(res.Findings, e.Finding.Finding)
	}
	return res
}
