package publish

import (
	"cmp"
	"context"
	"slices"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/forge"
	"github.com/agy-review/agy-review/internal/gate"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
)

// An outcome is all that the receipts say of a request's head.
type outcome struct {
	gate     result.Gate
	change   *capture.Change // from the merge base to the head, as the forge shows it
	receipts []store.Stored  // those that cover or veto a file, oldest first
	advisory bool            // a REWORK passes the gate
	// cited has, by a finding's id, the blob that its line is a line of. It lacks the
	// findings whose words are not at hand.
	cited map[string]string
	// raisedBy has, by a finding's id, the first receipt that gave it.
	raisedBy map[string]string
}

// outcomeOf runs the gate on a request, and refuses one that was not wholly reviewed.
func outcomeOf(ctx context.Context, repo *git.Repo, req request, o Options) (outcome, error) {
	var r outcome
	checked, err := commitToCheck(ctx, repo, req)
	if err != nil {
		return r, err
	}
	base := o.Base
	if base == "" {
		if base, err = req.base(ctx, repo); err != nil {
			return r, err
		}
	}
	r.gate = gate.Run(ctx, gate.Options{Dir: o.Dir, Base: base, Head: checked, Fetch: o.Fetch, Remote: o.Remote, Receipts: o.Receipts})
	if err := r.checkReviewed(req, base, checked); err != nil {
		return r, err
	}
	r.change, err = capture.Capture(ctx, repo, capture.Options{Selection: capture.Selection{Base: base, Head: req.Head}})
	if err != nil {
		return r, err
	}
	policy, err := coverage.ReadPolicy(ctx, repo, r.change)
	if err != nil {
		return r, err
	}
	r.advisory = policy.Advisory
	found, err := coverage.Gather(ctx, repo, r.change, o.Receipts)
	if err != nil {
		return r, err
	}
	slices.SortStableFunc(found.Receipts, func(a, b store.Stored) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	r.receipts = reliedOn(r.gate, found.Receipts)
	r.cited, r.raisedBy = traceFindings(slices.Concat(found.Receipts, r.receipts))
	return r, nil
}

// commitToCheck returns the request's head, or the merge of it that a CI job has
// checked out, as that is what the job reviews and gates.
func commitToCheck(ctx context.Context, repo *git.Repo, req request) (string, error) {
	head, err := repo.Lookup(ctx, req.Head)
	if err != nil {
		return "", err
	}
	if head.ID == "" {
		return "", fault.New(fault.NotReviewed, "this clone lacks the head of request %d, %s", req.Number, text.Head(req.Head, 10)).
			Try("run git fetch %s %s, and review that; a CI job can leave it to the newer push's job", text.Shell(req.remote), req.HeadRef)
	}
	here, err := repo.Lookup(ctx, "HEAD")
	if forge.InCI() && len(here.Parents) == 2 && here.Parents[1] == head.ID {
		return here.ID, err
	}
	return head.ID, err
}

func (r outcome) checkReviewed(req request, base, checked string) error {
	var unreviewed []string
	for _, f := range r.gate.Files {
		if f.State == result.NeverReviewed || f.State == result.ChangedSince {
			unreviewed = append(unreviewed, f.Path)
		}
	}
	failure := r.gate.Error
	switch {
	case len(unreviewed) > 0:
		return fault.New(fault.NotReviewed, "the head of request %d, %s, is not what was reviewed: %s", req.Number, text.Head(req.Head, 10), text.Paths(unreviewed)).
			Try("push what you reviewed, or add --fetch if it was reviewed elsewhere, or run: agy-review code --uncovered --base %s --head %s", text.Shell(base), checked)
	case failure != nil && (failure.Code != fault.GateFailed || !r.blocked()):
		return failure
	}
	return nil
}

// reliedOn returns the receipts that the gate names.
func reliedOn(g result.Gate, all []store.Stored) []store.Stored {
	wanted := make(map[string]bool)
	for _, f := range g.Files {
		for _, id := range f.Receipts {
			wanted[id] = true
		}
	}
	var relied []store.Stored
	for _, stored := range all {
		if wanted[stored.ID] {
			relied = append(relied, stored)
			delete(wanted, stored.ID) // it may be both stored and committed
		}
	}
	return relied
}

// traceFindings returns each finding's blob, from the last receipt that has the
// finding, and the id of the first.
func traceFindings(receipts []store.Stored) (cited, raisedBy map[string]string) {
	cited = make(map[string]string)
	raisedBy = make(map[string]string)
	for _, stored := range receipts {
		book, err := ledger.Read(stored.Receipt, stored.Ledger)
		if err != nil {
			continue // most have none, and the gate names one that was altered
		}
		words, err := book.ReadFindings(stored.Findings)
		if err != nil {
			continue
		}
		for _, f := range words.Findings {
			raisedBy[f.ID] = cmp.Or(raisedBy[f.ID], stored.ID)
			for _, file := range stored.Files {
				if file.Path == f.Path {
					cited[f.ID] = cmp.Or(file.New.Blob, file.Old.Blob)
				}
			}
		}
	}
	return cited, raisedBy
}

// blocked reports whether a REWORK stands against the change.
func (r outcome) blocked() bool {
	return slices.ContainsFunc(r.gate.Files, func(f result.GateFile) bool { return !f.State.Passes() })
}

func (r outcome) verdict() contract.Verdict {
	hadNits := func(stored store.Stored) bool {
		return stored.Verdict == contract.ShipWithNits && stored.Findings == nil
	}
	isBlocker := func(f result.Finding) bool { return f.Severity == result.Blocking }
	endedInRework := len(r.receipts) > 0 && r.receipts[len(r.receipts)-1].Verdict == contract.Rework
	switch {
	case r.blocked(), r.advisory && (endedInRework || slices.ContainsFunc(r.gate.Findings, isBlocker)):
		return contract.Rework
	case len(r.gate.Findings) > 0 || slices.ContainsFunc(r.receipts, hadNits):
		return contract.ShipWithNits
	}
	return contract.Ship
}

func (r outcome) isOpen(id string) bool {
	return slices.ContainsFunc(r.gate.Findings, func(f result.Finding) bool { return f.ID == id })
}

// closing says how a finding was closed, if it was. That this clone does not know a
// finding proves nothing, unless it is a blocker and the change has passed.
func (r outcome) closing(id string, severity result.Severity) (result.Finding, bool) {
	if r.isOpen(id) {
		return result.Finding{}, false
	}
	for _, f := range r.gate.Resolved {
		if f.ID == id {
			return f, true
		}
	}
	return result.Finding{}, severity == result.Blocking && r.verdict().Passes()
}
