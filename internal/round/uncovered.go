package round

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/internal/text"
	"github.com/agy-review/agy-review/receipt"
)

// Uncovered returns the round that makes the gate pass, if its verdict does. It
// holds the files that no review covers, and those that an open blocker cites.
// Decisions are the caller's own, masked.
func Uncovered(ctx context.Context, past Past, decisions []string) (Round, error) {
	report, err := past.assess(ctx, asTheGateSees(past.Change.Files), nil, past.follows)
	if err != nil || len(report.Failing()) == 0 {
		return Round{Done: true, Standing: standingPass(report)}, err
	}
	r := Round{Seen: maps.Clone(past.Line.Seen), Questions: past.Line.Questions, Decisions: past.Line.Decisions, Fresh: report.Stale}
	r.Single = past.Policy.SingleReview
	r.takeShared(past, report)
	if err := r.showAllOpen(ctx, past, report); err != nil {
		return Round{}, err
	}
	decisions = history.JoinDecisions(r.Decisions, decisions)
	if err := r.checkVetoes(past, report, decisions); err != nil {
		return Round{}, err
	}
	canClose := func(e Earlier) bool {
		return e.Severity == result.Blocking && (e.Fixable || e.isDisputed(decisions))
	}
	r.Stuck = len(report.Uncovered) == 0 && !slices.ContainsFunc(r.Earlier, canClose)
	if r.Stuck {
		r.Standing = r.standingRework(past)
	}
	needed := r.needed(past, report)
	if err := r.checkExclusions(past, needed); err != nil {
		return Round{}, err
	}
	isCovered := func(f result.GateFile) bool { return f.State != result.LeftOut && !slices.Contains(needed, f.Path) }
	if !r.Single && slices.ContainsFunc(report.Files, isCovered) {
		r.Only = needed
	}
	err = r.findFixes(ctx, past)
	return r, err
}

// asTheGateSees undoes the exclusions that are the caller's own, which excuse nothing.
func asTheGateSees(files capture.Files) capture.Files {
	files = slices.Clone(files)
	for i, f := range files {
		if f.Omitted == capture.UserExcluded || f.Omitted == capture.FlagExcluded || f.Omitted == capture.Input {
			files[i].Omitted = ""
		}
	}
	return files
}

// follows reports whether an open finding belongs to this line of work: it vetoes
// the change, or the line's own review gave it, or a teammate's review of this
// change has shared it. One from another line on this machine does not.
func (p Past) follows(f coverage.Finding) bool {
	own := slices.ContainsFunc(f.Open, func(l coverage.Listing) bool { return slices.Contains(p.Line.Reviews, l.Receipt.ID) })
	return f.Vetoes != nil || own || !f.Unread && !f.Foreign && !p.Store.MadeHere(f.Receipt)
}

// takeShared adds what teammates' reviews of this change have decided, asked and seen.
func (r *Round) takeShared(past Past, report coverage.Report) {
	for _, words := range report.Spoken {
		if past.Store.MadeHere(words.Receipt) {
			continue
		}
		r.Decisions = history.JoinDecisions(r.Decisions, words.Decisions)
		if words.Receipt < past.Line.Latest {
			continue
		}
		r.Questions = words.Questions
		seen := past.seenBy(words.Receipt)
		if r.Seen == nil {
			r.Seen = seen
		}
		maps.Copy(r.Seen, seen)
	}
}

// showAllOpen adds the open findings of the line: blockers first, in the order in
// which they were given.
func (r *Round) showAllOpen(ctx context.Context, past Past, report coverage.Report) error {
	for _, f := range report.Findings {
		if past.follows(f) && (f.Vetoes == nil || canBeShown(f)) {
			r.showOpen(past, f)
		}
	}
	for _, f := range past.Line.Open {
		closer, closed := report.ClosedBy[f.ID]
		if closed && !past.Store.MadeHere(closer) {
			continue // a teammate has gone on with this line
		}
		if err := r.show(ctx, past, report, f); err != nil {
			return err
		}
	}
	slices.SortStableFunc(r.Earlier, func(a, b Earlier) int { return strings.Compare(string(a.Severity), string(b.Severity)) })
	// A blocker's file is compared with the version that the blocker is about.
	for _, e := range r.Earlier {
		for _, l := range e.Open {
			if l.File.Path != "" {
				r.Seen[l.File.Path] = l.File.New
			}
		}
	}
	return nil
}

