package history

import (
	"errors"
	"slices"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/receipt"
)

// A Line is the history of one line of work: a branch, or the ref given as --head.
// Nothing in it reaches the review of another.
type Line struct {
	Mark    Mark     `json:"mark"`
	Latest  string   `json:"latest"`  // the id of its latest review
	Next    Round    `json:"next"`    // what that handed on
	Base    string   `json:"base"`    // the commit that its change started from
	Reviews []string `json:"reviews"` // the ids of those that raised or closed a blocker

	Seen      map[string]receipt.Version `json:"seen"` // each file of that change
	Open      []OpenFinding              `json:"open,omitempty"`
	Questions []string                   `json:"questions,omitempty"`
	Decisions []string                   `json:"decisions,omitempty"` // all so far
}

// An OpenFinding is one that no later round has closed.
type OpenFinding struct {
	result.Finding
	Review string `json:"review"` // the latest that gave it
}

// A Run is one command's reviews of one change.
type Run struct {
	Reviews []Review // one for each batch that has one
	Next    Round
	Base    string
	Files   capture.Files // the whole change
}

// With returns the line after a run.
func (l Line) With(run Run) Line {
	if l.Ended(run.Base, run.Files) {
		l = Line{}
	}
	l.Next = run.Next
	l.Base = run.Base
	l.Seen = make(map[string]receipt.Version, len(run.Files))
	for _, f := range run.Files {
		l.Seen[f.Path] = f.New
	}
	l.Decisions = JoinDecisions(l.Decisions, Decisions(run.Next.Decided))
	l.Questions = nil

	// A new reading of a file replaces the smaller points of the last. A blocker
	// stays until a round closes it.
	replaced := make(map[string]bool)
	read := map[string]bool{"": true}
	for _, review := range run.Reviews {
		for _, f := range slices.Concat(review.Result.Findings, review.Result.Resolved) {
			replaced[f.ID] = true
		}
		for _, f := range review.Result.Files {
			read[f.Path] = true
		}
	}
	l.Open = slices.DeleteFunc(slices.Clone(l.Open), func(f OpenFinding) bool {
		return replaced[f.ID] || f.Severity != result.Blocking && read[f.Path]
	})
	for _, review := range run.Reviews {
		l.Latest = review.ID()
		l.Questions = append(l.Questions, review.Result.Questions...)
		for _, f := range review.Result.Findings {
			l.Open = append(l.Open, OpenFinding{Finding: f, Review: review.ID()})
		}
		if (!review.Result.Verdict.Passes() || len(review.Result.Resolved) > 0) && !slices.Contains(l.Reviews, review.ID()) {
			l.Reviews = append(slices.Clip(l.Reviews), review.ID())
		}
	}
	return l
}

// Ended reports whether the line's work is over, and the same branch has gone on to
// something else: the base has moved, and the change shares no file with the last.
func (l Line) Ended(base string, files capture.Files) bool {
	return l.Base != "" && l.Base != base && !slices.ContainsFunc(files, func(f capture.File) bool {
		_, seen := l.Seen[f.Path]
		_, seenBeforeAMove := l.Seen[f.OldPath]
		return seen || seenBeforeAMove
	})
}

// Line returns the history of a line of work. It has no Latest if there is none.
func (h History) Line(name LineName) (Line, error) {
	var line Line
	for _, ref := range name.refs {
		found, _, err := h.lines.Get(name.key(ref))
		if err != nil {
			return Line{}, err
		}
		if found.Latest > line.Latest && name.owns(ref, found.Mark) {
			line = found
		}
	}
	// A program from before there were lines kept only the latest review of a branch.
	for _, ref := range name.refs {
		review, err := h.Find(lastOn(branchOf(ref)))
		if err != nil || review.Next.Line != "" || review.ID() <= line.Latest {
			continue
		}
		var files capture.Files
		stored, _ := h.store.Receipt(review.ID()) // without it, every file counts as changed
		for _, f := range stored.Files {
			files = append(files, capture.File{Path: f.Path, New: f.New})
		}
		line = line.With(Run{Reviews: []Review{review}, Next: review.Next, Base: line.Base, Files: files})
	}
	return line, nil
}

// SaveRun adds a run to the history of its line. Checkout is the branch that was
// checked out, which is another line if the run named a --head.
func (h History) SaveRun(name LineName, checkout string, run Run) error {
	line, _ := h.Line(name) // a damaged history is started again
	run.Next.Line = name.Ref()
	line = line.With(run)
	line.Mark = name.mark
	err := errors.Join(h.lines.Put(name.key(name.Ref()), line), h.index.Put(lastCode, line.Latest), h.index.Put(lastOn(checkout), line.Latest))
	for _, review := range run.Reviews {
		review.Next = run.Next
		if review.Change == nil && !review.Result.Verdict.Passes() {
			for _, f := range run.Files {
				review.Change = append(review.Change, receipt.File{Path: f.Path, OldPath: f.OldPath, Old: f.Old, New: f.New})
			}
		}
		err = errors.Join(err, h.reviews.Put(review.ID(), review))
	}
	return err
}

// LastHead returns the --head of the latest review that was run on a checked-out
// branch, or "" if it had none.
func (h History) LastHead(checkout string) string {
	review, _ := h.Find(lastOn(checkout)) // with none, the branch is its own line
	return review.Next.Selection.Head
}

// Words returns what a review said, if it was run on this machine.
func (h History) Words(id string) ledger.Findings {
	review, _ := h.Find(id) // with none, there are no words
	res := review.Result
	return ledger.Findings{Reason: res.Reason, Findings: res.Findings, Resolved: res.Resolved, Questions: res.Questions, Decisions: Decisions(review.Next.Decided)}
}
