package review

import (
	"context"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/cite"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/round"
)

// A subject is what is under review, planned and ready to send.
type subject struct {
	label       string // the range, in words
	files       []result.File
	batches     []plan.Batch    // those that this run takes; none if there is nothing to review
	diff        *capture.Diff   // the whole change; nil for a plan or a diff
	shown       []round.Earlier // the earlier findings, which the batches share out
	fresh       bool            // no stored review may be reused
	nextCommand string
	standing    *result.Result // what earlier reviews say, if there are no batches
	cites       cite.Subject   // what findings' places are checked against
	next        *history.Round // what a code review hands on
}

func prepare(ctx context.Context, w workspace, t task, log *journal) (subject, error) {
	if t.Mode == contract.Code {
		return prepareCode(ctx, w, t, log)
	}
	return prepareDocument(ctx, w, t, log)
}

func limits(s config.Settings, identity reviewer.Identity) plan.Limits {
	l := plan.Limits{
		TurnBytes:         s.MaxPromptBytes,
		ConversationBytes: s.MaxTotalBytes,
		SealBytes:         s.SealBytes,
		Lookups:           s.Lookups,
		ProofRetries:      s.ProofRetries,
	}
	if identity.Limits.Stateless {
		l.TurnBytes = l.ConversationBytes
		l.OneTurn = true
	}
	return l
}

// shownTo returns the earlier findings of one batch, from E1.
func (s subject) shownTo(batch plan.Batch) []round.Earlier {
	var shown []round.Earlier
	for _, i := range batch.Shown {
		shown = append(shown, s.shown[i])
	}
	return shown
}

// changed returns the files of the whole change, if the subject is one.
func (s subject) changed() capture.Files {
	if s.diff == nil {
		return nil
	}
	return s.diff.Files
}
