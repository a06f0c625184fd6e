package review

import (
	"cmp"
	"fmt"

	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/proof"
)

// priceOf adds up what the batches with no stored review may cost.
func priceOf(orders []order) (price result.Price, pending int) {
	for _, o := range orders {
		if o.stored != nil {
			continue
		}
		pending++
		price = price.Plus(o.Allowance.Price(o.Delivery.Turns))
	}
	return price, pending
}

// withinLimit cuts the allowance of each batch until the worst case fits
// --max-turns. Look-ups that were asked for by name are not cut, but refused.
func withinLimit(t task, orders []order, reorder func(plan.Batch) order, log *journal) ([]order, error) {
	limit := t.settings.TurnLimit(t.splits())
	price, pending := priceOf(orders)
	if limit == 0 || price.MaxTurns <= limit || price.Lookups > 0 && t.settings.Given("lookups") {
		return orders, nil
	}
	each := max(limit-price.Turns, 0) / pending
	cut := make([]order, len(orders))
	for i, o := range orders {
		cut[i] = o
		if o.stored != nil {
			continue
		}
		batch, err := o.WithAtMost(each)
		if err != nil {
			return nil, err
		}
		cut[i] = reorder(batch)
	}
	if less, _ := priceOf(cut); less.MaxTurns > limit {
		return orders, nil // it is refused either way, and the refusal names the whole price
	}
	log.note(fmt.Sprintf("--max-turns is %d, which leaves each conversation %s for look-ups and for asking again; --max-turns %d allows them all",
		limit, text.Count(each, "turn"), price.MaxTurns))
	return cut, nil
}

// announce states the price before anything is spent, and holds it to --max-turns.
func announce(t task, s subject, orders []order, log *journal) (result.Result, error) {
	var whole result.Delivery
	for _, o := range orders {
		whole = plan.Total(whole, o.Delivery)
	}
	price, pending := priceOf(orders)
	planned := result.New(result.Planned)
	planned.Delivery = &whole
	planned.Price = &price
	planned.Model = t.identity.Model

	how := "inline"
	switch {
	case orders[0].Of > 1:
		how = "in " + text.Count(len(orders), "batch")
	case whole.Mode == proof.Fed:
		how = "fed in " + text.Count(whole.Parts, "part")
	}
	reuse := ""
	if pending < len(orders) {
		reuse = ", as " + text.Count(len(orders)-pending, "stored review") + " can be reused (--fresh asks again)"
	}
	log.tell("%s, %s, %s: %s%s", text.Count(len(s.files), "file"), text.Count(whole.Bytes, "byte"), how, price, reuse)
	if t.identity.Limits.Stateless && t.identity.Place != "" && t.Rehearse == "" {
		log.tell("the reviewer is %s, at %s", cmp.Or(t.identity.Model, t.identity.Name), t.identity.Place)
	}

	limit := t.settings.TurnLimit(t.splits())
	if limit == 0 || price.MaxTurns <= limit {
		return planned, nil
	}
	err := fault.New(fault.TooManyTurns, "this run could pay for %s, and --max-turns is %d", text.Count(price.MaxTurns, "turn"), limit).
		Try("pass --max-turns %d, lower --lookups, take a share with --shard, or leave files out with --exclude", price.MaxTurns)
	if t.spends() {
		return planned, err
	}
	log.note("a real run would be refused: " + err.Message + "; " + err.Hint)
	return planned, nil
}
