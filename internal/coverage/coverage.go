// Package coverage says what some receipts, under a policy, make of a change: which
// files are covered, which are vetoed, and which findings are open. The gate and
// the review both ask it. The rule for one file is in package receipt.
//
// # Blockers
//
// A blocker is open until an attesting review that the policy accepts closes it. An
// open blocker vetoes while the change holds its place. A REWORK whose blockers are
// all closed covers its files, like a passing review. A REWORK that has no ledger
// keeps the veto of package receipt, and never covers.
package coverage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/receipt"
)

// A Case is all that an assessment depends on.
type Case struct {
	Files    capture.Files
	Tree     string // the id of the new side
	Trees    Trees
	Policy   Policy
	Receipts []store.Stored // from every place, so one may be here several times
	Now      time.Time

	// Own are the receipts whose open blockers are wanted even if they no longer
	// bear on the change.
	Own []string
	// NextRound asks for what a review is to be shown: all that the reviews of the
	// change's own commits have left open, and no words from another line of work.
	NextRound bool
	// Recall, if set, gives the words of a review that has no findings with it.
	Recall func(receipt string) ledger.Findings
	// Shown, if set, says which open blockers the next review will be shown, for
	// [Report.Uncovered].
	Shown func(Finding) bool
}

// Trees are the two sides of a change. A [capture.Change] is one.
type Trees interface {
	Versions(ctx context.Context, path string) (before, after receipt.Version, err error)
	Key(ctx context.Context, before, after receipt.Version) (string, error)
	Hunks(ctx context.Context, before, after receipt.Version) ([]capture.Hunk, error)
	Digest(ctx context.Context) (string, error)
	Commits(ctx context.Context) ([]string, error)
}

// A Report is the state of a change.
type Report struct {
	Files    []result.GateFile
	Receipts []result.GateReceipt // those that cover a file
	Notes    []string

	Findings []Finding         // the open ones, blockers first
	Resolved []result.Finding  // the closed ones
	ClosedBy map[string]string // the receipt that closed each blocker, by the blocker's id
	Spoken   []Words           // of the reviews that stand, oldest first

	// Uncovered are the files that would still fail if the shown blockers were closed.
	Uncovered []string
	// Stale says that a stored review of this change may be one that does not count,
	// so that the next must be asked for afresh.
	Stale bool
}

// Failing returns the files that keep the change from passing.
func (r Report) Failing() []result.GateFile {
	return slices.DeleteFunc(slices.Clone(r.Files), func(f result.GateFile) bool { return f.State.Passes() })
}

// Assess gives every file of a change its state, and finds what is open.
func Assess(ctx context.Context, c Case) (Report, error) {
	a := newAssessor(ctx, c)
	var line []string
	if c.NextRound {
		line = a.earlierRounds()
	}
	open, closedBy := a.openBlockers(slices.Concat(c.Own, line))
	checked := a.check(nil)
	blockers := slices.Concat(open, a.ledgerlessBlockers(checked))

	report := Report{Notes: a.pool.notes, Stale: a.pool.spoiled, ClosedBy: make(map[string]string)}
	report.Files = a.states(checked, open)
	report.Receipts = a.usedReceipts(report.Files)
	for _, file := range report.Files {
		report.Notes = append(report.Notes, a.lapsedVetoes(file)...)
	}
	for _, file := range checked {
		report.Stale = report.Stale || file.VetoedBy != nil && a.wasDisputed(*c.Files.Find(file.Path))
	}

	current := make(map[string]bool)
	for _, id := range line {
		current[id] = true
	}
	for _, r := range report.Receipts {
		current[r.ID] = true
	}
	for _, f := range blockers {
		current[f.Receipt] = true
	}
	for id, closed := range closedBy {
		report.ClosedBy[id] = closed.by.ID
		current[closed.by.ID] = true
	}
	report.Spoken = a.spoken(current)
	if c.NextRound {
		report.Spoken = slices.DeleteFunc(report.Spoken, func(w Words) bool { return a.isForeign(w.Receipt) })
		for i, f := range blockers {
			blockers[i].Foreign = a.isForeign(f.Receipt)
		}
	}
	lesser, resolved := a.lesserFindings(report.Spoken, line, blockers, closedBy)
	report.Findings = slices.Concat(blockers, lesser)
	report.Resolved = resolved

	if c.Shown != nil {
		for _, file := range a.check(slices.DeleteFunc(open, func(f Finding) bool { return !c.Shown(f) })) {
			if file.CoveredBy == nil || file.VetoedBy != nil {
				report.Uncovered = append(report.Uncovered, file.Path)
			}
		}
	}
	if a.trees.err != nil {
		return report, fmt.Errorf("reading the change: %w", a.trees.err)
	}
	return report, a.judge.err
}

