package coverage

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/agy-review/agy-review/receipt"
)

// A judge holds receipts to the policy. It remembers each answer, as checking a
// signature takes two processes.
type judge struct {
	ctx    context.Context
	policy Policy
	pool   pool
	now    time.Time

	refusals map[string]error
	signers  map[string]string
	err      error // from checking a signature
}

func newJudge(ctx context.Context, policy Policy, p pool, now time.Time) *judge {
	return &judge{ctx: ctx, policy: policy, pool: p, now: now, refusals: make(map[string]error), signers: make(map[string]string)}
}

// refusal returns why the policy does not accept a receipt, or nil.
func (j *judge) refusal(r receipt.Receipt) error {
	if j.pool.altered[r.ID] {
		return errors.New("it was found in two versions")
	}
	if why, known := j.refusals[r.ID]; known {
		return why
	}
	why := j.policy.Refuses(r, j.now)
	if why == nil && j.policy.Verify != nil {
		why = j.verify(r.ID)
	}
	j.refusals[r.ID] = why
	return why
}

func (j *judge) verify(id string) error {
	why := errors.New("it is unsigned, and the policy requires a signature")
	for _, stored := range j.pool.copies[id] {
		if stored.Signature == nil {
			continue
		}
		checked, err := j.policy.Verify(j.ctx, stored.Data, stored.Signature)
		j.err = cmp.Or(j.err, err)
		if checked.Signer != "" {
			j.signers[id] = checked.Signer
			return nil
		}
		why = errors.New(cmp.Or(checked.Refusal, "its signature could not be checked"))
	}
	return why
}
