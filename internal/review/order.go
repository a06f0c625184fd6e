package review

import (
	"context"
	"sync"
	"time"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/round"
)

// An order is a batch, and the stored review that makes it free, if there is one.
type order struct {
	plan.Batch
	key    history.ReuseKey
	stored *history.Review
}

// placeOrders gives each batch the stored review of the same prompt, if there is
// one that the gate would take, and fits the rest to --max-turns.
func placeOrders(ctx context.Context, w workspace, t task, s subject, log *journal) ([]order, error) {
	policy := sync.OnceValue(func() config.Policy { return coverage.LikelyPolicy(ctx, w.repo, t.change) })
	place := func(batch plan.Batch) order {
		o := order{Batch: batch, key: history.ReuseKey{
			Prompt:   batch.Digest,
			Reviewer: t.identity,
			Grounded: batch.Brief().Facts != "" && !t.inputs.Ungrounded,
			Probe:    t.Probe,
			Files:    batch.Entries(),
		}}
		for _, e := range s.shownTo(batch) {
			o.key.Earlier = append(o.key.Earlier, e.Terms(history.Decisions(batch.Brief().Decided)))
		}
		if !t.Fresh && !s.fresh && t.Rehearse == "" {
			o.stored = reusable(w.history, o.key, s.shownTo(batch), policy, log)
		}
		return o
	}
	orders := make([]order, len(s.batches))
	for i, batch := range s.batches {
		orders[i] = place(batch)
	}
	return withinLimit(t, orders, place, log)
}

func reusable(h history.History, key history.ReuseKey, shown []round.Earlier, policy func() config.Policy, log *journal) *history.Review {
	review, stored, found := h.Reusable(key)
	if !found || !round.Closes(stored, review.Result.Resolved, shown) {
		return nil
	}
	if stored.Attests() != nil {
		return &review // the gate has no opinion of it
	}
	if why := policy().Refuses(stored.Receipt, time.Now()); why != nil {
		log.tell("not reusing receipt %s: %v", stored.ID, why)
		return nil
	}
	return &review
}
