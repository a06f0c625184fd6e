// Package coverage says what some receipts, under a policy, make of a change: which
// files are covered, which are vetoed, and why the rest are neither. The gate and
// the review both ask it. The rule for one file is in package receipt.
package coverage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/receipt"
)

// A Case is all that an assessment depends on.
type Case struct {
	Files    capture.Files
	Trees    Trees
	Policy   Policy
	Receipts []store.Stored // from every place, so one may be here several times
	Now      time.Time
}

// Trees are the two sides of a change. A [capture.Change] is one.
type Trees interface {
	Versions(ctx context.Context, path string) (before, after receipt.Version, err error)
	Key(ctx context.Context, before, after receipt.Version) (string, error)
}

// A Report is the state of a change.
type Report struct {
	Files    []result.GateFile
	Receipts []result.GateReceipt // those that cover a file
	Notes    []string
	// Stale says that a stored review of this change may be one that does not count,
	// so that the next must be asked for afresh.
	Stale bool
}

// Failing returns the files that keep the change from passing.
func (r Report) Failing() []result.GateFile {
	return slices.DeleteFunc(slices.Clone(r.Files), func(f result.GateFile) bool { return f.State.Passes() })
}

// Assess gives every file of a change its state.
func Assess(ctx context.Context, c Case) (Report, error) {
	a := newAssessor(ctx, c)
	var paths []string
	for _, f := range c.Files {
		if a.exemption(f) == "" {
			paths = append(paths, f.Path)
		}
	}
	checked := receipt.Check(paths, a.trees, a.pool.receipts, receipt.Rule{
		Accept:   func(r receipt.Receipt) bool { return a.judge.refusal(r) == nil },
		Advisory: c.Policy.Advisory,
		Single:   c.Policy.SingleReview,
		Now:      c.Now,
	})

	report := Report{Notes: a.pool.notes, Stale: a.pool.spoiled}
	for _, f := range c.Files {
		if why := a.exemption(f); why != "" {
			report.Files = append(report.Files, result.GateFile{Path: f.Path, State: result.LeftOut, Why: string(why)})
			continue
		}
		file := a.explain(f, checked[0])
		checked = checked[1:]
		report.Files = append(report.Files, file)
		report.Notes = append(report.Notes, a.lapsedVetoes(f, file)...)
		report.Stale = report.Stale || file.State == result.Vetoed && a.wasDisputed(f)
	}
	report.Receipts = a.usedReceipts(report.Files)
	if a.trees.err != nil {
		return report, fmt.Errorf("reading the change: %w", a.trees.err)
	}
	return report, a.judge.err
}

// An assessor is a case, indexed.
type assessor struct {
	files  capture.Files
	policy Policy
	trees  *trees
	pool   pool
	judge  *judge
}

func newAssessor(ctx context.Context, c Case) assessor {
	p := newPool(c.Files, c.Receipts)
	return assessor{files: c.Files, policy: c.Policy, trees: newTrees(ctx, c.Trees), pool: p, judge: newJudge(ctx, c.Policy, p, c.Now)}
}

// exemption returns why a file needs no receipt, or "".
func (a assessor) exemption(f capture.File) capture.Reason {
	switch {
	case f.Path == a.policy.SignersFile: // or a stranger could add a key unreviewed
		return ""
	case f.Omitted == "" && f.Untracked && a.pool.gaveFacts(f.Path):
		return capture.Input
	}
	return f.Omitted
}
