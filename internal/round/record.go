package round

import (
	"context"
	"slices"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/hunk"
	"github.com/agy-review/agy-review/internal/ledger"
	"github.com/agy-review/agy-review/internal/result"
	"github.com/agy-review/agy-review/internal/secret"
	"github.com/agy-review/agy-review/internal/store"
	"github.com/agy-review/agy-review/receipt"
)

// A Judged is one conversation's review of some of a change.
type Judged struct {
	Diff      *capture.Diff
	Digest    func() (string, error) // of the change
	Shown     []Earlier
	Decisions []string
	Answer    string
	Result    result.Result
}

// Records returns the ledger and the findings that go with a review's receipt. A
// review that found, asked and was told nothing has neither.
func Records(ctx context.Context, j Judged) (ledgerFile, findingsFile []byte, err error) {
	res := j.Result
	if len(res.Findings)+len(res.Resolved)+len(res.Questions)+len(j.Decisions) == 0 {
		return nil, nil, nil
	}
	book := ledger.Ledger{Answer: receipt.Digest(j.Answer), Decisions: history.DecisionDigests(j.Decisions)}
	commits, err := j.Diff.Commits(ctx)
	if err != nil {
		return nil, nil, err
	}
	if len(commits) > 0 {
		book.Commit = commits[len(commits)-1]
	}
	for _, f := range res.Findings {
		if f.Severity != result.Blocking {
			continue
		}
		blocker, err := j.place(ctx, f)
		if err != nil {
			return nil, nil, err
		}
		book.Blockers = append(book.Blockers, blocker)
	}
	for _, f := range res.Resolved {
		if e := j.earlier(f.ID); e.Open != nil {
			book.Closed = append(book.Closed, j.closing(e, contract.Status(f.Round)))
		}
	}
	if book.Blockers != nil {
		book.Tree = j.Diff.Trees.New
		if book.Change, err = j.Digest(); err != nil {
			return nil, nil, err
		}
	}
	return ledger.Write(book, ledger.Findings{
		Reason:    secret.Scrub(res.Reason),
		Findings:  shareable(res.Findings),
		Resolved:  shareable(res.Resolved),
		Questions: scrubbed(res.Questions),
		Decisions: scrubbed(j.Decisions),
	})
}

func (j Judged) earlier(id string) Earlier {
	if i := slices.IndexFunc(j.Shown, func(e Earlier) bool { return e.ID == id }); i >= 0 {
		return j.Shown[i]
	}
	return Earlier{}
}

// place finds a blocker in the change.
func (j Judged) place(ctx context.Context, f result.Finding) (ledger.Blocker, error) {
	blocker := ledger.Blocker{ID: f.ID}
	file := j.Diff.Files.Find(f.Path)
	if file == nil || file.Omitted != "" && file.Omitted != capture.Binary {
		return blocker, nil
	}
	key, err := j.Diff.Key(ctx, file.Old, file.New)
	if err != nil {
		return blocker, err
	}
	blocker.File = receipt.File{Path: file.Path, OldPath: file.OldPath, Old: file.Old, New: file.New, Key: key}
	blocker.Line = f.Line
	hunks, err := j.Diff.Hunks(ctx, file.Old, file.New)
	blocker.Hunk, blocker.Spot = findHunk(hunks, f, j.earlier(f.ID).Open)
	return blocker, err
}

// findHunk returns the digest of the hunk that a finding is about, and its spot there.
// One that is carried over keeps its place if the change still has it, as the line
// in its words may have moved.
func findHunk(hunks []capture.Hunk, f result.Finding, earlier []coverage.Listing) (string, hunk.Spot) {
	for _, h := range hunks {
		if i := slices.IndexFunc(earlier, func(l coverage.Listing) bool { return h.Marks.Holds(l.Spot) }); i >= 0 {
			return h.Digest, earlier[i].Spot
		}
	}
	// Its spot has been edited, so it goes where most of that is left.
	var best capture.Hunk
	var bestLine, most int
	for _, h := range hunks {
		for _, l := range earlier {
			line, shared := h.Marks.Trace(l.Spot)
			if shared > most && (3*shared >= len(l.Spot) || h.Digest == l.Hunk) {
				best, bestLine, most = h, line, shared
			}
		}
	}
	if most > 0 {
		return best.Digest, best.Marks.SpotAt(bestLine)
	}
	for _, h := range hunks {
		if f.Line <= h.Last && h.First <= f.EndLine {
			return h.Digest, h.Marks.SpotAt(f.Line)
		}
	}
	return "", nil
}

func (j Judged) closing(e Earlier, status contract.Status) ledger.Closing {
	closing := ledger.Closing{ID: e.ID, Status: status, Held: e.Vetoes != nil}
	if status == contract.Fixed {
		closing.Fix = e.fix
	}
	for _, l := range e.Open {
		closing.Of = append(closing.Of, l.Receipt.ID)
		closing.Seen = append(closing.Seen, l.Digest)
		for _, f := range l.Receipt.Files {
			if f.Omitted == "" && j.Diff.Change.Files.Find(f.Path) == nil && !slices.Contains(closing.Gone, f.Path) {
				closing.Gone = append(closing.Gone, f.Path)
			}
		}
	}
	return closing
}

// Closes reports whether a stored review has closed, in every REWORK that lists
// them now, those of some findings that it says are resolved. If it has not, it
// cannot stand for a new review.
func Closes(stored store.Stored, resolved []result.Finding, shown []Earlier) bool {
	book, _ := ledger.Read(stored.Receipt, stored.Ledger) // without one, it closes nothing
	for _, f := range resolved {
		for _, l := range (Judged{Shown: shown}).earlier(f.ID).Open {
			if !slices.ContainsFunc(book.Closed, func(c ledger.Closing) bool { return c.ID == f.ID && slices.Contains(c.Seen, l.Digest) }) {
				return false
			}
		}
	}
	return true
}

// shareable returns findings with no excerpt of code, and masked even under --no-redact.
func shareable(findings []result.Finding) []result.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		findings[i].Excerpt = nil
		findings[i].Text = secret.Scrub(f.Text)
		findings[i].Update = secret.Scrub(f.Update)
	}
	return findings
}

func scrubbed(texts []string) []string {
	var all []string
	for _, s := range texts {
		all = append(all, secret.Scrub(s))
	}
	return all
}
