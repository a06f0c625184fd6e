// Package round relates one review to those before it: which earlier findings it is
// shown, which files it needs to be sent, and what its answer closes.
package round

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/receipt"
)

// A Past is what is known of a change before it is reviewed.
type Past struct {
	Change   *capture.Change
	Policy   coverage.Policy
	Receipts []store.Stored // those that the gate would read
	Store    store.Store
	Line     history.Line
}

// A Round is how a review follows earlier ones. The zero value is a first review of
// a whole change.
type Round struct {
	Earlier   []Earlier
	Questions []string // of the round before
	Decisions []string // of earlier rounds, to be given again

	// Seen is each file as earlier rounds saw it, or nil if there were none.
	Seen map[string]receipt.Version
	// Only are the paths to send, or nil for all of them.
	Only []string

	Single bool // one conversation must hold all that is sent
	Done   bool // the gate passes already
	Stuck  bool // every file is reviewed, and no answer could close a blocker
	Fresh  bool // no stored review may be reused
	Notes  []string
	// Standing is the result if nothing is sent, as the round is done or stuck.
	Standing result.Result
}

// An Earlier is a finding that a review is shown.
type Earlier struct {
	coverage.Finding
	heard []string      // the digests of the decisions in spite of which it was given
	fix   []ledger.Edit // what has changed since, if it is a blocker whose place stands
}

// Sends reports whether the round holds a file.
func (r Round) Sends(f capture.File) bool {
	_, byPath := slices.BinarySearch(r.Only, f.Path)
	_, byOldPath := slices.BinarySearch(r.Only, f.OldPath)
	return r.Only == nil || byPath || byOldPath
}

// ChangedSince returns the paths that are not as earlier rounds saw them.
func (r Round) ChangedSince(files capture.Files) []string {
	if r.Seen == nil {
		return nil
	}
	gone := maps.Clone(r.Seen)
	changed := []string{}
	for _, f := range files {
		if was, seen := r.Seen[f.Path]; !seen || was != f.New {
			changed = append(changed, f.Path)
		}
		delete(gone, f.Path)
		delete(gone, f.OldPath)
	}
	return slices.Sorted(slices.Values(slices.AppendSeq(changed, maps.Keys(gone))))
}

// WithDecisions returns the round of a review that follows no other, and has
// decisions or a pull request. It is shown every blocker that vetoes its change.
func WithDecisions(ctx context.Context, past Past) (Round, error) {
	report, err := past.assess(ctx, past.Change.Files, nil, nil)
	if err != nil {
		return Round{}, err
	}
	var r Round
	r.showVetoes(past, report)
	err = r.findFixes(ctx, past)
	return r, err
}

// After returns the round that follows one review, with all of its findings. If the
// new review has decisions, it is shown every vetoing blocker too.
func After(ctx context.Context, past Past, earlier history.Review, hasDecisions bool) (Round, error) {
	report, err := past.assess(ctx, past.Change.Files, []string{earlier.ID()}, nil)
	if err != nil {
		return Round{}, err
	}
	r := Round{Seen: past.Line.Seen}
	if earlier.ID() != past.Line.Latest {
		r.Seen = past.seenBy(earlier.ID())
	}
	for _, f := range earlier.Result.Findings {
		if err := r.show(ctx, past, report, history.OpenFinding{Finding: f, Review: earlier.ID()}); err != nil {
			return Round{}, err
		}
	}
	if hasDecisions {
		r.showVetoes(past, report)
	}
	err = r.findFixes(ctx, past)
	return r, err
}

// LatestShared returns the id of the latest review of the change that was run
// elsewhere and whose findings are here, or "".
func LatestShared(ctx context.Context, past Past) (string, error) {
	report, err := past.assess(ctx, past.Change.Files, nil, nil)
	for _, words := range slices.Backward(report.Spoken) {
		if words.Schema != 0 && !past.Store.MadeHere(words.Receipt) {
			return words.Receipt, err
		}
	}
	return "", err
}

