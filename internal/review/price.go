package review

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/proof"
)

// An order is a batch, and the stored review that makes it free, if there is one.
type order struct {
	plan.Batch
	key    history.ReuseKey
	stored *history.Review
}

// findStored gives each batch the stored review of the same prompt, if there is
// one that the gate would take.
func findStored(ctx context.Context, w workspace, t task, s subject, log *journal) []order {
	policy := sync.OnceValue(func() config.Policy { return coverage.LikelyPolicy(ctx, w.repo, t.change) })
	orders := make([]order, len(s.batches))
	for i, batch := range s.batches {
		key := history.ReuseKey{Prompt: batch.Digest, Reviewer: t.identity, Grounded: s.grounded, Probe: t.Probe, Files: batch.Entries()}
		orders[i] = order{Batch: batch, key: key}
		if t.Fresh || t.Rehearse != "" {
			continue
		}
		review, stored, found := w.history.Reusable(key)
		if !found {
			continue
		}
		if stored.Attests() == nil {
			if why := policy().Refuses(stored.Receipt, time.Now()); why != nil {
				log.tell("not reusing receipt %s: %v", stored.ID, why)
				continue
			}
		}
		orders[i].stored = &review
	}
	return orders
}

// announce states the price before anything is spent, and holds it to --max-turns.
func announce(t task, s subject, orders []order, log *journal) (result.Result, error) {
	var whole result.Delivery
	due, reused := 0, 0
	for _, o := range orders {
		whole = plan.Total(whole, o.Delivery)
		if o.stored != nil {
			reused++
		} else {
			due += o.Delivery.Turns
		}
	}
	planned := result.New(result.Planned)
	planned.Delivery = &whole
	planned.Model = t.identity.Model

	how := "inline"
	switch {
	case orders[0].Of > 1:
		how = "in " + text.Count(len(orders), "batch")
	case whole.Mode == proof.Fed:
		how = "fed in " + text.Count(whole.Parts, "part")
	}
	price := text.Count(due, "turn")
	if reused > 0 {
		price += ", as " + text.Count(reused, "stored review") + " can be reused (--fresh asks again)"
	}
	log.tell("%s, %s, %s: %s", text.Count(len(s.files), "file"), text.Count(whole.Bytes, "byte"), how, price)
	if t.identity.Limits.Stateless && t.identity.Place != "" && t.Rehearse == "" {
		log.tell("the reviewer is %s, at %s", cmp.Or(t.identity.Model, t.identity.Name), t.identity.Place)
	}

	limit := t.settings.TurnLimit(t.splits())
	if limit == 0 || due <= limit {
		return planned, nil
	}
	err := fault.New(fault.TooManyTurns, "this run would pay for %s, and --max-turns is %d", text.Count(due, "turn"), limit).
		Try("pass --max-turns %d, take a share with --shard, or leave files out with --exclude", due)
	if t.spends() {
		return planned, err
	}
	log.note("a real run would be refused: " + err.Message + "; " + err.Hint)
	return planned, nil
}
