package hook

import (
	"context"
	"slices"
	"time"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/store"
)

// A trial says what the gate in CI would make of a change, given only some receipts.
type trial struct {
	repo   *git.Repo
	change *capture.Change
	policy coverage.Policy
}

func newTrial(ctx context.Context, repo *git.Repo, base string, head git.Commit) (trial, error) {
	change, err := capture.Capture(ctx, repo, capture.Options{Selection: capture.Selection{Base: base, Head: head.ID}})
	if err != nil {
		return trial{}, err
	}
	policy, err := coverage.ReadPolicy(ctx, repo, change)
	return trial{repo: repo, change: change, policy: policy}, err
}

func (t trial) assess(ctx context.Context, receipts []store.Stored) (coverage.Report, error) {
	return coverage.Assess(ctx, coverage.Case{Files: t.change.Files, Trees: t.change, Policy: t.policy, Receipts: receipts, Now: time.Now()})
}

// needed returns the ids of the pushed work's own receipts, and of those others
// without which the gate would pass, fail or veto a file differently.
func (t trial) needed(ctx context.Context, pushed trace) ([]string, error) {
	found, err := coverage.Gather(ctx, t.repo, t.change, nil)
	if err != nil {
		return nil, err
	}
	want, err := t.assess(ctx, found.Receipts)
	if err != nil {
		return nil, err
	}
	var revealing, passing, reworks []store.Stored
	for _, r := range found.Receipts {
		switch {
		case pushed.owns(r):
		case r.Verdict == contract.Rework:
			reworks = append(reworks, r)
		case pushed.namesOthers(r):
			revealing = append(revealing, r)
		default:
			passing = append(passing, r)
		}
	}
	// The REWORKs go last. The remote may have one already, so what closes it must stay.
	kept := found.Receipts
	for _, spare := range [][]store.Stored{revealing, passing, reworks} {
		kept, err = t.withoutSpare(ctx, kept, spare, want)
		if err != nil {
			return nil, err
		}
	}
	return ids(kept), nil
}

// withoutSpare takes out of kept as many of spare as leave the outcome as it is. It
// tries them all at once, and then each half.
func (t trial) withoutSpare(ctx context.Context, kept, spare []store.Stored, want coverage.Report) ([]store.Stored, error) {
	if len(spare) == 0 {
		return kept, nil
	}
	dropped := make(map[string]bool, len(spare))
	for _, r := range spare {
		dropped[r.ID] = true
	}
	fewer := slices.DeleteFunc(slices.Clone(kept), func(r store.Stored) bool { return dropped[r.ID] })
	got, err := t.assess(ctx, fewer)
	switch {
	case err != nil:
		return nil, err
	case slices.EqualFunc(got.Files, want.Files, sameOutcome):
		return fewer, nil
	case len(spare) == 1:
		return kept, nil
	}
	half := len(spare) / 2
	kept, err = t.withoutSpare(ctx, kept, spare[:half], want)
	if err != nil {
		return nil, err
	}
	return t.withoutSpare(ctx, kept, spare[half:], want)
}

func sameOutcome(a, b result.GateFile) bool {
	return a.State.Passes() == b.State.Passes() && (a.State == result.Vetoed) == (b.State == result.Vetoed)
}
