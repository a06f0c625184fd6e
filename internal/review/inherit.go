package review

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/fault"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/target"
	"github.com/agy-review/agy-review/internal/text"
)

// forUncovered returns the inputs of --uncovered: the gate's range, and whatever the
// request lacks of the line's facts, focus and chosen files.
func (in inputs) forUncovered(ctx context.Context, w workspace, req Request, log *journal) (inputs, error) {
	line, err := w.history.Line(in.name())
	if err != nil {
		return inputs{}, err
	}
	kept := line.Next
	aim, err := target.Find(ctx, w.repo, in.Selection.Base, in.Selection.Head)
	if err != nil && !aim.InCI && kept.Selection.Base != "" && !kept.Pinned {
		aim, err = target.Find(ctx, w.repo, kept.Selection.Base, in.Selection.Head)
	}
	if err != nil {
		return inputs{}, err
	}
	in.Selection = aim.Selection
	in.line = line
	in.Inputs = addNew(slices.Clone(kept.Inputs), in.Inputs...)
	in.Include = orKept(in.Include, kept.Include)
	in.Focus = orKept(in.Focus, kept.Focus)
	if text.Trim(in.Facts) == "" && !kept.Ungrounded {
		in.Facts = kept.Facts
		in.keptFacts = in.Facts != ""
	}
	return in.withholding(kept, req, log), nil
}

// withholding keeps from look-ups what the round before kept from them. A changed
// file that was excluded may be sent now, as the gate would otherwise never pass.
func (in inputs) withholding(kept history.Round, req Request, log *journal) inputs {
	if kept.NoLookups && !in.NoLookups && !req.asksForLookups() {
		in.NoLookups = true
		log.tell("no look-ups, as in the last round; --lookups 2 allows them")
	}
	if len(in.Exclude) == 0 {
		in.Withheld = slices.Concat(kept.Withheld, kept.Exclude)
	}
	if len(in.Withheld) > 0 {
		log.note("an earlier --exclude (" + text.Paths(in.Withheld) + ") still holds for look-ups, but not for changed files, which the gate needs reviewed")
	}
	return in
}

// forAfter returns the inputs of --after, with whatever they lack taken from the
// review that it names. "last" is the latest of this line of work, and of no other.
func (in inputs) forAfter(ctx context.Context, w workspace, req Request, log *journal) (inputs, error) {
	after := req.After
	name := in.name()
	line, err := w.history.Line(name)
	if err != nil {
		return inputs{}, err
	}
	in.line = line
	earlier, err := findEarlier(w.history, after, line)
	if err != nil {
		return in.forTeammate(ctx, w, after, err)
	}
	if !earlier.Next.Follows {
		return inputs{}, fault.New(fault.Usage, "--after needs a review of a whole change, and %s is of a plan, a diff or one batch of a split review", earlier.ID()).
			Try("run the review again without --after; after a split review, --uncovered sends only what is left")
	}
	log.tell("after: %s, a %s with %s", earlier.ID(), earlier.Result.Verdict, text.Count(len(earlier.Result.Findings), "finding"))

	kept := earlier.Next
	in.earlier = &earlier
	if head := in.Selection.Head; in.Selection == (capture.Selection{Head: head}) {
		in.Selection = kept.Selection
		in.Selection.Head = cmp.Or(head, kept.Selection.Head)
		if head == "" && name.Had(kept.Selection.Head) {
			in.Selection.Head = name.Branch() // it may have been renamed since
		}
		if kept.Pinned {
			in.Selection.Base = baseAfterRebase(ctx, w.repo, in.checkout(), in.Selection)
		}
	}
	if text.Trim(in.Facts) == "" {
		in.Facts = kept.Facts
		in.Ungrounded = in.Ungrounded || kept.Ungrounded
		in.keptFacts = in.Facts != ""
	}
	in.Decided = cmp.Or(text.Trim(in.Decided), kept.Decided)
	in.Inputs = addNew(slices.Clone(kept.Inputs), in.Inputs...)
	in.Focus = orKept(in.Focus, kept.Focus)
	in.Exclude = orKept(in.Exclude, kept.Exclude)
	in.Include = orKept(in.Include, kept.Include)
	if len(in.attachments) == 0 {
		for _, name := range kept.Attach {
			in.attachments = append(in.attachments, attachment{given: name, candidates: []string{name}})
		}
	}
	return in.withholding(kept, req, log), nil
}

func findEarlier(h history.History, after string, line history.Line) (history.Review, error) {
	if after != history.Last && after != line.Latest {
		return h.Find(after)
	}
	if line.Latest == "" {
		return history.Review{}, fault.New(fault.NotFound, "this line of work has no review yet").
			Try("run a review first; to follow one of another branch, give its id from agy-review receipts list")
	}
	earlier, err := h.Find(line.Latest)
	earlier.Next = line.Next // another line may have reused the review since
	return earlier, err
}

// forTeammate returns the inputs of a round after a review that was run elsewhere.
// Which one that is, if any, is known once the change is. Without one, the error
// stands.
func (in inputs) forTeammate(ctx context.Context, w workspace, after string, notHere error) (inputs, error) {
	if fault.From(ctx, notHere).Code != fault.NotFound {
		return inputs{}, notHere
	}
	if head := in.Selection.Head; in.Selection == (capture.Selection{Head: head}) {
		aim, err := target.Find(ctx, w.repo, "", head)
		if err != nil {
			return inputs{}, notHere
		}
		in.Selection = aim.Selection
	}
	in.teammate = &teammate{after: after, notHere: notHere}
	return in, nil
}

func orKept(given, kept []string) []string {
	if len(given) == 0 {
		return kept
	}
	return given
}

// baseAfterRebase returns the trunk if the branch has since been moved on to it,
// so that the trunk's new commits are not taken for the change. Otherwise, and on
// any doubt, it returns the pinned base.
func baseAfterRebase(ctx context.Context, repo *git.Repo, branch string, s capture.Selection) string {
	trunk, tip, _ := capture.Trunk(ctx, repo)
	pinned, _ := repo.Lookup(ctx, s.Base)
	head, _ := repo.Lookup(ctx, cmp.Or(s.Head, "HEAD"))
	if path.Base(trunk) == branch || tip.ID == "" || pinned.ID == "" || head.ID == "" {
		return s.Base
	}
	fork, _ := repo.MergeBase(ctx, tip, head)
	before, _ := repo.MergeBase(ctx, tip, pinned)
	if fork.ID == "" || fork.ID == before.ID || fork.ID == head.ID && s.Head != "" {
		return s.Base
	}
	return trunk
}
