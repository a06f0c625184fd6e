package round

import (
	"context"
	"slices"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/receipt"
)

// findFixes notes what has changed since each blocker whose place still stands. If
// the model calls such a blocker fixed, the fix is among those edits.
func (r *Round) findFixes(ctx context.Context, past Past) error {
	since := make(map[string][]ledger.Edit) // by the id of a REWORK
	for i, e := range r.Earlier {
		if e.Open == nil || e.Vetoes == nil || !e.Fixable {
			continue
		}
		raised := e.Open[0].Receipt
		if _, known := since[raised.ID]; !known {
			edits, err := r.editsSince(ctx, past, *raised)
			if err != nil {
				return err
			}
			since[raised.ID] = edits
		}
		r.Earlier[i].fix = since[raised.ID]
	}
	return nil
}

// MayHoldAFix returns the paths that have changed since a blocker whose place stands.
func (r Round) MayHoldAFix() []string {
	var paths []string
	for _, e := range r.Earlier {
		for _, edit := range e.fix {
			paths = append(paths, edit.File.Path)
		}
	}
	return paths
}

// editsSince returns how the change differs from the one that a REWORK was of. Only
// the machine that ran it knows all of that one. Elsewhere, a file that its receipt
// does not list counts only if this round sends it.
func (r *Round) editsSince(ctx context.Context, past Past, rework receipt.Receipt) ([]ledger.Edit, error) {
	review, _ := history.In(past.Store).Find(rework.ID) // with none, the receipt has to do
	files := review.Change
	if files == nil {
		files = rework.Files
	}
	then := make(map[string]receipt.File, len(files))
	for _, f := range files {
		then[f.Path] = f
	}

	var edits []ledger.Edit
	for _, f := range past.Change.Files {
		was, listed := then[f.Path]
		unknown := !listed && review.Change == nil && !r.Sends(f)
		if unknown || listed && was.New == f.New || f.Omitted != "" && f.Omitted != capture.Binary {
			continue
		}
		edit, differs, err := editBetween(ctx, past.Change, was, receipt.File{Path: f.Path, OldPath: f.OldPath, Old: f.Old, New: f.New})
		if err != nil {
			return nil, err
		}
		if differs {
			edits = append(edits, edit)
		}
	}
	return edits, nil
}

// editBetween compares two changes to a file. They do not differ if all that lies
// between them is a rebase.
func editBetween(ctx context.Context, change *capture.Change, then, now receipt.File) (edit ledger.Edit, differs bool, err error) {
	before, err := change.Hunks(ctx, then.Old, then.New)
	if err != nil {
		return edit, false, err
	}
	after, err := change.Hunks(ctx, now.Old, now.New)
	if err != nil {
		return edit, false, err
	}
	sameHunks := after != nil && slices.EqualFunc(before, after, func(a, b capture.Hunk) bool { return a.Digest == b.Digest })
	edit = ledger.NewEdit(now, capture.ChangedLines(before), capture.ChangedLines(after))
	return edit, !sameHunks || then.New.Mode != now.New.Mode, nil
}