// checkVetoes says so if some veto is sure to stand, whatever the model answers.
func (r *Round) checkVetoes(past Past, report coverage.Report, decisions []string) error {
	for _, f := range report.Findings {
		if f.Vetoes == nil || f.Open != nil {
			continue
		}
		// A REWORK with no ledger is lifted by any passing review with other decisions.
		heard := history.DecisionDigests(history.In(past.Store).Words(f.Receipt).Decisions)
		same := slices.ContainsFunc(past.Receipts, func(s store.Stored) bool {
			return s.ID == f.Receipt && s.Digests.Decided == receipt.Digest(strings.Join(decisions, "\n\n"))
		})
		if same || !(Earlier{heard: heard}).isDisputed(decisions) {
			return fault.New(fault.Usage, "the REWORK in receipt %s vetoes this change as it is, and asking again cannot lift it", f.Receipt).
				Try("change a file that it reviewed, or say why it is wrong with --decided")
		}
	}
	for _, e := range r.Earlier {
		if e.Vetoes != nil && !e.Fixable && !e.isDisputed(decisions) {
			r.Notes = append(r.Notes, "nothing has changed since finding "+e.ID+" was given, and no decision is new, so this review cannot close it")
		}
	}
	return nil
}

// needed returns the paths to send, sorted.
func (r *Round) needed(past Past, report coverage.Report) []string {
	files := past.Change.Files
	paths := slices.Clone(report.Uncovered)
	for _, e := range r.Earlier {
		if f := files.Find(e.Path); f != nil && f.Omitted == "" && e.Severity == result.Blocking {
			paths = append(paths, f.Path)
		}
		// Its file may have moved.
		if slices.ContainsFunc(e.Open, func(l coverage.Listing) bool { return l.File.Path != "" }) {
			paths = append(paths, e.Vetoes...)
		}
	}
	isRead := func(path string) bool { return files.Find(path).Omitted != capture.Input }
	// A blocker with no place is weighed against the files that it vetoes.
	if !slices.ContainsFunc(paths, isRead) {
		for _, e := range r.Earlier {
			paths = append(paths, e.Vetoes...)
		}
	}
	// If a blocker's file has left the change, any one file lets a review close it.
	if !slices.ContainsFunc(paths, isRead) {
		if i := slices.IndexFunc(files, func(f capture.File) bool { return f.Omitted == "" }); i >= 0 {
			paths = append(paths, files[i].Path)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// checkExclusions refuses a round that would leave out a file which the gate asks
// for, unless the caller has just asked for that. A blocker that vetoes cannot be
// weighed without its file, whoever asks.
func (r *Round) checkExclusions(past Past, needed []string) error {
	for _, e := range r.Earlier {
		f := past.Change.Files.Find(e.Path)
		if f != nil && slices.Contains(e.Vetoes, f.Path) && (f.Omitted == capture.FlagExcluded || f.Omitted == capture.UserExcluded) {
			return fault.New(fault.Usage, "finding %s cites %s, which would be left out (%s)", e.ID, text.Path(f.Path), f.Omitted).
				Try("add --include %s", text.Shell(capture.Literal(f.Path)))
		}
	}
	var flagged []string
	for _, path := range needed {
		switch reason := past.Change.Files.Find(path).Omitted; reason {
		case "", capture.Input:
		case capture.FlagExcluded:
			flagged = append(flagged, path)
		default:
			return fault.New(fault.Usage, "the gate needs a review of %s, which would be left out (%s)", text.Path(path), reason).
				Try("add --include %s", text.Shell(capture.Literal(path)))
		}
	}
	if flagged != nil {
		r.Notes = append(r.Notes, "the gate will still fail on what --exclude leaves out: "+text.Paths(flagged))
	}
	return nil
}
