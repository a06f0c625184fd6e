package review

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/converse"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/plan"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/reviewer"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/round"
	"github.com/agy-review/agy-review/internal/sign"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/internal/version"
	"github.com/agy-review/agy-review/receipt"
)

// A recorder turns conversations into receipts and stored reviews.
type recorder struct {
	workspace workspace
	task      task
	subject   subject
	digest    func() (string, error) // of the change, worked out once
	key       *sign.Key              // nil unless receipts are to be signed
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
	r.digest = sync.OnceValues(func() (string, error) { return t.change.Digest(ctx) })
	if !t.spends() {
		return r, nil
	}
	if err := w.store.CheckWritable(); err != nil || !t.settings.Sign {
		return r, err
	}
	key, err := sign.FindKey(ctx, w.repo)
	r.key = &key
	if err != nil || !t.Uncovered {
		return r, err
	}
	return r, checkSigner(ctx, w, t, key)
}

// checkSigner refuses a key whose receipts the gate would not count.
func checkSigner(ctx context.Context, w workspace, t task, key sign.Key) error {
	policy, err := coverage.ReadPolicy(ctx, w.repo, t.change)
	if err != nil || policy.Verify == nil {
		return err
	}
	trial := []byte("This is no receipt.\n")
	signature, err := key.Sign(ctx, trial)
	if err != nil {
		return err
	}
	checked, err := policy.Verify(ctx, trial, signature)
	if err != nil || checked.Signer != "" {
		return err
	}
	return fault.New(fault.Signing, "the gate would not count a receipt with your key: %s", checked.Refusal).
		Try("have an allowed signer run this, or add your key to %s in the base; without --uncovered, a review is still advice", text.Path(policy.SignersFile))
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
	res := judge(r.subject, o.Batch, c.Review)
	files, err := entries()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return history.Review{}, err
	}
	stored, err := r.records(ctx, o.Batch, c, res)
	if err != nil {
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
			Answer:  cmp.Or(receipt.Digest(string(stored.Ledger)), receipt.Digest(c.Answer())),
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
	stored.Receipt = issued
	stored.Data = data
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

// records returns the ledger and the findings of a code review, if it has any.
func (r recorder) records(ctx context.Context, batch plan.Batch, c conversation, res result.Result) (stored store.Stored, err error) {
	if r.subject.diff == nil {
		return stored, nil
	}
	stored.Ledger, stored.Findings, err = round.Records(ctx, round.Judged{
		Diff:      r.subject.diff,
		Digest:    r.digest,
		Shown:     r.subject.shownTo(batch),
		Decisions: history.Decisions(batch.Brief().Decided),
		Answer:    c.Answer(),
		Result:    res,
	})
	return stored, err
}

// addToLine keeps what a code review hands on to the next round.
func (r recorder) addToLine(ctx context.Context, outcomes []outcome) error {
	t := r.task
	run := history.Run{Base: t.change.From.ID, Files: t.change.Files}
	for _, o := range outcomes {
		if o.review != nil {
			run.Reviews = append(run.Reviews, *o.review)
		}
	}
	if r.subject.next == nil || run.Reviews == nil {
		return nil
	}
	ctx = context.WithoutCancel(ctx) // the turns are spent, even if the time is
	run.Next = followBranch(ctx, r.workspace, *r.subject.next, t.inputs.name(), t.change)
	return r.workspace.history.SaveRun(t.inputs.name(), t.inputs.checkout(), run)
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
	if err := r.workspace.history.MarkLatest(review); err != nil || r.key == nil {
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
