package coverage

import (
	"slices"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/receipt"
)

// A Listing is one REWORK's entry for a blocker. A blocker that stays open through
// several rounds has a listing in each, placed in that round's change.
type Listing struct {
	ledger.Blocker
	Receipt *receipt.Receipt
	Digest  string // of the receipt's file
	Ledger  *ledger.Ledger
}

// listings returns the blockers of a REWORK that has a ledger. One that has none
// keeps the rule of package receipt.
func (a assessor) listings(r *receipt.Receipt) []Listing {
	book := a.pool.ledgers[r.ID]
	if book == nil || r.Verdict != contract.Rework || r.Attests() != nil || a.policy.Advisory {
		return nil
	}
	digest := receipt.Digest(string(a.pool.copies[r.ID][0].Data))
	all := make([]Listing, len(book.Blockers))
	for i, b := range book.Blockers {
		all[i] = Listing{Blocker: b, Receipt: r, Digest: digest, Ledger: book}
	}
	if len(all) < 2 {
		return all
	}
	// The reviewer puts the worst first, and only its words keep that order.
	said := a.words(r.ID).Findings
	rank := func(l Listing) int {
		return slices.IndexFunc(said, func(f result.Finding) bool { return f.ID == l.ID })
	}
	slices.SortStableFunc(all, func(x, y Listing) int { return rank(x) - rank(y) })
	return all
}

// standing returns the changed files that are as a review read them.
func (a assessor) standing(r *receipt.Receipt) []string {
	var paths []string
	for _, f := range r.Files {
		if changed := a.changedPaths(f); changed != nil && (f.Omitted == "" || f.Omitted == receipt.Binary) && f.Stands(a.trees) {
			paths = append(paths, changed...)
		}
	}
	return paths
}

// changedPaths returns those paths of a reviewed file that are changed, and need a receipt.
func (a assessor) changedPaths(f receipt.File) []string {
	var paths []string
	for _, path := range []string{f.Path, f.OldPath} {
		if changed := a.files.Find(path); changed != nil && a.exemption(*changed) == "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// closer returns the review that closes a blocker for this change, or nil. It must
// attest, and meet the policy.
func (a assessor) closer(l Listing) *closing {
	for _, c := range a.pool.closings[listingID{receipt: l.Receipt.ID, finding: l.ID}] {
		if slices.Contains(c.Seen, l.Digest) && a.applies(c, l) && a.judge.refusal(*c.by) == nil {
			return &c
		}
	}
	return nil
}

// applies reports whether a closing, which may be from another line of work, or
// from before a fix was taken back, is true of this change.
func (a assessor) applies(c closing, l Listing) bool {
	switch {
	case a.holds(l) == nil:
		return true
	case !c.Held: // the place had gone from the closing review's change, and here it stands
		return a.onlyResembles(l)
	case c.Status == contract.Answered: // a decision may rest on the rest of its own change
		return !a.isForeign(c.by.ID)
	}
	return a.differsSince(l.Ledger) && !a.undone(c)
}

// undone reports whether a fix that lay outside the blocker's place is missing from
// the change: it lacks one of the fix's edits, or some file of the closing review is
// back as it was before.
func (a assessor) undone(c closing) bool {
	if slices.ContainsFunc(c.Fix, a.lacks) {
		return true
	}
	if slices.ContainsFunc(c.Gone, func(path string) bool { return a.files.Find(path) != nil }) {
		return true
	}
	for _, f := range c.by.Files {
		if f.Omitted != "" || f.Stands(a.trees) {
			continue
		}
		asBefore := func(m mention) bool { return receipt.Compare(*m.receipt, *c.by) < 0 && m.Stands(a.trees) }
		if a.files.Find(f.Path) == nil || slices.ContainsFunc(a.pool.mentions[f.Path], asBefore) {
			return true
		}
	}
	return false
}

// lacks reports whether the change is without an edit.
func (a assessor) lacks(edit ledger.Edit) bool {
	if edit.File.Stands(a.trees) {
		return false
	}
	base, now := a.versions(edit.File)
	return !edit.IsIn(capture.ChangedLines(a.trees.Hunks(base, now)))
}

func (a assessor) differsSince(book *ledger.Ledger) bool {
	return book.DiffersFrom(a.tree, a.trees.Digest)
}