// assess asks for the state of the change, and of all that the line has left open.
func (p Past) assess(ctx context.Context, files capture.Files, also []string, shown func(coverage.Finding) bool) (coverage.Report, error) {
	own := slices.Concat(p.Line.Reviews, also)
	receipts := slices.Clone(p.Receipts)
	for _, id := range own {
		if stored, ok := p.Store.Receipt(id); ok {
			receipts = append(receipts, stored)
		}
	}
	return coverage.Assess(ctx, coverage.Case{
		Files:     files,
		Tree:      p.Change.Trees.New,
		Trees:     p.Change,
		Policy:    p.Policy,
		Receipts:  receipts,
		Now:       time.Now(),
		Own:       own,
		NextRound: true,
		Recall:    history.In(p.Store).Words,
		Shown:     shown,
	})
}

// seenBy returns the files of a receipt. Without it, every file counts as changed.
func (p Past) seenBy(id string) map[string]receipt.Version {
	seen := make(map[string]receipt.Version)
	stored, _ := p.Store.Receipt(id)
	for _, f := range stored.Files {
		seen[f.Path] = f.New
		if f.OldPath != "" {
			seen[f.OldPath] = receipt.Version{}
		}
	}
	return seen
}

func (r *Round) shows(id string) bool {
	return slices.ContainsFunc(r.Earlier, func(e Earlier) bool { return e.ID == id })
}

// canBeShown is false for what stands for a REWORK of which only the verdict is known.
func canBeShown(f coverage.Finding) bool { return f.Open != nil || !f.Unread }

// showVetoes adds the blockers that veto the change.
func (r *Round) showVetoes(past Past, report coverage.Report) {
	for _, f := range report.Findings {
		if f.Vetoes != nil && canBeShown(f) {
			r.showOpen(past, f)
		}
	}
}

// showOpen adds a finding as the gate knows it.
func (r *Round) showOpen(past Past, f coverage.Finding) {
	if r.shows(f.ID) {
		return
	}
	e := Earlier{Finding: f}
	for _, l := range f.Open {
		e.heard = append(e.heard, l.Ledger.Decisions...)
	}
	if f.Open == nil {
		e.heard = history.DecisionDigests(history.In(past.Store).Words(f.Receipt).Decisions)
		e.Fixable = len(Round{Seen: past.seenBy(f.Receipt)}.ChangedSince(past.Change.Files)) > 0
	}
	if r.Seen == nil {
		r.Seen = past.seenBy(f.Receipt)
	}
	r.Earlier = append(r.Earlier, e)
}

// show adds a finding from the history. The gate may not know it: it may be a small
// point, or from a review that did not attest.
func (r *Round) show(ctx context.Context, past Past, report coverage.Report, f history.OpenFinding) error {
	i := slices.IndexFunc(report.Findings, func(open coverage.Finding) bool { return open.ID == f.ID && open.Open != nil })
	if i >= 0 {
		r.showOpen(past, report.Findings[i])
	}
	if r.shows(f.ID) {
		return nil
	}
	e := Earlier{Finding: coverage.Finding{Finding: f.Finding, Receipt: f.Review, Unread: ledger.IsUnread(f.Finding)}}
	e.Fixable = len(r.ChangedSince(past.Change.Files)) > 0
	e.heard = history.DecisionDigests(history.In(past.Store).Words(f.Review).Decisions)
	stored, _ := past.Store.Receipt(f.Review) // without its ledger, the files say whether the change differs
	if book, err := ledger.Read(stored.Receipt, stored.Ledger); err == nil && f.Severity == result.Blocking {
		digest, err := past.Change.Digest(ctx)
		if err != nil {
			return err
		}
		e.Fixable = book.DiffersFrom(past.Change.Trees.New, func() string { return digest })
	}
	r.Earlier = append(r.Earlier, e)
	return nil
}
