package review

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/converse"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/sign"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/version"
	"github.com/agy-review/agy-review/receipt"
)

// A recorder turns conversations into receipts and stored reviews.
type recorder struct {
	workspace workspace
	task      task
	subject   subject
	key       *sign.Key // nil unless receipts are to be signed
}

// A conversation is one that ended well.
type conversation struct {
	converse.Outcome
	state   reviewer.State
	version string // of the reviewer
}

// newRecorder refuses now what would otherwise fail after the turns are spent.
func newRecorder(ctx context.Context, w workspace, t task, s subject) (recorder, error) {
	r := recorder{workspace: w, task: t, subject: s}
	if !t.settings.Sign || !t.spends() {
		return r, nil
	}
	key, err := sign.FindKey(ctx, w.repo)
	r.key = &key
	return r, err
}

// startKeying works out a batch's hunk keys while the model thinks. Entries waits
// for them. Stop gives up on them, and must be called.
func (r recorder) startKeying(ctx context.Context, batch plan.Batch) (entries func() ([]receipt.File, error), stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	entries = sync.OnceValues(func() ([]receipt.File, error) { return r.keyedEntries(ctx, batch) })
	var background sync.WaitGroup
	if r.task.spends() {
		background.Go(func() { _, _ = entries() }) // whoever needs them gets the error
	}
	return entries, func() {
		cancel()
		background.Wait()
	}
}

func (r recorder) keyedEntries(ctx context.Context, batch plan.Batch) ([]receipt.File, error) {
	entries := batch.Entries()
	for i, f := range entries {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if f.Omitted != "" {
			continue
		}
		// Ending the read itself would end it for the other batches too.
		key, err := r.task.change.Key(context.WithoutCancel(ctx), f.Old, f.New)
		if err != nil {
			return nil, err
		}
		entries[i].Key = key
	}
	return entries, nil
}

// issue stores the review of a batch, and its receipt.
func (r recorder) issue(ctx context.Context, o order, c conversation, entries func() ([]receipt.File, error)) (history.Review, error) {
	res := judge(r.subject, r.task.inputs.earlier, o.Batch, c.Review)
	files, err := entries()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return history.Review{}, err
	}
	data, err := receipt.IssueProven(receipt.Receipt{
		ID:       store.NewID(),
		Time:     time.Now().UTC(),
		Mode:     r.task.Mode,
		Verdict:  res.Verdict,
		Grounded: o.key.Grounded,
		Probe:    r.task.Probe,
		Model:    cmp.Or(o.key.Reviewer.Model, config.UnknownModel),
		Effort:   o.key.Reviewer.Effort,
		Versions: receipt.Versions{AgyReview: version.String(), Agy: c.version},
		Digests: receipt.Digests{
			Prompt:  o.Digest,
			Facts:   receipt.Digest(o.Brief().Facts),
			Decided: receipt.Digest(o.Brief().Decided),
			Answer:  receipt.Digest(c.Answer()),
		},
		Files: files,
	}, c.Proof)
	if err != nil {
		return history.Review{}, err
	}
	issued, err := receipt.Parse(data)
	if err != nil {
		return history.Review{}, err
	}
	stored := store.Stored{Receipt: issued, Data: data}
	res.Model = issued.Model
	res.Delivery = &c.Delivery
	res.Lookups = c.Served
	res.Restated = c.Restated()
	res.ConversationID = c.state.ID
	res.Receipt = new(r.workspace.store.Describe(stored))
	review := history.Review{Result: res, Answer: c.Answer(), Digest: receipt.Digest(string(data))}
	if c.Restated() {
		review.Unclear = c.Answers[0]
	}
	return review, r.workspace.history.Save(review, stored, o.key, r.forFollowUps(o.Batch, c))
}

// forFollowUps returns what a later question needs of a conversation.
func (r recorder) forFollowUps(batch plan.Batch, c conversation) history.Conversation {
	t := r.task
	kept := history.Conversation{State: c.state, Route: choose.RouteOf(t.settings), Bytes: c.Delivery.Bytes}
	if t.looksUp(r.workspace) && t.settings.Lookups > 0 {
		kept.Reviewed = &history.Reviewed{
			Trees:   t.change.Trees,
			Staged:  t.inputs.Selection.Staged,
			Paths:   batch.Paths(),
			Inputs:  t.inputs.Inputs,
			Exclude: t.inputs.Exclude,
			Include: t.inputs.Include,
			Private: t.settings.Private,
		}
	}
	return kept
}

// finish makes a review, new or reused, the latest, and signs its receipt.
func (r recorder) finish(ctx context.Context, review history.Review) (*history.Review, error) {
	branch := ""
	if r.subject.next != nil {
		branch = r.task.inputs.branch()
	}
	if err := r.workspace.history.MarkLatest(review, branch, r.subject.next); err != nil || r.key == nil {
		return &review, err
	}
	stored, ok := r.workspace.history.Receipt(review)
	if !ok {
		return &review, fault.New(fault.Signing, "the receipt changed before it could be signed").Try("run the review again")
	}
	signature, err := r.key.Sign(ctx, stored.Data)
	if err != nil {
		return &review, err
	}
	stored.Signature = signature
	review.Result.Receipt = new(r.workspace.store.Describe(stored))
	return &review, r.workspace.store.Save(stored)
}
