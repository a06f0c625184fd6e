package review

import (
	"context"
	"slices"
	"strings"

	"github.com/agy-review/agy-review/assemble"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/coverage"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/round"
	"github.com/agy-review/agy-review/internal/text"
)

// recall returns how this review follows earlier ones.
func recall(ctx context.Context, w workspace, t task) (round.Round, error) {
	decided, _ := t.change.Mask(t.inputs.Decided) // the brief reports the masks
	decisions := history.Decisions(decided)
	if !t.Uncovered && t.After == "" && len(decisions) == 0 && !t.OfRequest {
		return round.Round{}, nil
	}
	past, err := gatherPast(ctx, w, t)
	switch {
	case err != nil:
		return round.Round{}, err
	case t.Uncovered:
		return round.Uncovered(ctx, past, decisions)
	case t.inputs.teammate != nil:
		return afterTeammate(ctx, w, past, *t.inputs.teammate, decisions)
	case t.inputs.earlier != nil:
		return round.After(ctx, past, *t.inputs.earlier, len(decisions) > 0)
	}
	return round.WithDecisions(ctx, past)
}

func gatherPast(ctx context.Context, w workspace, t task) (round.Past, error) {
	past := round.Past{Change: t.change, Store: w.store, Line: t.inputs.line}
	if past.Line.Ended(t.change.From.ID, t.change.Files) {
		past.Line = history.Line{}
	}
	past.Policy = coverage.Policy{Policy: coverage.LikelyPolicy(ctx, w.repo, t.change)}
	if t.change.BaseTip.ID != "" {
		// A broken policy has stopped --uncovered already, and stops no other review.
		if policy, err := coverage.ReadPolicy(ctx, w.repo, t.change); err == nil {
			past.Policy = policy
		}
	}
	found, err := coverage.Gather(ctx, w.repo, t.change, nil, slices.Concat(past.Line.Reviews, []string{t.After})...)
	past.Receipts = found.Receipts
	if err == nil && t.Uncovered {
		err = found.CheckReadable()
	}
	return past, err
}

// afterTeammate follows a review by its shared findings.
func afterTeammate(ctx context.Context, w workspace, past round.Past, want teammate, decisions []string) (round.Round, error) {
	id := want.after
	if id == history.Last {
		var err error
		if id, err = round.LatestShared(ctx, past); err != nil {
			return round.Round{}, err
		}
	}
	earlier, found := w.history.Shared(id, past.Receipts)
	if !found {
		return round.Round{}, want.notHere
	}
	r, err := round.After(ctx, past, earlier, len(decisions) > 0 || earlier.Next.Decided != "")
	if len(decisions) == 0 {
		r.Decisions = history.Decisions(earlier.Next.Decided)
	}
	return r, err
}

// relative matches a revision that names another commit once the branch grows.
var relative = text.Pattern(`[~^]|^(?:@|HEAD|)$`)

// nextRound returns what this review hands on to the next.
func nextRound(t task, b brief, attached []assemble.Reference, whole bool) *history.Round {
	next := t.inputs.Round
	next.Follows = whole
	next.Facts = b.facts
	next.Decided = b.decided
	next.Focus = b.focus
	for _, reference := range attached {
		next.Attach = append(next.Attach, reference.Path)
	}
	// The base must stay where it is, even if the work is committed in between.
	base := next.Selection.Base
	from := t.change.From.ID
	if relative().MatchString(base) || base == from || base == t.inputs.checkout() && next.Selection.Head == "" {
		next.Selection.Base = from
		next.Selection.Commit = ""
		next.Selection.FromNothing = from == ""
		next.Pinned = from != ""
	}
	return &next
}

// followBranch makes the next round of a review that ended at the id of its branch's
// tip end at the branch, which will hold the fix.
func followBranch(ctx context.Context, w workspace, next history.Round, name history.LineName, change *capture.Change) history.Round {
	if head := next.Selection.Head; head == "" || !strings.HasPrefix(change.To.ID, head) || name.Branch() == "" {
		return next
	}
	if tip, _ := w.repo.Lookup(ctx, name.Ref()); tip.ID == change.To.ID {
		next.Selection.Head = name.Branch()
	}
	return next
}

// nextCommand returns the command that reviews the change again, once it is mended.
func nextCommand(t task, next history.Round) string {
	words := []string{"agy-review", "code", "--uncovered"}
	if !t.Uncovered && next.Follows && (next.Pinned || next.Selection.Base == "" || t.After != "") {
		words = []string{"agy-review", "code", "--after", "last"}
	} else if base := t.Selection.Base; base != "" {
		words = append(words, "--base", text.Shell(base))
	}
	if head := next.Selection.Head; head != "" && (t.Selection.Head != "" || !t.Uncovered) {
		words = append(words, "--head", text.Shell(head))
	}
	return strings.Join(words, " ")
}
