package review

import (
	"cmp"
	"context"
	"path"
	"slices"
	"sync"

	"github.com/agy-review/agy-review/contract"
	"github.com/agy-review/agy-review/internal/capture"
	"github.com/agy-review/agy-review/internal/config"
	"github.com/agy-review/agy-review/internal/git"
	"github.com/agy-review/agy-review/internal/history"
	"github.com/agy-review/agy-review/internal/reviewer/choose"
	"github.com/agy-review/agy-review/internal/text"
)

// inputs are what a request gives, filled in from the round before.
type inputs struct {
	history.Round
	attachments []attachment
	branch      func() string   // the checked-out one, asked of git at most once
	earlier     *history.Review // with --after
}

// An attachment is a file that the caller named, from its directory or from the root.
type attachment struct {
	given      string
	candidates []string
}

func gatherInputs(ctx context.Context, w workspace, req Request, log *journal) (inputs, error) {
	in := inputs{Round: history.Round{
		Selection:  req.Selection,
		Facts:      req.Facts,
		Ungrounded: req.Ungrounded,
		Decided:    req.Decided,
		Focus:      req.Focus,
		Exclude:    req.Exclude,
		Include:    req.Include,
	}}
	if req.Mode != contract.Code {
		return in, nil
	}
	in.branch = sync.OnceValue(func() string { return w.repo.Branch(ctx) })
	for _, name := range req.Inputs {
		in.Inputs = append(in.Inputs, w.fromRoot(name))
	}
	for _, name := range req.Attach {
		in.attachments = append(in.attachments, attachment{given: name, candidates: []string{w.fromRoot(name), path.Clean(name)}})
	}
	if req.After == "" {
		return in, nil
	}
	earlier, own, err := w.history.Earlier(req.After, in.branch())
	if err != nil {
		return inputs{}, err
	}
	if !own {
		log.note("this branch has no review of its own, so --after follows the repository's latest, of " + earlier.Result.Range)
	}
	log.tell("after: %s, a %s with %s", earlier.ID(), earlier.Result.Verdict, text.Count(len(earlier.Result.Findings), "finding"))
	return in.after(ctx, w.repo, earlier), nil
}

// after returns the inputs with whatever they lack taken from an earlier review.
func (in inputs) after(ctx context.Context, repo *git.Repo, earlier history.Review) inputs {
	kept := earlier.Next
	in.earlier = &earlier
	if in.Selection == (capture.Selection{}) {
		in.Selection = kept.Selection
		if kept.Pinned {
			in.Selection.Base = baseAfterRebase(ctx, repo, in.branch(), kept.Selection)
		}
	}
	if text.Trim(in.Facts) == "" {
		in.Facts = kept.Facts
		in.Ungrounded = in.Ungrounded || kept.Ungrounded
	}
	in.Decided = cmp.Or(text.Trim(in.Decided), kept.Decided)
	in.Inputs = slices.Concat(kept.Inputs, in.Inputs)
	in.Focus = orKept(in.Focus, kept.Focus)
	in.Exclude = orKept(in.Exclude, kept.Exclude)
	in.Include = orKept(in.Include, kept.Include)
	if len(in.attachments) == 0 {
		for _, name := range kept.Attach {
			in.attachments = append(in.attachments, attachment{given: name, candidates: []string{name}})
		}
	}
	return in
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

// captureChange fixes the trees. Without look-ups, a plan or a diff needs only
// HEAD, for its config.
func captureChange(ctx context.Context, w workspace, req Request, in inputs) (*capture.Change, error) {
	o := capture.Options{
		Selection:   in.Selection,
		Exclude:     in.Exclude,
		Include:     in.Include,
		UserExclude: config.Resolve(w.sources.User).Exclude,
		Inputs:      in.Inputs,
		Keys:        choose.Keys(),
		NoRedact:    req.NoRedact,
	}
	for _, a := range in.attachments {
		o.Attach = append(o.Attach, a.candidates...)
	}
	if !req.looksUp(w) {
		return capture.Committed(ctx, w.repo, o)
	}
	return capture.Capture(ctx, w.repo, o)
}