// An assessor is a case, indexed.
type assessor struct {
	files  capture.Files
	tree   string
	policy Policy
	trees  *trees
	pool   pool
	judge  *judge
	recall func(receipt string) ledger.Findings
}

func newAssessor(ctx context.Context, c Case) assessor {
	p := newPool(c.Files, c.Receipts)
	return assessor{
		files:  c.Files,
		tree:   c.Tree,
		policy: c.Policy,
		trees:  newTrees(ctx, c.Trees),
		pool:   p,
		judge:  newJudge(ctx, c.Policy, p, c.Now),
		recall: c.Recall,
	}
}

// check applies the rule of package receipt to each file that needs a receipt, as if
// some open blockers were closed too. To that rule a REWORK with a ledger is a
// passing review, which is accepted once its blockers are closed.
func (a assessor) check(asIfClosed []Finding) []receipt.Coverage {
	var paths []string
	for _, f := range a.files {
		if a.exemption(f) == "" {
			paths = append(paths, f.Path)
		}
	}
	receipts := slices.Clone(a.pool.receipts)
	listings := make(map[string][]Listing)
	for i, r := range receipts {
		if listed := a.listings(&a.pool.receipts[i]); len(listed) > 0 && !a.pool.altered[r.ID] {
			listings[r.ID] = listed
			receipts[i].Verdict = contract.Ship
		}
	}
	isOpen := func(l Listing) bool {
		return !slices.ContainsFunc(asIfClosed, func(f Finding) bool { return f.lists(l) }) && a.closer(l) == nil
	}
	return receipt.Check(paths, a.trees, receipts, receipt.Rule{
		Accept: func(r receipt.Receipt) bool {
			return !slices.ContainsFunc(listings[r.ID], isOpen) && a.judge.refusal(r) == nil
		},
		Advisory: a.policy.Advisory,
		Single:   a.policy.SingleReview,
		Now:      a.judge.now,
	})
}

// states adds the vetoes of open blockers to what the rule of package receipt found.
// The other files of such a REWORK wait for it too, unless another review covers them.
func (a assessor) states(checked []receipt.Coverage, open []Finding) []result.GateFile {
	vetoes := make(map[string][]string)
	waiting := make(map[string][]string)
	for _, f := range open {
		for _, l := range f.Open {
			held := a.holds(l)
			for _, path := range held {
				vetoes[path] = append(vetoes[path], l.Receipt.ID)
			}
			if held == nil {
				continue
			}
			for _, path := range a.standing(l.Receipt) {
				waiting[path] = append(waiting[path], l.Receipt.ID)
			}
		}
	}
	files := make([]result.GateFile, len(a.files))
	for i, f := range a.files {
		if why := a.exemption(f); why != "" {
			files[i] = result.GateFile{Path: f.Path, State: result.LeftOut, Why: string(why)}
			continue
		}
		c := checked[0]
		checked = checked[1:]
		c.VetoedBy = slices.Concat(c.VetoedBy, vetoes[f.Path])
		if len(c.VetoedBy) == 0 && c.CoveredBy == nil {
			c.VetoedBy = waiting[f.Path]
		}
		c.VetoedBy = slices.Compact(slices.Sorted(slices.Values(c.VetoedBy)))
		files[i] = a.explain(f, c)
	}
	return files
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
